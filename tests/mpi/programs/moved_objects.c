/* MPI's objects and pending messages through AMPI_Migrate. */
#include "migration.h"

#include <string.h>

enum {
    KINDS = COUNT_OF(sizes)
};

static int calls;

static void start_sends(unsigned char **buffers, MPI_Request *requests)
{
    for (int i = 0; i < KINDS; i++) {
        fill(buffers[i] = allocate((size_t)sizes[i]), (size_t)sizes[i], (unsigned)(rank + i));
        (i % 3 ? MPI_Isend : MPI_Issend)(buffers[i], sizes[i], MPI_BYTE, next, 0, WORLD,
                                         &requests[i]);
    }
}

/* With wildcards of all kinds, so only their order tells them apart. */
static void start_receives(unsigned char **buffers, MPI_Request *requests)
{
    for (int i = 0; i < KINDS; i++)
        MPI_Irecv(buffers[i] = allocate((size_t)sizes[i]), sizes[i], MPI_BYTE,
                  i % 2 ? previous : MPI_ANY_SOURCE, i % 3 ? 0 : MPI_ANY_TAG, WORLD, &requests[i]);
}

static void exchange(bool sends_before, bool receives_before)
{
    unsigned char *buffers[2 * KINDS];
    MPI_Request requests[2 * KINDS];
    MPI_Status statuses[2 * KINDS];

    if (sends_before)
        start_sends(buffers + KINDS, requests + KINDS);
    if (receives_before)
        start_receives(buffers, requests);
    move_or_save();
    if (!sends_before)
        start_sends(buffers + KINDS, requests + KINDS);
    if (!receives_before)
        start_receives(buffers, requests);
    MPI_Waitall(2 * KINDS, requests, statuses);
    for (int i = 0; i < KINDS; i++) {
        CHECK(statuses[i].MPI_SOURCE == previous && count_of(&statuses[i], MPI_BYTE) == sizes[i]);
        CHECK(holds(buffers[i], (size_t)sizes[i], (unsigned)(previous + i)));
        free(buffers[i]);
        free(buffers[KINDS + i]);
    }
}

static void messages_that_wait(void)
{
    exchange(true, false);
}

static void receives_that_wait(void)
{
    exchange(false, true);
}

static void messages_under_way(void)
{
    exchange(true, true);
}

static void buffered_probed_and_persistent(void)
{
    int length = 300000;
    int room = 2 * (length + MPI_BSEND_OVERHEAD);
    unsigned char *bytes = allocate((size_t)length);
    void *attached;
    MPI_Message message;
    MPI_Request requests[2];
    int got = -1;

    MPI_Alloc_mem(room, MPI_INFO_NULL, &attached);
    MPI_Buffer_attach(attached, room);
    for (int tag = 0; tag < 2; tag++) {
        fill(bytes, (size_t)length, (unsigned)(rank + tag));
        MPI_Bsend(bytes, length, MPI_BYTE, next, tag, WORLD);
    }
    MPI_Mprobe(previous, 1, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Recv_init(&got, 1, MPI_INT, previous, 2, WORLD, &requests[0]);
    MPI_Send_init(&rank, 1, MPI_INT, next, 2, WORLD, &requests[1]);
    move_or_save();
    MPI_Mrecv(bytes, length, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    CHECK(holds(bytes, (size_t)length, (unsigned)previous + 1));
    MPI_Recv(bytes, length, MPI_BYTE, previous, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK(holds(bytes, (size_t)length, (unsigned)previous));
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK(got == previous);
    MPI_Buffer_detach(&attached, &room);
    MPI_Free_mem(attached);
    free(bytes);
}

static void cancelling_and_a_collective_under_way(void)
{
    MPI_Request requests[3];
    MPI_Status statuses[3];
    int unused;
    int sum;
    int is_cancelled;

    MPI_Issend(&rank, 1, MPI_INT, next, 5, WORLD, &requests[0]);
    MPI_Irecv(&unused, 1, MPI_INT, previous, 6, WORLD, &requests[1]);
    MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, WORLD, &requests[2]);
    move_or_save();
    MPI_Cancel(&requests[0]);
    MPI_Cancel(&requests[1]);
    MPI_Waitall(3, requests, statuses);
    for (int i = 0; i < 2; i++)
        CHECK(MPI_Test_cancelled(&statuses[i], &is_cancelled) == MPI_SUCCESS && is_cancelled);
    CHECK(sum == size * (size - 1) / 2);
}

static void communicators_and_groups(void)
{
    MPI_Comm half;
    MPI_Comm between;
    MPI_Comm ring;
    MPI_Group all;
    MPI_Group some;
    char name[MPI_MAX_OBJECT_NAME];
    int one = 1;
    int answers[2];

    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    MPI_Intercomm_create(half, 0, WORLD, size - 1 - (size % 2 != rank % 2), 0, &between);
    MPI_Cart_create(WORLD, 1, &size, &one, 0, &ring);
    MPI_Comm_set_name(ring, "ring");
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 3, (int[]){2, 0, 1}, &some);
    MPI_Comm_free(&half);
    move_or_save();
    MPI_Allreduce(&one, answers, 1, MPI_INT, MPI_SUM, between);
    CHECK(answers[0] == (size + rank % 2) / 2);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, answers, 1, MPI_INT, ring);
    CHECK(answers[0] == previous && answers[1] == next);
    MPI_Comm_get_name(ring, name, answers);
    MPI_Group_translate_ranks(some, 2, (int[]){0, 2}, all, answers);
    CHECK(strcmp(name, "ring") == 0 && answers[0] == 2 && answers[1] == 1);
    MPI_Comm_dup(ring, &half);
    MPI_Barrier(half);
    MPI_Comm_free(&ring);
    MPI_Group_free(&some);
}

static void types_that_are_freed_or_in_use(void)
{
    MPI_Datatype inner;
    MPI_Datatype outer;
    MPI_Request request;
    int numbers[8] = {0};
    int integers[3];

    MPI_Type_vector(2, 1, 2, MPI_INT, &inner);
    MPI_Type_vector(2, 1, 1, inner, &outer);
    MPI_Type_commit(&outer);
    MPI_Type_free(&inner);
    MPI_Irecv(numbers, 1, outer, previous, 0, WORLD, &request);
    move_or_save();
    MPI_Type_get_contents(outer, 3, 0, 1, integers, NULL, &inner);
    MPI_Type_free(&outer);
    MPI_Send((int[]){1, 2, 3, 4}, 4, MPI_INT, next, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(memcmp(numbers, (int[8]){1, 0, 2, 3, 0, 4}, sizeof numbers) == 0);
    MPI_Type_get_contents(inner, 3, 0, 1, integers, NULL, &outer);
    CHECK(integers[0] == 2 && integers[2] == 2 && outer == MPI_INT);
    MPI_Type_free(&inner);
}

static int on_delete(MPI_Comm communicator, int key, void *value, void *state)
{
    calls += communicator != MPI_COMM_NULL && key != MPI_KEYVAL_INVALID && value == &calls &&
             state == &rank;
    return MPI_SUCCESS;
}

static void on_error(MPI_Comm *communicator, int *code,
                     ...) /* NOLINT(readability-non-const-parameter): MPI's type */
{
    calls += *communicator != WORLD && class_of(*code) != *code ? 10 : 0;
}

static void keep_left(void *left, void *right, int *count,
                      MPI_Datatype *type) /* NOLINT(readability-non-const-parameter): MPI's type */
{
    CHECK(*type == MPI_INT);
    memcpy(right, left, (size_t)*count * sizeof(int));
}

static void callbacks_attributes_and_infos(void)
{
    MPI_Comm own;
    MPI_Comm copy;
    MPI_Errhandler handler;
    MPI_Op operation;
    MPI_Info info;
    char text[MPI_MAX_ERROR_STRING];
    int *upper_bound;
    int key, code, flag, first;

    MPI_Comm_dup(WORLD, &own);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, on_delete, &key, &rank);
    MPI_Comm_set_attr(own, key, &calls);
    MPI_Comm_free_keyval(&key);
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &upper_bound, &flag);
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(own, handler);
    MPI_Add_error_code(MPI_ERR_OTHER, &code);
    MPI_Add_error_string(code, "ours");
    MPI_Op_create(keep_left, false, &operation);
    MPI_Info_create(&info);
    MPI_Info_set(info, "colour", "blue");
    move_or_save();
    MPI_Allreduce((int[]){rank + 40}, &first, 1, MPI_INT, operation, own);
    MPI_Comm_call_errhandler(own, code);
    MPI_Comm_dup(own, &copy);
    MPI_Comm_free(&own);
    MPI_Comm_free(&copy);
    CHECK(first == 40 && calls == 12 && *upper_bound > 32767);
    CHECK(MPI_Error_string(code, text, &flag) == MPI_SUCCESS && strcmp(text, "ours") == 0);
    CHECK(MPI_Info_get(info, "colour", 9, text, &flag) == MPI_SUCCESS && strcmp(text, "blue") == 0);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI's type */
static void add_large(void *left, void *right, MPI_Count *count, MPI_Datatype *type)
{
    CHECK(*count == 1 && *type == MPI_INT);
    *(int *)right += *(int *)left;
}

static void large_counts_hints_and_a_communicators_buffer(void)
{
    int length = 300000;
    unsigned char *bytes = allocate((size_t)length);
    MPI_Count count;
    MPI_Datatype type;
    MPI_Datatype part;
    MPI_Comm comm;
    MPI_Info info;
    MPI_Op add;
    void *attached;
    char value[8];
    int sum = 1;

    MPI_Type_contiguous_c(5000000000, MPI_INT, &type);
    MPI_Op_create_c(add_large, true, &add);
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_exact_length", "true");
    MPI_Comm_dup_with_info(WORLD, info, &comm);
    MPI_Comm_attach_buffer(comm, allocate((size_t)length + MPI_BSEND_OVERHEAD),
                           length + MPI_BSEND_OVERHEAD);
    fill(bytes, (size_t)length, (unsigned)rank);
    MPI_Bsend(bytes, length, MPI_BYTE, next, 0, comm);
    move_or_save();
    MPI_Recv(bytes, length, MPI_BYTE, previous, 0, comm, MPI_STATUS_IGNORE);
    MPI_Comm_detach_buffer_c(comm, &attached, &count);
    CHECK(holds(bytes, (size_t)length, (unsigned)previous) && count == length + MPI_BSEND_OVERHEAD);
    MPI_Type_get_contents_c(type, 0, 0, 1, 1, NULL, NULL, &count, &part);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, add, comm);
    MPI_Comm_get_info(comm, &info);
    MPI_Info_get(info, "mpi_assert_exact_length", sizeof value - 1, value, &(int){0});
    CHECK(count == 5000000000 && sum == size && strcmp(value, "true") == 0);
    free(attached);
    free(bytes);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(messages_that_wait),
        CASE(receives_that_wait),
        CASE(messages_under_way),
        CASE(buffered_probed_and_persistent),
        CASE(cancelling_and_a_collective_under_way),
        CASE(communicators_and_groups),
        CASE(types_that_are_freed_or_in_use),
        CASE(callbacks_attributes_and_infos),
        CASE(large_counts_hints_and_a_communicators_buffer),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
