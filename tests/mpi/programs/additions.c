/* The smaller things that MPI 4.0 to 5.0 added. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONG = 400000
};

static void return_errors(bool returns)
{
    MPI_Comm_set_errhandler(WORLD, returns ? MPI_ERRORS_RETURN : MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, returns ? MPI_ERRORS_RETURN : MPI_ERRORS_ARE_FATAL);
}

static bool is_done(MPI_Request request)
{
    int flag;

    MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE);
    return flag;
}

static void receive_long(int tag, MPI_Comm comm)
{
    unsigned char *bytes = allocate(LONG);

    MPI_Recv(bytes, LONG, MPI_BYTE, previous, tag, comm, MPI_STATUS_IGNORE);
    CHECK(holds(bytes, LONG, (unsigned)(previous + tag)));
    free(bytes);
}

static void buffer_long(int tag, MPI_Comm comm)
{
    unsigned char *bytes = allocate(LONG);

    fill(bytes, LONG, (unsigned)(rank + tag));
    CHECK(MPI_Bsend(bytes, LONG, MPI_BYTE, next, tag, comm) == MPI_SUCCESS);
    fill(bytes, LONG, 0);
    free(bytes);
}

static void an_exchange_has_its_receives_status(void)
{
    unsigned char *bytes = allocate(LONG);
    MPI_Request request;
    MPI_Status status;

    fill(bytes, LONG, (unsigned)rank);
    MPI_Isendrecv_replace(bytes, LONG, MPI_BYTE, next, rank, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD,
                          &request);
    MPI_Wait(&request, &status);
    CHECK(status.MPI_SOURCE == previous && status.MPI_TAG == previous &&
          count_of(&status, MPI_BYTE) == LONG);
    CHECK(holds(bytes, LONG, (unsigned)previous));
    MPI_Isendrecv(bytes, 1, MPI_INT, MPI_PROC_NULL, 0, bytes + 4, 1, MPI_INT, MPI_PROC_NULL, 0,
                  WORLD, &request);
    MPI_Wait(&request, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && count_of(&status, MPI_INT) == 0);
    MPI_Isendrecv(bytes, 1, MPI_INT, MPI_PROC_NULL, 0, bytes + 4, 1, MPI_INT, previous, 99, WORLD,
                  &request);
    CHECK(cancel(&request));
    free(bytes);
}

static void a_flush_waits_only_for_earlier_messages(void)
{
    MPI_Request flushes[2];
    void *attached;
    int room;

    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (int tag = 0; tag < 3; tag++) {
        buffer_long(tag, WORLD);
        if (tag < 2)
            MPI_Buffer_iflush(&flushes[tag]);
    }
    CHECK(!is_done(flushes[0]));
    MPI_Barrier(WORLD);
    receive_long(1, WORLD);
    MPI_Barrier(WORLD);
    CHECK(!is_done(flushes[1]));
    MPI_Barrier(WORLD);
    receive_long(0, WORLD);
    MPI_Waitall(2, flushes, MPI_STATUSES_IGNORE);
    MPI_Barrier(WORLD);
    receive_long(2, WORLD);
    MPI_Buffer_flush();
    MPI_Buffer_detach(&attached, &room);
    CHECK(attached == MPI_BUFFER_AUTOMATIC);
}

static void a_communicator_has_a_buffer_of_its_own(void)
{
    unsigned char *buffer = allocate(LONG + MPI_BSEND_OVERHEAD);
    MPI_Request flush;
    MPI_Count large_room;
    MPI_Comm comm;
    void *attached;
    int room;

    return_errors(true);
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_attach_buffer(comm, buffer, LONG + MPI_BSEND_OVERHEAD);
    CHECK(class_of(MPI_Comm_attach_buffer(comm, buffer, 1)) == MPI_ERR_BUFFER);
    CHECK(class_of(MPI_Bsend(&rank, 1, MPI_INT, next, 0, WORLD)) == MPI_ERR_BUFFER);
    buffer_long(0, comm);
    MPI_Comm_iflush_buffer(comm, &flush);
    MPI_Comm_flush_buffer(WORLD);
    CHECK(!is_done(flush));
    MPI_Barrier(WORLD);
    receive_long(0, comm);
    MPI_Wait(&flush, MPI_STATUS_IGNORE);
    MPI_Comm_detach_buffer(comm, &attached, &room);
    CHECK(attached == buffer && room == LONG + MPI_BSEND_OVERHEAD);
    MPI_Comm_attach_buffer_c(comm, buffer, 7);
    MPI_Comm_detach_buffer_c(comm, &attached, &large_room);
    CHECK(attached == buffer && large_room == 7);
    MPI_Comm_free(&comm);
    return_errors(false);
    free(buffer);
}

static void a_look_at_several_requests_leaves_them(void)
{
    MPI_Request requests[3] = {MPI_REQUEST_NULL};
    MPI_Status statuses[3];
    int indices[3];
    int values[3];
    int flag = false;
    int found;

    MPI_Irecv(&values[1], 1, MPI_INT, previous, 1, WORLD, &requests[1]);
    MPI_Irecv(&values[2], 1, MPI_INT, previous, 2, WORLD, &requests[2]);
    MPI_Send(&rank, 1, MPI_INT, next, 2, WORLD);
    while (!flag)
        MPI_Request_get_status_any(3, requests, &found, &flag, statuses);
    CHECK(found == 2 && statuses[0].MPI_TAG == 2);
    MPI_Request_get_status_some(3, requests, &found, indices, statuses);
    MPI_Request_get_status_all(3, requests, &flag, MPI_STATUSES_IGNORE);
    CHECK(found == 1 && indices[0] == 2 && !flag);
    MPI_Barrier(WORLD);
    MPI_Send(&rank, 1, MPI_INT, next, 1, WORLD);
    while (!flag)
        MPI_Request_get_status_all(3, requests, &flag, statuses);
    CHECK(statuses[0].MPI_TAG == MPI_ANY_TAG && statuses[1].MPI_TAG == 1 &&
          statuses[2].MPI_TAG == 2);
    MPI_Waitsome(3, requests, &found, indices, statuses);
    CHECK(found == 2);
}

static void the_members_of_a_status_have_functions(void)
{
    MPI_Status status;
    int values[3];

    MPI_Status_set_source(&status, 1);
    MPI_Status_set_tag(&status, 2);
    MPI_Status_set_error(&status, 3);
    CHECK(status.MPI_SOURCE == 1 && status.MPI_TAG == 2 && status.MPI_ERROR == 3);
    MPI_Status_get_source(&status, &values[0]);
    MPI_Status_get_tag(&status, &values[1]);
    MPI_Status_get_error(&status, &values[2]);
    CHECK(values[0] == 1 && values[1] == 2 && values[2] == 3);
}

static void error_codes_are_removed_from_the_inside(void)
{
    int error_class;
    int code;

    return_errors(true);
    MPI_Add_error_class(&error_class);
    MPI_Add_error_code(error_class, &code);
    MPI_Add_error_string(code, "ours");
    CHECK(MPI_Remove_error_class(error_class) == MPI_ERR_ARG &&
          MPI_Remove_error_code(code) == MPI_ERR_ARG);
    CHECK(MPI_Remove_error_string(code) == MPI_SUCCESS);
    CHECK(MPI_Remove_error_string(code) == MPI_ERR_ARG);
    CHECK(MPI_Remove_error_class(code) == MPI_ERR_ARG &&
          MPI_Remove_error_code(code) == MPI_SUCCESS);
    CHECK(MPI_Remove_error_class(error_class) == MPI_SUCCESS);
    CHECK(MPI_Error_class(code, &error_class) == MPI_ERR_ARG &&
          MPI_Remove_error_code(MPI_ERR_TAG) == MPI_ERR_ARG);
    return_errors(false);
}

static bool has_hint(MPI_Comm comm, const char *key, const char *value)
{
    char text[32];
    MPI_Info info;
    int flag;

    MPI_Comm_get_info(comm, &info);
    MPI_Info_get_string(info, key, &(int){sizeof text}, text, &flag);
    MPI_Info_free(&info);
    return flag && strcmp(text, value) == 0;
}

static void assertions_are_kept_and_not_inherited(void)
{
    MPI_Request request;
    MPI_Comm hinted;
    MPI_Comm copy;
    MPI_Info info;

    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
    MPI_Info_set(info, "colour", "blue");
    MPI_Comm_idup_with_info(WORLD, info, &hinted, &request);
    MPI_Info_set(info, "mpi_assert_no_any_tag", "false");
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_dup(hinted, &copy);
    CHECK(has_hint(hinted, "mpi_assert_no_any_tag", "true") && !has_hint(hinted, "colour", "blue"));
    CHECK(has_hint(copy, "mpi_assert_no_any_tag", "false") &&
          has_hint(copy, "mpi_memory_alloc_kinds", "mpi,system"));
    MPI_Comm_set_info(hinted, info);
    CHECK(has_hint(hinted, "mpi_assert_no_any_tag", "false"));
    MPI_Comm_free(&hinted);
    MPI_Comm_free(&copy);
    MPI_Info_free(&info);
}

static void an_infos_text_is_cut_and_measured(void)
{
    char text[] = "xxxx";
    MPI_Info info;
    int length = 0;
    int flag;

    MPI_Info_create(&info);
    MPI_Info_set(info, "colour", "yellow");
    MPI_Info_get_string(info, "colour", &length, NULL, &flag);
    CHECK(flag && length == 7);
    length = 3;
    MPI_Info_get_string(info, "size", &length, text, &flag);
    CHECK(!flag && length == 3);
    MPI_Info_get_string(info, "colour", &length, text, &flag);
    CHECK(flag && length == 7 && memcmp(text, "ye\0x", 4) == 0);
    MPI_Info_free(&info);
}

static void the_new_types_are_reduced(void)
{
    __extension__ __int128 wide = (__int128)(rank + 1) << 70;
    long logical = rank == 0;
    MPI_Datatype pair;

    MPI_Allreduce(MPI_IN_PLACE, &wide, 1, MPI_INTEGER16, MPI_SUM, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &logical, 1, MPI_LOGICAL8, MPI_LOR, WORLD);
    CHECK(wide >> 70 == size * (size + 1) / 2 && logical == 1);
    MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &pair);
    CHECK(pair == MPI_DOUBLE_INT);
    MPI_Type_get_value_index(MPI_INT, MPI_DOUBLE, &pair);
    CHECK(pair == MPI_DATATYPE_NULL);
}

static void there_are_no_streams(void)
{
    MPI_Request request = MPI_REQUEST_NULL;
    int value;

    return_errors(true);
    CHECK(class_of(MPIX_Isend_enqueue(&rank, 1, MPI_INT, next, 0, WORLD, &request)) ==
          MPI_ERR_UNSUPPORTED_OPERATION);
    CHECK(class_of(MPIX_Irecv_enqueue(&value, 1, MPI_INT, next, 0, WORLD, &request)) ==
          MPI_ERR_UNSUPPORTED_OPERATION);
    CHECK(class_of(MPIX_Waitall_enqueue(1, &request, MPI_STATUSES_IGNORE)) ==
          MPI_ERR_UNSUPPORTED_OPERATION);
    return_errors(false);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(an_exchange_has_its_receives_status),
        CASE(a_flush_waits_only_for_earlier_messages),
        CASE(a_communicator_has_a_buffer_of_its_own),
        CASE(a_look_at_several_requests_leaves_them),
        CASE(the_members_of_a_status_have_functions),
        CASE(error_codes_are_removed_from_the_inside),
        CASE(assertions_are_kept_and_not_inherited),
        CASE(an_infos_text_is_cut_and_measured),
        CASE(the_new_types_are_reduced),
        CASE(there_are_no_streams),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
