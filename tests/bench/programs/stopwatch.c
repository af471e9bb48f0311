/* Preloaded into an application, it prints "run NANOSECONDS any" for the time between MPI_Init and
 * MPI_Finalize, and "mpi ..." for the part of that in MPI, as the mean of the ranks. An application
 * may start both afresh with MPI_Pcontrol. The cost of reading the clock is taken off the second.
 *
 * With STOPWATCH_NO_YIELD, sched_yield() does nothing. conda's MPICH calls it in every poll, and a
 * win over that would say little. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

/* MPI's arguments are all integers or pointers, so one signature serves any function. */
#define PARAMETERS                                                                                 \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l

/* MPICH's handles. */
enum {
    WORLD = 0x44000000,
    DOUBLE = 0x4c00080b,
    SUM = 0x58000003
};

typedef int function(PARAMETERS);

static struct {
    double time;
    unsigned long long tick;
} start;
static unsigned long long ticks_in_mpi, calls;
static int depth;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double ticks_of_a_reading(void)
{
    unsigned long long least = ~0ULL;

    for (int batch = 0; batch < 10; batch++) {
        unsigned long long first = __rdtsc(), last = first;

        for (int i = 0; i < 100; i++)
            last = __rdtsc();
        least = last - first < least ? last - first : least;
    }
    return (double)least / 100;
}

int MPI_Pcontrol(int level, ...)
{
    (void)level;
    ((int (*)(int))dlsym(RTLD_NEXT, "PMPI_Barrier"))(WORLD);
    start.time = now();
    start.tick = __rdtsc();
    ticks_in_mpi = calls = 0;
    return 0;
}

int MPI_Init(int *argc, char ***argv)
{
    ((int (*)(int *, char ***))dlsym(RTLD_NEXT, "PMPI_Init"))(argc, argv);
    return MPI_Pcontrol(1);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    ((int (*)(int *, char ***, int, int *))dlsym(RTLD_NEXT, "PMPI_Init_thread"))(
        argc, argv, required, provided);
    return MPI_Pcontrol(1);
}

/* It ends the process, since MPICH may hang in its own after a job on two nodes. */
int MPI_Finalize(void)
{
    double run = now() - start.time, ticks = (double)(__rdtsc() - start.tick);
    double own[] = {1, run,
                    ((double)ticks_in_mpi - (double)calls * ticks_of_a_reading()) * run / ticks};
    double sums[3];
    int rank;
    int (*allreduce)(void *, void *, int, int, int, int) = dlsym(RTLD_NEXT, "PMPI_Allreduce");

    ((int (*)(int, int *))dlsym(RTLD_NEXT, "PMPI_Comm_rank"))(WORLD, &rank);
    allreduce(own, sums, 3, DOUBLE, SUM, WORLD);
    if (rank == 0)
        printf("run %.0f any\nmpi %.0f any\n", sums[1] / sums[0], sums[2] / sums[0]);
    fflush(NULL);
    allreduce(own, sums, 3, DOUBLE, SUM, WORLD);
    usleep(20000);
    _exit(0);
}

int sched_yield(void)
{
    static int yields = -1;

    if (yields < 0)
        yields = !getenv("STOPWATCH_NO_YIELD");
    return yields ? (int)syscall(SYS_sched_yield) : 0;
}

/* A Fortran binding may call either name. */
#define TIMED(name)                                                                                \
    int PMPI_##name(PARAMETERS)                                                                    \
    {                                                                                              \
        static function *real;                                                                     \
                                                                                                   \
        real = real ? real : (function *)dlsym(RTLD_NEXT, "PMPI_" #name);                          \
        depth++;                                                                                   \
                                                                                                   \
        unsigned long long before = __rdtsc();                                                     \
        int result = real(ARGUMENTS);                                                              \
        if (--depth == 0) {                                                                        \
            ticks_in_mpi += __rdtsc() - before;                                                    \
            calls++;                                                                               \
        }                                                                                          \
        return result;                                                                             \
    }                                                                                              \
    function MPI_##name __attribute__((alias("PMPI_" #name)));

#define TIMED_WITH_LARGE(name) TIMED(name) TIMED(name##_c)

/* clang-format off */
TIMED_WITH_LARGE(Send) TIMED_WITH_LARGE(Isend) TIMED_WITH_LARGE(Issend) TIMED_WITH_LARGE(Bsend)
TIMED_WITH_LARGE(Ssend) TIMED_WITH_LARGE(Recv) TIMED_WITH_LARGE(Irecv) TIMED_WITH_LARGE(Sendrecv)
TIMED_WITH_LARGE(Send_init) TIMED_WITH_LARGE(Recv_init) TIMED_WITH_LARGE(Pack) TIMED_WITH_LARGE(Unpack)
TIMED(Start) TIMED(Startall) TIMED(Probe) TIMED(Iprobe) TIMED(Request_free)
TIMED(Wait) TIMED(Waitall) TIMED(Waitany) TIMED(Waitsome)
TIMED(Test) TIMED(Testall) TIMED(Testany) TIMED(Testsome)
TIMED(Barrier) TIMED(Ibarrier) TIMED_WITH_LARGE(Bcast) TIMED_WITH_LARGE(Reduce)
TIMED_WITH_LARGE(Allreduce) TIMED_WITH_LARGE(Iallreduce) TIMED_WITH_LARGE(Reduce_scatter)
TIMED_WITH_LARGE(Scan) TIMED_WITH_LARGE(Exscan) TIMED_WITH_LARGE(Gather) TIMED_WITH_LARGE(Gatherv)
TIMED_WITH_LARGE(Scatter) TIMED_WITH_LARGE(Scatterv) TIMED_WITH_LARGE(Allgather)
TIMED_WITH_LARGE(Allgatherv) TIMED_WITH_LARGE(Alltoall) TIMED_WITH_LARGE(Alltoallv)
TIMED(Comm_dup) TIMED(Comm_split) TIMED(Comm_split_type) TIMED(Comm_create) TIMED(Comm_free)
    /* clang-format on */
