/* Every way to send, for the recorders. It builds for any MPI, and runs on four ranks. Each way has
 * a power of two for its size, so a total tells which were counted. */
#include "harness.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#if defined OPEN_MPI && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define MPI_Allreduce_init MPIX_Allreduce_init
#define MPI_Alltoall_init MPIX_Alltoall_init
#define MPI_Bcast_init MPIX_Bcast_init
#endif

static char outgoing[1 << 16];
static char incoming[1 << 16];
static char attached[1 << 16];

typedef int blocking_send(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int other_send(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static MPI_Request expect(void)
{
    MPI_Request request;

    MPI_Irecv(incoming, sizeof incoming, MPI_BYTE, previous, 0, WORLD, &request);
    MPI_Barrier(WORLD);
    return request; /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
}

/* To the next rank: 1 to 8 blocking, and 16 to 128 non-blocking. */
static void in_every_mode(void)
{
    blocking_send *const blocking[] = {MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend};
    other_send *const immediate[] = {MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Irsend};
    MPI_Request requests[2];

    MPI_Buffer_attach(attached, sizeof attached);
    for (int mode = 0; mode < 4; mode++) {
        requests[0] = expect();
        blocking[mode](outgoing, 1 << mode, MPI_BYTE, next, 0, WORLD);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
        requests[0] = expect();
        immediate[mode](outgoing, 16 << mode, MPI_BYTE, next, 0, WORLD, &requests[1]);
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
    }
    MPI_Buffer_detach(&(void *){0}, &(int){0});
}

/* To the next rank: twice 256 to 2,048. */
static void with_persistent_requests(void)
{
    other_send *const prepare[] = {MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init, MPI_Rsend_init};
    MPI_Request requests[2];

    MPI_Buffer_attach(attached, sizeof attached);
    for (int mode = 0; mode < 4; mode++) {
        prepare[mode](outgoing, 256 << mode, MPI_BYTE, next, 0, WORLD, &requests[1]);
        requests[0] = expect();
        MPI_Start(&requests[1]);
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
        requests[0] = expect();
        MPI_Startall(1, &requests[1]);
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
        MPI_Request_free(&requests[1]);
    }
    MPI_Buffer_detach(&(void *){0}, &(int){0});
}

/* To the rank before: 24 and 48 in types that may have the same handle, 4,096, and 0. */
static void with_types_and_in_pairs(void)
{
    for (int blocks = 3; blocks <= 6; blocks += 3) {
        MPI_Datatype type;

        MPI_Type_vector(blocks, 1, 5, MPI_DOUBLE, &type);
        MPI_Type_commit(&type);
        MPI_Sendrecv(outgoing, 1, type, previous, 0, incoming, 1, type, next, 0, WORLD,
                     MPI_STATUS_IGNORE);
        MPI_Type_free(&type);
    }
    MPI_Sendrecv_replace(outgoing, 1024, MPI_INT, previous, 0, next, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(outgoing, 0, MPI_INT, previous, 0, next, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Send(outgoing, 9999, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);
}

static void trade(int bytes, int member, MPI_Comm *communicator)
{
    MPI_Sendrecv(outgoing, bytes, MPI_BYTE, member, 0, incoming, bytes, MPI_BYTE, member, 0,
                 *communicator, MPI_STATUS_IGNORE);
    MPI_Comm_free(communicator);
}

/* To the rank opposite, 10,000 and 20,000; and to itself, 7. */
static void in_other_communicators(void)
{
    MPI_Comm communicator;

    MPI_Comm_split(WORLD, rank % 2, -rank, &communicator);
    trade(10000, rank / 2, &communicator);
    MPI_Comm_split(WORLD, 0, -rank, &communicator);
    trade(20000, 3 - (rank ^ 2), &communicator);
    MPI_Comm_dup(MPI_COMM_SELF, &communicator);
    trade(7, 0, &communicator);
}

/* Open MPI's monitoring counts the making of the intercommunicator too. */
static void across_groups(void)
{
    MPI_Comm half;
    MPI_Comm both;

    MPI_Comm_split(WORLD, rank / 2, rank, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank < 2 ? 2 : 0, 0, &both);
    trade(300, 1 - rank % 2, &both);
    MPI_Comm_free(&half);
}

static void in_collectives(void)
{
    MPI_Alltoall(outgoing, 5000, MPI_BYTE, incoming, 5000, MPI_BYTE, WORLD);
}

#if MPI_VERSION >= 4
/* To the next rank: 1, 2 in a type that is made with a large count, 4, 8, and twice 16. */
static void with_large_counts_and_in_pairs(void)
{
    MPI_Request requests[2] = {expect()};
    MPI_Datatype type;

    MPI_Send_c(outgoing, 1, MPI_BYTE, next, 0, WORLD);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Type_contiguous_c(2, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Sendrecv_c(outgoing, 1, type, next, 0, incoming, 1, type, previous, 0, WORLD,
                   MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
    MPI_Isendrecv(outgoing, 4, MPI_BYTE, next, 0, incoming, 4, MPI_BYTE, previous, 0, WORLD,
                  requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Isendrecv_replace_c(outgoing, 8, MPI_BYTE, next, 0, previous, 0, WORLD, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Send_init_c(outgoing, 16, MPI_BYTE, next, 0, WORLD, &requests[1]);
    for (int round = 0; round < 2; round++) {
        requests[0] = expect();
        MPI_Start(&requests[1]);
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
    }
    MPI_Request_free(&requests[1]);
}

/* To the next rank: twice 4 partitions of 25. */
static void in_partitions(void)
{
    MPI_Request requests[2];

    MPI_Psend_init(outgoing, 4, 25, MPI_BYTE, next, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(incoming, 4, 25, MPI_BYTE, previous, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, requests);
        MPI_Pready_range(0, 3, requests[0]);
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* To each other rank: 100 times one more than its number. */
static void in_a_large_collective(void)
{
    const MPI_Count sent[] = {100, 200, 300, 400};
    const MPI_Count received[] = {sent[rank], sent[rank], sent[rank], sent[rank]};
    const MPI_Aint places[] = {0, 400, 800, 1200};

    MPI_Alltoallv_c(outgoing, sent, places, MPI_BYTE, incoming, received, places, MPI_BYTE, WORLD);
}
#endif

/* Three times each: 50 to each other rank, and 8 to all. A third request is never started. */
static void in_persistent_collectives(void)
{
    MPI_Request requests[3];

    MPI_Alltoall_init(outgoing, 50, MPI_BYTE, incoming, 50, MPI_BYTE, WORLD, MPI_INFO_NULL,
                      &requests[0]);
    MPI_Allreduce_init(outgoing, attached, 2, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Bcast_init(outgoing, 999, MPI_BYTE, 0, WORLD, MPI_INFO_NULL, &requests[2]);
    for (int round = 0; round < 3; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
    }
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&requests[i]);
}

/* A byte to each rank, however many there are. */
static void to_everyone(void)
{
    for (int step = 1; step < size; step++)
        MPI_Sendrecv(outgoing, 1, MPI_BYTE, (rank + step) % size, 0, incoming, 1, MPI_BYTE,
                     (rank + size - step) % size, 0, WORLD, MPI_STATUS_IGNORE);
}

static int trade_at_last(MPI_Comm self, int key, void *value, void *state)
{
    (void)self, (void)key, (void)value, (void)state;
    return MPI_Sendrecv(outgoing, 777, MPI_BYTE, next, 0, incoming, 777, MPI_BYTE, previous, 0,
                        WORLD, MPI_STATUS_IGNORE);
}

/* As a library does that cleans up after itself. */
static void in_finalize(void)
{
    int key;

    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, trade_at_last, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

/* From here on, no file can grow. */
static void with_a_full_disk(void)
{
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
}

static void and_aborts(void)
{
    MPI_Abort(WORLD, 1);
}

static void to_a_file(void)
{
    MPI_Datatype spaced;
    MPI_Request request;
    MPI_File file;

    MPI_Type_vector(1000, 8, 8 * size, MPI_BYTE, &spaced);
    MPI_Type_commit(&spaced);
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    CHECK(!MPI_File_write_ordered(file, outgoing, 8, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI_File_set_view(file, 8L * rank, MPI_BYTE, spaced, "native", MPI_INFO_NULL);
    CHECK(!MPI_File_write_all(file, outgoing, 8000, MPI_BYTE, MPI_STATUS_IGNORE));
    CHECK(!MPI_File_read_at_all(file, 0, incoming, 8000, MPI_BYTE, MPI_STATUS_IGNORE));
    CHECK(!MPI_File_iwrite_at_all(file, 0, outgoing, 8000, MPI_BYTE, &request));
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Type_free(&spaced);
}

/* To the next rank: 1, 2, 4, 8 and twice 4 in a swap. From it: 16, 4, 8, 32 and 4. */
static void through_a_window(void)
{
    int target = size - 1 - next;
    MPI_Comm backwards;
    MPI_Win window;
    void *memory;

    MPI_Comm_split(WORLD, 0, -rank, &backwards);
    MPI_Win_allocate(4096, 1, MPI_INFO_NULL, backwards, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(outgoing, 1, MPI_BYTE, target, 0, 1, MPI_BYTE, window);
    MPI_Put(outgoing, 99, MPI_BYTE, MPI_PROC_NULL, 0, 99, MPI_BYTE, window);
    MPI_Accumulate(outgoing, 1, MPI_SHORT, target, 64, 1, MPI_SHORT, MPI_SUM, window);
    MPI_Get(incoming, 4, MPI_INT, target, 128, 4, MPI_INT, window);
    MPI_Fetch_and_op(outgoing, incoming + 64, MPI_INT, target, 192, MPI_SUM, window);
    MPI_Get_accumulate(outgoing, 2, MPI_INT, incoming + 128, 2, MPI_INT, target, 256, 2, MPI_INT,
                       MPI_SUM, window);
    MPI_Get_accumulate(NULL, 0, MPI_INT, incoming + 192, 8, MPI_INT, target, 320, 8, MPI_INT,
                       MPI_NO_OP, window);
    MPI_Compare_and_swap(outgoing, outgoing + 4, incoming + 256, MPI_INT, target, 384, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_Comm_free(&backwards);
}

/* In a row, 10 to the left and 20 to the right; and 400 to the rank opposite. */
static void between_neighbours(void)
{
    const int counts[] = {10, 20};
    const int received[] = {20, 10};
    const int places[] = {0, 100};
    int opposite = rank ^ 2;
    MPI_Comm row;
    MPI_Comm pairs;
    MPI_Request request;

    MPI_Cart_create(WORLD, 1, &size, &(int){0}, 0, &row);
    MPI_Neighbor_alltoallv(outgoing, counts, places, MPI_BYTE, incoming, received, places, MPI_BYTE,
                           row);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &opposite, &(int){1}, 1, &opposite, &(int){1},
                                   MPI_INFO_NULL, 0, &pairs);
    MPI_Ineighbor_allgather(outgoing, 100, MPI_INT, incoming, 100, MPI_INT, pairs, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    MPI_Comm_free(&row);
    MPI_Comm_free(&pairs);
}

/* 1,000 to the rank opposite and 1 to the others; and a far larger sum. */
static void in_a_varying_exchange(void)
{
    const int places[] = {0, 1000, 2000, 3000};
    int counts[] = {1, 1, 1, 1};

    counts[rank ^ 2] = 1000;
    MPI_Alltoallv(outgoing, counts, places, MPI_BYTE, incoming, counts, places, MPI_BYTE, WORLD);
    MPI_Allreduce(outgoing, incoming, 16000, MPI_INT, MPI_BOR, WORLD);
}

/* Rank 0 is late. Ranks 1 and 2 wait for its messages, and rank 3 in the harness's barrier. */
static void behind_a_late_rank(void)
{
    MPI_Request request;
    int flag = false;

    if (rank == 0) {
        usleep(600000);
        MPI_Send(outgoing, 11, MPI_BYTE, 1, 0, WORLD);
        MPI_Send(outgoing, 22, MPI_BYTE, 2, 0, WORLD);
    } else if (rank == 1) {
        MPI_Recv(incoming, 11, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
    } else if (rank == 2) {
        MPI_Irecv(incoming, 22, MPI_BYTE, 0, 0, WORLD, &request);
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
        MPI_Waitall(1, &request, (MPI_Status[1]){0});
    }
}

/* For a timeline that runs out of room: many short waits, and a long one for rank 0 halfway. */
static void in_many_rounds(void)
{
    for (int round = 0; round < 20000; round++) {
        if (rank == 0 && round == 10000)
            usleep(300000);
        MPI_Sendrecv(outgoing, 8, MPI_BYTE, next, 0, incoming, 8, MPI_BYTE, previous, 0, WORLD,
                     MPI_STATUS_IGNORE);
    }
}

static void to_nobody(void)
{
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(in_every_mode),
        CASE(with_persistent_requests),
        CASE(with_types_and_in_pairs),
        CASE(in_other_communicators),
        CASE(across_groups),
        CASE(in_collectives),
#if MPI_VERSION >= 4
        CASE(with_large_counts_and_in_pairs),
        CASE(in_partitions),
        CASE(in_a_large_collective),
#endif
        CASE(in_persistent_collectives),
        CASE(to_everyone),
        CASE(to_a_file),
        CASE(through_a_window),
        CASE(between_neighbours),
        CASE(in_a_varying_exchange),
        CASE(behind_a_late_rank),
        CASE(in_many_rounds),
        CASE(to_nobody),
        CASE(in_finalize),
        CASE(with_a_full_disk),
        CASE(and_aborts)
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
