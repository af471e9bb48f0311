/* Invalid arguments and error handlers. */
#include "harness.h"

#include <string.h>

static void invalid_arguments_give_their_error_class(void)
{
    MPI_Datatype loose;
    MPI_Request request = (MPI_Request)MPI_INT;
    MPI_Message message = MPI_MESSAGE_NULL;
    int value = 0;

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Type_contiguous(2, MPI_INT, &loose);
    REFUSED(MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_NULL), MPI_ERR_COMM);
    REFUSED(MPI_Send(&value, -1, MPI_INT, 0, 0, WORLD), MPI_ERR_COUNT);
    REFUSED(MPI_Send(&value, 1, MPI_DATATYPE_NULL, 0, 0, WORLD), MPI_ERR_TYPE);
    REFUSED(MPI_Send(&value, 1, loose, 0, 0, WORLD), MPI_ERR_TYPE);
    REFUSED(MPI_Send(NULL, 1, MPI_INT, 0, 0, WORLD), MPI_ERR_BUFFER);
    REFUSED(MPI_Send(&value, 1, MPI_INT, size, 0, WORLD), MPI_ERR_RANK);
    REFUSED(MPI_Send(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD), MPI_ERR_RANK);
    REFUSED(MPI_Send(&value, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD), MPI_ERR_TAG);
    REFUSED(MPI_Bsend(&value, 1, MPI_INT, 0, 0, WORLD), MPI_ERR_BUFFER);
    REFUSED(MPI_Recv(&value, 1, MPI_INT, 0, -7, WORLD, MPI_STATUS_IGNORE), MPI_ERR_TAG);
#ifndef MPI_ABI_VERSION /* where this is MPI_STATUS_IGNORE */
    REFUSED(MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, NULL), MPI_ERR_ARG);
#endif
    REFUSED(MPI_Isend(&value, 1, MPI_INT, 0, 0, WORLD, NULL), MPI_ERR_ARG);
    REFUSED(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_REQUEST);
    REFUSED(MPI_Start(&request), MPI_ERR_REQUEST);
    REFUSED(MPI_Waitall(2, NULL, MPI_STATUSES_IGNORE), MPI_ERR_ARG);
    REFUSED(MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE), MPI_ERR_REQUEST);
    REFUSED(MPI_Get_count(MPI_STATUS_IGNORE, MPI_INT, &value), MPI_ERR_ARG);
    REFUSED(MPI_Type_indexed(2, NULL, NULL, MPI_INT, &loose), MPI_ERR_ARG);
    REFUSED(MPI_Type_vector(1, -1, 1, MPI_INT, &loose), MPI_ERR_ARG);
    REFUSED(MPI_Type_create_hvector(1 << 30, 1, 1L << 60, MPI_INT, &loose), MPI_ERR_ARG);
    REFUSED(MPI_Type_create_subarray(1, (int[]){4}, (int[]){3}, (int[]){2}, MPI_ORDER_C, MPI_INT,
                                     &loose),
            MPI_ERR_ARG);
    REFUSED(MPI_Type_free(&(MPI_Datatype){MPI_INT}), MPI_ERR_TYPE);
    REFUSED(MPI_Pack(&value, 1, MPI_INT, &value, 3, &(int){0}, WORLD), MPI_ERR_TRUNCATE);
    REFUSED(MPI_Alloc_mem(1L << 62, MPI_INFO_NULL, &(void *){0}), MPI_ERR_NO_MEM);
    REFUSED(MPI_Free_mem(&value), MPI_ERR_BASE);
    REFUSED(MPI_Init(NULL, NULL), MPI_ERR_OTHER);

    MPI_Datatype stale = loose;
    MPI_Type_free(&loose);
    REFUSED(MPI_Type_size(stale, &value), MPI_ERR_TYPE);
}

static void one_failed_request_of_several_shows_in_its_status(void)
{
    MPI_Request requests[3];
    MPI_Status statuses[3] = {{.MPI_ERROR = -1}, {.MPI_ERROR = -1}, {.MPI_ERROR = -1}};
    int values[3];

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (int i = 0; i < 3; i++) {
        MPI_Irecv(&values[i], 1, MPI_INT, previous, i, WORLD, &requests[i]);
        MPI_Send((int[]){1, 2}, i == 1 ? 2 : 1, MPI_INT, next, i, WORLD);
    }
    REFUSED(MPI_Waitall(3, requests, statuses), MPI_ERR_IN_STATUS);
    CHECK(statuses[0].MPI_ERROR == MPI_SUCCESS && statuses[2].MPI_ERROR == MPI_SUCCESS);
    REFUSED(statuses[1].MPI_ERROR, MPI_ERR_TRUNCATE);
}

static void waitall_reports_success_in_each_status_as_mpich_does(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2] = {{.MPI_ERROR = -1}, {.MPI_ERROR = -1}};
    int value;

    MPI_Irecv(&value, 1, MPI_INT, previous, 0, WORLD, &requests[0]);
    MPI_Isend(&rank, 1, MPI_INT, next, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    CHECK(statuses[0].MPI_ERROR == MPI_SUCCESS && statuses[1].MPI_ERROR == MPI_SUCCESS);
}

static void only_a_complete_collective_can_be_freed(void)
{
    MPI_Request request;
    int is_complete = false;

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (rank > 0)
        MPI_Recv(NULL, 0, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Ibarrier(WORLD, &request);
    REFUSED(MPI_Start(&request), MPI_ERR_REQUEST);
    REFUSED(MPI_Cancel(&request), MPI_ERR_REQUEST);
    if (next > 0) {
        REFUSED(MPI_Request_free(&request), MPI_ERR_REQUEST);
        MPI_Send(NULL, 0, MPI_INT, next, 0, WORLD);
    }
    while (!is_complete)
        MPI_Request_get_status(request, &is_complete, MPI_STATUS_IGNORE);
    CHECK(MPI_Request_free(&request) == MPI_SUCCESS && request == MPI_REQUEST_NULL);
}

static int handled_code;
static MPI_Comm handled_communicator;

static void note_error(MPI_Comm *communicator, int *code, ...)
{
    handled_communicator = *communicator;
    handled_code = *code;
}

static void a_programs_handler_and_codes_are_used(void)
{
    MPI_Errhandler handler;
    char text[MPI_MAX_ERROR_STRING];
    int added_class;
    int code;
    int length;

    MPI_Comm_create_errhandler(note_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);
    REFUSED(MPI_Send(&code, 1, MPI_INT, 1, 0, MPI_COMM_SELF), MPI_ERR_RANK);
    CHECK(handled_communicator == MPI_COMM_SELF && class_of(handled_code) == MPI_ERR_RANK);
    MPI_Error_string(handled_code, text, &length);
    CHECK(strcmp(text, "invalid rank: it is not in the communicator") == 0 &&
          length == (int)strlen(text));

    MPI_Add_error_class(&added_class);
    MPI_Add_error_code(added_class, &code);
    MPI_Add_error_string(code, "out of cheese");
    MPI_Comm_call_errhandler(MPI_COMM_SELF, code);
    MPI_Error_string(code, text, &length);
    CHECK(handled_code == code && class_of(code) == added_class &&
          strcmp(text, "out of cheese") == 0);
}

static void so_do_those_of_collectives_and_communicators(void)
{
    MPI_Group world, group;
    MPI_Comm comm = WORLD;
    double value = 0;
    int number = MPI_TAG_UB;

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_group(WORLD, &world);
    REFUSED(MPI_Bcast(&value, 1, MPI_DOUBLE, size, WORLD), MPI_ERR_ROOT);
    REFUSED(MPI_Bcast(MPI_IN_PLACE, 1, MPI_DOUBLE, 0, WORLD), MPI_ERR_BUFFER);
    REFUSED(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_BAND, WORLD), MPI_ERR_OP);
    REFUSED(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_REPLACE, WORLD), MPI_ERR_OP);
    REFUSED(MPI_Allgatherv(&value, 1, MPI_DOUBLE, &value, NULL, NULL, MPI_DOUBLE, WORLD),
            MPI_ERR_ARG);
    REFUSED(MPI_Reduce_scatter(&value, &value, NULL, MPI_DOUBLE, MPI_SUM, WORLD), MPI_ERR_COUNT);
    REFUSED(MPI_Neighbor_allgather(&value, 1, MPI_DOUBLE, &value, 1, MPI_DOUBLE, WORLD),
            MPI_ERR_TOPOLOGY);
    REFUSED(MPI_Comm_free(&comm), MPI_ERR_COMM);
    REFUSED(MPI_Comm_remote_size(WORLD, &number), MPI_ERR_COMM);
    REFUSED(MPI_Comm_create(WORLD, MPI_GROUP_NULL, &comm), MPI_ERR_GROUP);
    REFUSED(MPI_Group_incl(world, 2, (int[]){0, 0}, &group), MPI_ERR_RANK);
    REFUSED(MPI_Group_range_incl(world, 1, (int[][3]){{0, 0, 0}}, &group), MPI_ERR_ARG);
    REFUSED(MPI_Cart_create(WORLD, 1, (int[]){size + 1}, (int[]){0}, 0, &comm), MPI_ERR_ARG);
    CHECK(comm == MPI_COMM_NULL);
    REFUSED(MPI_Dims_create(7, 2, (int[]){2, 0}), MPI_ERR_DIMS);
    REFUSED(MPI_Comm_set_attr(WORLD, MPI_TAG_UB, NULL), MPI_ERR_KEYVAL);
    REFUSED(MPI_Info_set(MPI_INFO_NULL, "key", "value"), MPI_ERR_INFO);
    REFUSED(MPI_Win_fence(0, MPI_WIN_NULL), MPI_ERR_WIN);
    REFUSED(MPI_Win_allocate(1L << 62, 1, MPI_INFO_NULL, WORLD, &value, &(MPI_Win){0}),
            MPI_ERR_NO_MEM);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

static void a_collective_cannot_send_from_where_it_receives(void)
{
    int *all = (int *)(void *)allocate((size_t)size * sizeof *all);

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    REFUSED(MPI_Allreduce(all, all, 1, MPI_INT, MPI_SUM, WORLD), MPI_ERR_BUFFER);
    REFUSED(MPI_Exscan(all, all, 1, MPI_INT, MPI_SUM, WORLD), MPI_ERR_BUFFER);
    REFUSED(MPI_Reduce_scatter_block(all, all, 1, MPI_INT, MPI_SUM, WORLD), MPI_ERR_BUFFER);
    REFUSED(MPI_Reduce_local(all, all, 1, MPI_INT, MPI_SUM), MPI_ERR_BUFFER);
    REFUSED(MPI_Gather(all + rank, 1, MPI_INT, all, 1, MPI_INT, rank, WORLD), MPI_ERR_BUFFER);
    REFUSED(MPI_Scatter(all, 1, MPI_INT, all + rank, 1, MPI_INT, rank, WORLD), MPI_ERR_BUFFER);
    REFUSED(MPI_Allgather(all + rank, 1, MPI_INT, all, 1, MPI_INT, WORLD), MPI_ERR_BUFFER);
    REFUSED(MPI_Alltoall(all, 1, MPI_INT, all, 1, MPI_INT, WORLD), MPI_ERR_BUFFER);
    CHECK(MPI_Allreduce(all, all, 0, MPI_INT, MPI_SUM, WORLD) == MPI_SUCCESS);

    /* The second buffer matters only at the root. */
    CHECK(MPI_Reduce(rank == 0 ? MPI_IN_PLACE : all, all, 1, MPI_INT, MPI_SUM, 0, WORLD) ==
          MPI_SUCCESS);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

static void a_swap_needs_whole_numbers_and_a_lock_ends_a_fence(void)
{
    double values[3] = {0};
    MPI_Win window;

    MPI_Win_create(values, sizeof *values, 1, MPI_INFO_NULL, MPI_COMM_SELF, &window);
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    MPI_Win_fence(0, window);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    REFUSED(MPI_Compare_and_swap(&values[1], &values[1], &values[2], MPI_DOUBLE, 0, 0, window),
            MPI_ERR_TYPE);
    MPI_Win_unlock(0, window);
    REFUSED(MPI_Get(&values[1], 1, MPI_DOUBLE, 0, 0, 1, MPI_DOUBLE, window), MPI_ERR_RMA_SYNC);
    MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(invalid_arguments_give_their_error_class),
        CASE(one_failed_request_of_several_shows_in_its_status),
        CASE(only_a_complete_collective_can_be_freed),
        CASE(waitall_reports_success_in_each_status_as_mpich_does),
        CASE(a_programs_handler_and_codes_are_used),
        CASE(so_do_those_of_collectives_and_communicators),
        CASE(a_collective_cannot_send_from_where_it_receives),
        CASE(a_swap_needs_whole_numbers_and_a_lock_ends_a_fence),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
