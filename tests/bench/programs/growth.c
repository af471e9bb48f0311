/* Usage: growth WHAT COUNT
 * Prints the nanoseconds that rank 0 takes for so many of one thing. There are two ranks, but for
 * "post", which takes any number; and for "init", whose count is the job's size. */
#include "timer.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

static int rank;

/* Without credit, none leaves the buffer before its receive. */
static void send_buffered(int count)
{
    enum {
        LENGTH = 512
    };
    static char message[LENGTH];
    int size = count * (LENGTH + MPI_BSEND_OVERHEAD);
    void *buffer = malloc(size);

    MPI_Buffer_attach(buffer, size);
    for (int i = 0; rank == 0 && i < count; i++)
        MPI_Bsend(message, LENGTH, MPI_BYTE, 1, 0, WORLD);
    MPI_Barrier(WORLD);
    for (int i = 0; rank == 1 && i < count; i++)
        MPI_Recv(message, LENGTH, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Buffer_detach(&buffer, &size);
    free(buffer);
}

static void attach(int count)
{
    long *cells = calloc(count, sizeof *cells);
    MPI_Win window;

    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
    for (int i = 0; i < count; i++)
        MPI_Win_attach(window, &cells[i], sizeof *cells);
    for (int i = 0; i < count; i++)
        MPI_Win_detach(window, &cells[i]);
    MPI_Win_free(&window);
    free(cells);
}

/* Rank 1 starts only when all of rank 0's are pending. */
static void reduce(int count)
{
    MPI_Request *requests = calloc(count, sizeof *requests);
    int *sums = calloc(count, sizeof *sums);

    if (rank == 1)
        MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < count; i++)
        MPI_Iallreduce(MPI_IN_PLACE, &sums[i], 1, MPI_INT, MPI_SUM, WORLD, &requests[i]);
    if (rank == 0)
        MPI_Send(NULL, 0, MPI_BYTE, 1, 0, WORLD);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    free(requests);
    free(sums);
}

static void allocate(int count)
{
    void **blocks = calloc(count, sizeof *blocks);

    for (int i = 0; i < count; i++)
        MPI_Alloc_mem(16384, MPI_INFO_NULL, &blocks[i]);
    for (int i = count; i-- > 0;)
        MPI_Free_mem(blocks[i]);
    free(blocks);
}

/* Rank 0 opens and closes epochs with itself, in a window of all. */
static double time_posts(void)
{
    MPI_Group own;
    MPI_Win window;

    MPI_Comm_group(MPI_COMM_SELF, &own);
    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, WORLD, &window);

    double start = timer_now();
    for (int i = 0; rank == 0 && i < 10000; i++) {
        MPI_Win_post(own, 0, window);
        MPI_Win_start(own, 0, window);
        MPI_Win_complete(window);
        MPI_Win_wait(window);
    }

    double time = timer_now() - start;
    MPI_Win_free(&window);
    return time;
}

static long read_own_kibibytes(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long kibibytes = 0;

    while (fgets(line, sizeof line, status))
        if (strncmp(line, "RssAnon:", 8) == 0 || strncmp(line, "RssShmem:", 9) == 0)
            kibibytes += strtol(strchr(line, ':') + 1, NULL, 10);
    fclose(status);
    return kibibytes;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(int count);
    } kinds[] = {
        {"bsend", send_buffered}, {"attach", attach}, {"iallreduce", reduce}, {"alloc", allocate}};
    double start = timer_now();

    MPI_Init(&argc, &argv);
    if (strcmp(argv[1], "init") == 0) {
        printf("%.0f\nKiB %ld\n", timer_now() - start, read_own_kibibytes());
        return 0; /* the other ranks are only simulated */
    }
    MPI_Comm_rank(WORLD, &rank);
    MPI_Barrier(WORLD);
    start = timer_now();
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(argv[1], kinds[i].name) == 0)
            kinds[i].run((int)strtol(argv[2], NULL, 10));

    double time = strcmp(argv[1], "post") == 0 ? time_posts() : timer_now() - start;
    if (rank == 0)
        printf("%.0f\n", time);
    return MPI_Finalize();
}
