/* Each form of each function does the same: blocking, non-blocking and persistent, with either
 * width of counts. Element i of rank r's input is given(r, i), and a block has two. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST = 64,
    UNTOUCHED = -1
};

static int in[MOST];
static int out[MOST];
static int round_number;
static int root;

/* The varying forms have their blocks in reverse. */
static struct {
    int counts[MOST], places[MOST], bytes[MOST], pair_places[2];
} small;
static struct {
    MPI_Count counts[MOST];
    MPI_Aint places[MOST], bytes[MOST], pair_places[2];
} large;
static MPI_Datatype ints[MOST];

static int given(int from, int i)
{
    return 1000 * round_number + 100 * from + i;
}

static void prepare(void)
{
    round_number++;
    root = size / 2;
    for (int i = 0; i < MOST; i++) {
        in[i] = given(rank, i);
        out[i] = UNTOUCHED;
        ints[i] = MPI_INT;
        large.counts[i] = small.counts[i] = 2;
        large.places[i] = small.places[i] = 2 * (size - 1 - i);
        large.bytes[i] = small.bytes[i] = small.places[i] * (int)sizeof(int);
    }
    large.pair_places[0] = small.pair_places[0] = 2;
}

/* The output has so many elements, of which the i-th is `value`. */
#define EXPECT(length, value)                                                                      \
    for (int i = 0; i < MOST; i++)                                                                 \
    CHECK(out[i] == (i < (length) ? (value) : UNTOUCHED))

/* The arguments name their arrays as a's. */
#define THREE_FORMS(arrays, blocking, nonblocking, persistent, before, expectation, ...)           \
    {                                                                                              \
        __typeof__(arrays) *a = &(arrays);                                                         \
        MPI_Request request;                                                                       \
        (void)a;                                                                                   \
        prepare(), before;                                                                         \
        blocking(__VA_ARGS__);                                                                     \
        expectation;                                                                               \
        prepare(), before;                                                                         \
        nonblocking(__VA_ARGS__, &request);                                                        \
        MPI_Wait(&request, MPI_STATUS_IGNORE);                                                     \
        expectation;                                                                               \
        persistent(__VA_ARGS__, MPI_INFO_NULL, &request);                                          \
        for (int again = 0; again < 2; again++) {                                                  \
            prepare(), before;                                                                     \
            MPI_Start(&request);                                                                   \
            MPI_Wait(&request, MPI_STATUS_IGNORE);                                                 \
            expectation;                                                                           \
        }                                                                                          \
        MPI_Request_free(&request);                                                                \
    }

#define SIX_FORMS_AFTER(before, name, nonblocking, expectation, ...)                               \
    THREE_FORMS(small, name, nonblocking, name##_init, before, expectation, __VA_ARGS__)           \
    THREE_FORMS(large, name##_c, nonblocking##_c, name##_init_c, before, expectation, __VA_ARGS__)
#define SIX_FORMS(...) SIX_FORMS_AFTER((void)0, __VA_ARGS__)

static int mirror(int block)
{
    return size - 1 - block;
}

static int sum_below(int end, int i)
{
    return end * given(0, i) + 100 * end * (end - 1) / 2;
}

/* NOLINTBEGIN(readability-function-cognitive-complexity): the macros repeat one plain pattern */
static void collectives_with_a_root(void)
{
    SIX_FORMS_AFTER(memcpy(out, in, rank == root ? 2 * sizeof *in : 0), MPI_Bcast, MPI_Ibcast,
                    EXPECT(2, given(root, i)), out, 2, MPI_INT, root, WORLD);
    SIX_FORMS(MPI_Gather, MPI_Igather, EXPECT(rank == root ? 2 * size : 0, given(i / 2, i % 2)), in,
              2, MPI_INT, out, 2, MPI_INT, root, WORLD);
    SIX_FORMS(MPI_Gatherv, MPI_Igatherv,
              EXPECT(rank == root ? 2 * size : 0, given(mirror(i / 2), i % 2)), in, 2, MPI_INT, out,
              a->counts, a->places, MPI_INT, root, WORLD);
    SIX_FORMS(MPI_Scatter, MPI_Iscatter, EXPECT(2, given(root, 2 * rank + i)), in, 2, MPI_INT, out,
              2, MPI_INT, root, WORLD);
    SIX_FORMS(MPI_Scatterv, MPI_Iscatterv, EXPECT(2, given(root, 2 * mirror(rank) + i)), in,
              a->counts, a->places, MPI_INT, out, 2, MPI_INT, root, WORLD);
}

static void collectives_of_all(void)
{
    SIX_FORMS(MPI_Allgather, MPI_Iallgather, EXPECT(2 * size, given(i / 2, i % 2)), in, 2, MPI_INT,
              out, 2, MPI_INT, WORLD);
    SIX_FORMS(MPI_Allgatherv, MPI_Iallgatherv, EXPECT(2 * size, given(mirror(i / 2), i % 2)), in, 2,
              MPI_INT, out, a->counts, a->places, MPI_INT, WORLD);
    SIX_FORMS(MPI_Alltoall, MPI_Ialltoall, EXPECT(2 * size, given(i / 2, 2 * rank + i % 2)), in, 2,
              MPI_INT, out, 2, MPI_INT, WORLD);
    SIX_FORMS(MPI_Alltoallv, MPI_Ialltoallv,
              EXPECT(2 * size, given(mirror(i / 2), 2 * mirror(rank) + i % 2)), in, a->counts,
              a->places, MPI_INT, out, a->counts, a->places, MPI_INT, WORLD);
    SIX_FORMS(MPI_Alltoallw, MPI_Ialltoallw,
              EXPECT(2 * size, given(mirror(i / 2), 2 * mirror(rank) + i % 2)), in, a->counts,
              a->bytes, ints, out, a->counts, a->bytes, ints, WORLD);
}

static void reductions(void)
{
    SIX_FORMS(MPI_Reduce, MPI_Ireduce, EXPECT(rank == root ? 2 : 0, sum_below(size, i)), in, out, 2,
              MPI_INT, MPI_SUM, root, WORLD);
    SIX_FORMS(MPI_Allreduce, MPI_Iallreduce, EXPECT(2, sum_below(size, i)), in, out, 2, MPI_INT,
              MPI_SUM, WORLD);
    SIX_FORMS(MPI_Scan, MPI_Iscan, EXPECT(2, sum_below(rank + 1, i)), in, out, 2, MPI_INT, MPI_SUM,
              WORLD);
    SIX_FORMS(MPI_Exscan, MPI_Iexscan, EXPECT(rank ? 2 : 0, sum_below(rank, i)), in, out, 2,
              MPI_INT, MPI_SUM, WORLD);
    SIX_FORMS(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block,
              EXPECT(2, sum_below(size, 2 * rank + i)), in, out, 2, MPI_INT, MPI_SUM, WORLD);
    SIX_FORMS(MPI_Reduce_scatter, MPI_Ireduce_scatter, EXPECT(2, sum_below(size, 2 * rank + i)), in,
              out, a->counts, MPI_INT, MPI_SUM, WORLD);
}

static void collectives_of_neighbours(void)
{
    const MPI_Aint bytes[] = {2 * sizeof(int), 0};
    MPI_Comm ring;

    MPI_Cart_create(WORLD, 1, &size, (int[]){true}, false, &ring);
    SIX_FORMS(MPI_Neighbor_allgather, MPI_Ineighbor_allgather,
              EXPECT(4, given(i < 2 ? previous : next, i % 2)), in, 2, MPI_INT, out, 2, MPI_INT,
              ring);
    SIX_FORMS(MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv,
              EXPECT(4, given(i < 2 ? next : previous, i % 2)), in, 2, MPI_INT, out, a->counts,
              a->pair_places, MPI_INT, ring);
    SIX_FORMS(MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall,
              EXPECT(4, given(i < 2 ? previous : next, i ^ 2)), in, 2, MPI_INT, out, 2, MPI_INT,
              ring);
    SIX_FORMS(MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv,
              EXPECT(4, given(i < 2 ? next : previous, i ^ 2)), in, a->counts, a->pair_places,
              MPI_INT, out, a->counts, a->pair_places, MPI_INT, ring);
    SIX_FORMS(MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw,
              EXPECT(4, given(i < 2 ? next : previous, i ^ 2)), in, a->counts, bytes, ints, out,
              a->counts, bytes, ints, ring);
    MPI_Comm_free(&ring);
}
/* NOLINTEND(readability-function-cognitive-complexity) */

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI's type */
static void subtract(void *left, void *right, MPI_Count *count, MPI_Datatype *type)
{
    CHECK(*count == 2 && *type == MPI_INT);
    for (int i = 0; i < 2; i++)
        ((int *)right)[i] -= ((int *)left)[i];
}

static void an_operation_gets_a_large_count(void)
{
    MPI_Op operation;

    prepare();
    MPI_Op_create_c(subtract, false, &operation);
    MPI_Reduce_local_c(in, out, 2, MPI_INT, operation);
    EXPECT(2, UNTOUCHED - given(rank, i));
    MPI_Op_free(&operation);
}

/* They also outlive their type and their communicator. */
static void persistent_collectives_start_in_any_order(void)
{
    MPI_Request requests[3];
    MPI_Datatype pair;
    MPI_Comm comm;

    MPI_Comm_dup(WORLD, &comm);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Scatter_init(in, 1, pair, out, 1, pair, 0, comm, MPI_INFO_NULL, &requests[0]);
    MPI_Allreduce_init(in + 2, out + 2, 2, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[1]);
    MPI_Barrier_init(comm, MPI_INFO_NULL, &requests[2]);
    MPI_Type_free(&pair);
    MPI_Comm_free(&comm);
    for (int round = 0; round < 3; round++) {
        prepare();
        for (int i = 0; i < 3; i++)
            MPI_Start(&requests[(rank + round + i) % 3]);
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
        EXPECT(4, i < 2 ? given(0, 2 * rank + i) : sum_below(size, i));
    }
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&requests[i]);
}

typedef int blocking_send(const void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm);
typedef int requested_send(const void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm,
                           MPI_Request *);

static void sends_of_each_mode(void)
{
    blocking_send *const blocking[] = {MPI_Send_c, MPI_Rsend_c, MPI_Ssend_c, MPI_Bsend_c};
    requested_send *const nonblocking[] = {MPI_Isend_c, MPI_Irsend_c, MPI_Issend_c, MPI_Ibsend_c};
    requested_send *const persistent[] = {MPI_Send_init_c, MPI_Rsend_init_c, MPI_Ssend_init_c,
                                          MPI_Bsend_init_c};
    MPI_Request requests[4];
    MPI_Count room;
    void *attached;

    MPI_Buffer_attach_c(allocate(1000), 1000);
    for (size_t mode = 0; mode < COUNT_OF(blocking); mode++) {
        prepare();
        MPI_Irecv_c(out, 2, MPI_INT, previous, 0, WORLD, &requests[0]);
        MPI_Irecv_c(out + 2, 2, MPI_INT, previous, 1, WORLD, &requests[1]);
        MPI_Recv_init_c(out + 4, 2, MPI_INT, previous, 2, WORLD, &requests[2]);
        MPI_Start(&requests[2]);
        MPI_Barrier(WORLD);
        blocking[mode](in, 2, MPI_INT, next, 0, WORLD);
        nonblocking[mode](in + 2, 2, MPI_INT, next, 1, WORLD, &requests[3]);
        MPI_Wait(&requests[3], MPI_STATUS_IGNORE);
        persistent[mode](in + 4, 2, MPI_INT, next, 2, WORLD, &requests[3]);
        MPI_Start(&requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        EXPECT(6, given(previous, i));
        MPI_Request_free(&requests[2]);
        MPI_Request_free(&requests[3]);
    }
    MPI_Buffer_detach_c(&attached, &room);
    CHECK(room == 1000);
    free(attached);
}

static void receives_and_exchanges(void)
{
    MPI_Request requests[6];
    MPI_Message message;

    prepare();
    for (int tag = 0; tag < 3; tag++)
        MPI_Isend(&in[tag], 1, MPI_INT, next, tag, WORLD, &requests[tag]);
    MPI_Recv_c(out, 1, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Mprobe(previous, 1, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv_c(out + 1, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Mprobe(previous, 2, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv_c(out + 2, 1, MPI_INT, &message, &requests[3]);
    MPI_Sendrecv_c(in + 3, 1, MPI_INT, next, 3, out + 3, 1, MPI_INT, previous, 3, WORLD,
                   MPI_STATUS_IGNORE);
    MPI_Isendrecv_c(in + 4, 1, MPI_INT, next, 4, out + 4, 1, MPI_INT, previous, 4, WORLD,
                    &requests[4]);
    memcpy(out + 5, in + 5, 2 * sizeof *in);
    MPI_Sendrecv_replace_c(out + 5, 1, MPI_INT, next, 5, previous, 5, WORLD, MPI_STATUS_IGNORE);
    MPI_Isendrecv_replace_c(out + 6, 1, MPI_INT, next, 6, previous, 6, WORLD, &requests[5]);
    MPI_Waitall(6, requests, MPI_STATUSES_IGNORE);
    EXPECT(7, given(previous, i));
}

static void one_sided_operations(void)
{
    MPI_Request requests[4];
    MPI_Win window;
    int got[4];

    prepare();
    MPI_Win_create_c(out, sizeof out, sizeof *out, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_lock_all(0, window);
    MPI_Put_c(in, 1, MPI_INT, next, 0, 1, MPI_INT, window);
    MPI_Rput_c(in + 1, 1, MPI_INT, next, 1, 1, MPI_INT, window, &requests[0]);
    MPI_Accumulate_c(in + 2, 1, MPI_INT, next, 2, 1, MPI_INT, MPI_MAX, window);
    MPI_Raccumulate_c(in + 3, 1, MPI_INT, next, 3, 1, MPI_INT, MPI_MAX, window, &requests[1]);
    MPI_Get_accumulate_c(in + 4, 1, MPI_INT, got, 1, MPI_INT, next, 4, 1, MPI_INT, MPI_MAX, window);
    MPI_Rget_accumulate_c(in + 5, 1, MPI_INT, got + 1, 1, MPI_INT, next, 5, 1, MPI_INT, MPI_MAX,
                          window, &requests[2]);
    MPI_Win_flush(next, window);
    MPI_Get_c(got + 2, 1, MPI_INT, next, 0, 1, MPI_INT, window);
    MPI_Rget_c(got + 3, 1, MPI_INT, next, 1, 1, MPI_INT, window, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    EXPECT(6, given(previous, i));
    CHECK(got[0] == UNTOUCHED && got[1] == UNTOUCHED && got[2] == in[0] && got[3] == in[1]);
}

/* Only a shared window's other members can be reached. */
static void windows_tell_their_memory(void)
{
    MPI_Aint length;
    MPI_Aint unit;
    MPI_Win window;
    void *base;
    void *told;

    MPI_Win_allocate_shared_c(24, 8, MPI_INFO_NULL, MPI_COMM_SELF, &base, &window);
    MPI_Win_shared_query_c(window, 0, &length, &unit, &told);
    CHECK(length == 24 && unit == 8 && told == base);
    MPI_Win_free(&window);
    MPI_Win_allocate_c(12, 4, MPI_INFO_NULL, WORLD, &base, &window);
    MPI_Win_shared_query_c(window, next, &length, &unit, &told);
    CHECK(next == rank ? length == 12 && told == base : length == 0 && !told);
    MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(collectives_with_a_root),
        CASE(collectives_of_all),
        CASE(reductions),
        CASE(collectives_of_neighbours),
        CASE(an_operation_gets_a_large_count),
        CASE(persistent_collectives_start_in_any_order),
        CASE(sends_of_each_mode),
        CASE(receives_and_exchanges),
        CASE(one_sided_operations),
        CASE(windows_tell_their_memory),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
