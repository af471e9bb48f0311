/* The benchmark, a plain MPI program. Usage: exchanges FILE GROUP...
 *
 *   pair     the tests between two ranks
 *   sizes    one message there and back, at each size
 *   halo     a ring of any number of ranks, each of which computes and trades with both neighbours
 *   start    MPI_Init and MPI_Finalize
 *   counted  1,000 short messages, each sent or received in counted(), for callgrind
 *   posted   the same, with MPI_Irecv before the send and MPI_Wait after it
 *   absent   what share of a rank's absence another waits for it
 *   leave    end without MPI_Finalize, in which MPICH 4.0 hangs after a job on two nodes */
#include "timer.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

enum {
    KIBIBYTE = 1024,
    MEBIBYTE = KIBIBYTE * KIBIBYTE,
    BUFFER_BYTES = 8 * MEBIBYTE,
    WINDOW = 64,
    MATCHES = 4096
};

static int rank;
static int other;

/* What the next test sends. */
static char *outgoing;
static char *incoming;
static int count;
static MPI_Datatype type;
static int source;

static MPI_Request requests[MATCHES];
static MPI_Status statuses[MATCHES];
static volatile long checksum;

static void there_and_back(long repetitions)
{
    while (repetitions-- > 0) {
        if (rank == 0)
            MPI_Send(outgoing, count, type, other, 0, WORLD);
        MPI_Recv(incoming, count, type, other, 0, WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(outgoing, count, type, other, 0, WORLD);
    }
}

static void acknowledge(void)
{
    if (rank == 1)
        MPI_Send(NULL, 0, MPI_BYTE, other, MATCHES, WORLD);
    else
        MPI_Recv(NULL, 0, MPI_BYTE, other, MATCHES, WORLD, MPI_STATUS_IGNORE);
}

static void stream_windows(long repetitions)
{
    while (repetitions-- > 0) {
        for (int i = 0; i < WINDOW; i++)
            if (rank == 0)
                MPI_Isend(outgoing, count, type, other, 0, WORLD, &requests[i]);
            else
                MPI_Irecv(incoming + i * count, count, type, other, 0, WORLD, &requests[i]);
        MPI_Waitall(WINDOW, requests, statuses);
        acknowledge();
    }
}

static void one_way(long repetitions)
{
    while (repetitions-- > 0)
        if (rank == 0)
            MPI_Send(outgoing, count, type, other, 0, WORLD);
        else
            MPI_Recv(incoming, count, type, other, 0, WORLD, MPI_STATUS_IGNORE);
    acknowledge();
}

/* As in an application: the sender has just made the data, and the receiver uses it. */
static void written_and_read(long repetitions)
{
    while (repetitions-- > 0) {
        long sum = 0;

        if (rank == 0)
            memset(outgoing, (int)repetitions, (size_t)count);
        if (rank == 0)
            MPI_Send(outgoing, count, type, other, 0, WORLD);
        else
            MPI_Recv(incoming, count, type, other, 0, WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; rank == 1 && i < count; i += 64)
            sum += incoming[i];
        checksum = sum;
        acknowledge();
    }
}

static void both_ways(long repetitions)
{
    while (repetitions-- > 0)
        MPI_Sendrecv(outgoing, count, type, other, 0, incoming, count, type, other, 0, WORLD,
                     MPI_STATUS_IGNORE);
}

static void match_in_reverse(long repetitions)
{
    while (repetitions-- > 0) {
        for (int tag = 0; rank == 1 && tag < MATCHES; tag++)
            MPI_Irecv(incoming + tag * count, count, type, source, tag, WORLD, &requests[tag]);
        acknowledge();
        for (int tag = MATCHES; rank == 0 && tag-- > 0;)
            MPI_Send(outgoing, count, type, other, tag, WORLD);
        if (rank == 1)
            MPI_Waitall(MATCHES, requests, statuses);
    }
    acknowledge();
}

static void barrier(long repetitions)
{
    while (repetitions-- > 0)
        MPI_Barrier(WORLD);
}

/* The root changes, so that no library gains by letting one rank run ahead. */
static void broadcast(long repetitions)
{
    for (int root = 0; root < 2 * repetitions; root++)
        MPI_Bcast(rank == root % 2 ? outgoing : incoming, count, type, root % 2, WORLD);
}

static void allreduce(long repetitions)
{
    while (repetitions-- > 0)
        MPI_Allreduce(outgoing, incoming, count / (int)sizeof(double), MPI_DOUBLE, MPI_SUM, WORLD);
}

static void reduce(long repetitions)
{
    for (int root = 0; root < 2 * repetitions; root++)
        MPI_Reduce(outgoing, incoming, count / (int)sizeof(double), MPI_DOUBLE, MPI_SUM, root % 2,
                   WORLD);
}

static void allgather(long repetitions)
{
    while (repetitions-- > 0)
        MPI_Allgather(outgoing, count, type, incoming, count, type, WORLD);
}

static void alltoall(long repetitions)
{
    while (repetitions-- > 0)
        MPI_Alltoall(outgoing, count, type, incoming, count, type, WORLD);
}

static void report(const char *test, void (*run)(long), int bytes, double units)
{
    count = bytes;
    type = MPI_BYTE;
    timer_report(test, run, units);
}

/* A mebibyte, in blocks with a gap of their own length after each. */
static void report_strided(const char *test, int block)
{
    count = 1;
    MPI_Type_vector(MEBIBYTE / block, block, 2 * block, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    timer_report(test, one_way, 1);
    MPI_Type_free(&type);
}

static void report_allocated(const char *test)
{
    char *plain[] = {outgoing, incoming};

    MPI_Alloc_mem(MEBIBYTE, MPI_INFO_NULL, &outgoing);
    MPI_Alloc_mem(MEBIBYTE, MPI_INFO_NULL, &incoming);
    memset(outgoing, 1, MEBIBYTE);
    report(test, one_way, MEBIBYTE, 1);
    MPI_Free_mem(outgoing);
    MPI_Free_mem(incoming);
    outgoing = plain[0];
    incoming = plain[1];
}

static void run_pair(void)
{
    report("latency-8", there_and_back, 8, 2);
    report("rate-8", stream_windows, 8, WINDOW);
    report("latency-4k", there_and_back, 4 * KIBIBYTE, 2);
    report("latency-64k", there_and_back, 64 * KIBIBYTE, 2);
    report("bandwidth-1M", one_way, MEBIBYTE, 1);
    report("bandwidth-8M", one_way, 8 * MEBIBYTE, 1);
    report("written-and-read-1M", written_and_read, MEBIBYTE, 1);
    report("both-ways-1M", both_ways, MEBIBYTE, 1);
    report_allocated("alloc-mem-1M");
    report_strided("strides-of-8", 8);
    report_strided("strides-of-256", 256);
    source = other;
    report("match-in-reverse", match_in_reverse, 8, MATCHES);
    source = MPI_ANY_SOURCE;
    report("match-any-source", match_in_reverse, 8, MATCHES);
    report("barrier", barrier, 0, 1);
    report("bcast-8", broadcast, 8, 2);
    report("bcast-1M", broadcast, MEBIBYTE, 2);
    memset(outgoing, 0, 2 * MEBIBYTE);
    report("allreduce-8", allreduce, 8, 1);
    report("allreduce-1M", allreduce, MEBIBYTE, 1);
    report("reduce-8", reduce, 8, 2);
    report("reduce-1M", reduce, MEBIBYTE, 2);
    report("allgather-8", allgather, 8, 1);
    report("allgather-1M", allgather, MEBIBYTE, 1);
    report("alltoall-8", alltoall, 8, 1);
    report("alltoall-1M", alltoall, MEBIBYTE, 1);
}

static void run_sizes(void)
{
    for (int bytes = 8; bytes <= BUFFER_BYTES; bytes *= 2) {
        char test[32];

        snprintf(test, sizeof test, "size-%d", bytes);
        report(test, there_and_back, bytes, 2);
    }
}

/* The ranks may share cores, so they cannot spin on the timer's baton. */
static void run_halo(void)
{
    enum {
        WARM_STEPS = 20,
        STEPS = 300,
        FACE = 16 * KIBIBYTE
    };
    double start = 0;
    int size;

    MPI_Comm_size(WORLD, &size);
    for (int step = -WARM_STEPS; step < STEPS; step++) {
        start = step == 0 ? timer_now() : start;
        memset(outgoing, step, 8 * FACE);
        for (int side = 0; side < 2; side++) {
            int neighbour = (rank + (side ? 1 : size - 1)) % size;

            MPI_Irecv(incoming + side * FACE, FACE, MPI_BYTE, neighbour, 0, WORLD, &requests[side]);
            MPI_Isend(outgoing + side * FACE, FACE, MPI_BYTE, neighbour, 0, WORLD,
                      &requests[2 + side]);
        }
        MPI_Waitall(4, requests, statuses);
    }
    MPI_Barrier(WORLD);
    if (rank == 0)
        printf("halo %.1f any\n", (timer_now() - start) / STEPS);
}

__attribute__((noinline)) static void counted(int round)
{
    if (rank == 0)
        MPI_Send(outgoing, 8, MPI_BYTE, other, 0, WORLD);
    else
        MPI_Recv(incoming, 8, MPI_BYTE, other, 0, WORLD, MPI_STATUS_IGNORE);
    checksum = round;
}

__attribute__((noinline)) static void counted_post(void)
{
    checksum = MPI_Irecv(incoming, 8, MPI_BYTE, other, 0, WORLD, requests);
}

__attribute__((noinline)) static void counted_wait(void)
{
    checksum = MPI_Wait(requests, MPI_STATUS_IGNORE);
}

/* Each message has been sent before its receive waits, so that no poll is in vain. */
static void run_counted(int is_posted)
{
    type = MPI_BYTE;
    count = 8;
    there_and_back(100);
    for (int i = 0; i < 1000; i++) {
        if (rank == 1 && is_posted)
            counted_post();
        timer_barrier();
        if (rank == 0)
            counted(i);
        timer_barrier();
        timer_barrier();
        if (rank == 1 && is_posted)
            counted_wait();
        else if (rank == 1)
            counted(i);
        timer_barrier();
    }
}

/* Rank 0 computes for 50 ms, and rank 1 times what it does meanwhile. */
static void time_absence(const char *test, void (*run)(MPI_Win window), MPI_Win window)
{
    double start = timer_now();

    if (rank == 1) {
        run(window);
        printf("absent-%s %.1f any\n", test, timer_now() - start);
    }
    while (rank == 0 && timer_now() - start < 50e6)
        continue;
}

static void receive(MPI_Win window)
{
    (void)window;
    MPI_Recv(incoming, count, type, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void count_up(MPI_Win window)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Fetch_and_op(&(long){1}, &(long){0}, MPI_LONG, 0, 0, MPI_SUM, window);
    MPI_Win_unlock(0, window);
}

static void run_absent(void)
{
    MPI_Win windows[2];
    long *allocated;

    count = MEBIBYTE;
    type = MPI_BYTE;
    there_and_back(2);
    for (int is_strided = 0; is_strided < 2; is_strided++) {
        MPI_Barrier(WORLD);
        if (rank == 0)
            MPI_Isend(outgoing, count, type, 1, 0, WORLD, requests);
        time_absence(is_strided ? "strided" : "receive", receive, MPI_WIN_NULL);
        MPI_Waitall(rank == 0, requests, statuses);
        count = 1;
        MPI_Type_vector(MEBIBYTE / 256, 256, 512, MPI_BYTE, &type);
        MPI_Type_commit(&type);
    }
    MPI_Win_allocate(sizeof(long), 1, MPI_INFO_NULL, WORLD, &allocated, &windows[0]);
    MPI_Win_create(incoming, sizeof(long), 1, MPI_INFO_NULL, WORLD, &windows[1]);
    for (int is_created = 0; is_created < 2; is_created++) {
        count_up(windows[is_created]);
        MPI_Barrier(WORLD);
        time_absence(is_created ? "created" : "allocated", count_up, windows[is_created]);
        MPI_Win_free(&windows[is_created]);
    }
}

static void leave(void)
{
    fflush(stdout);
    MPI_Barrier(WORLD);
    _Exit(0);
}

int main(int argc, char **argv)
{
    double start = timer_now();

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    other = 1 - rank;
    if (argc > 2 && strcmp(argv[2], "start") == 0) {
        MPI_Finalize();
        if (rank == 0)
            printf("init-and-finalize %.1f any\n", timer_now() - start);
        return 0;
    }
    outgoing = memset(aligned_alloc(4096, BUFFER_BYTES), 1, BUFFER_BYTES);
    incoming = memset(aligned_alloc(4096, BUFFER_BYTES), 2, BUFFER_BYTES);
    timer_open(argv[1], rank);
    for (int i = 2; i < argc; i++) {
        if (strcmp(argv[i], "pair") == 0)
            run_pair();
        else if (strcmp(argv[i], "sizes") == 0)
            run_sizes();
        else if (strcmp(argv[i], "halo") == 0)
            run_halo();
        else if (strcmp(argv[i], "counted") == 0 || strcmp(argv[i], "posted") == 0)
            run_counted(strcmp(argv[i], "posted") == 0);
        else if (strcmp(argv[i], "absent") == 0)
            run_absent();
        else if (strcmp(argv[i], "leave") == 0)
            leave();
    }
    MPI_Finalize();
    return 0;
}
