/* Usage: costs WHAT[,WHAT]... [BYTES]
 * Does that and nothing else, so that the counters show what it costs. */
#include "harness.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void run_collective(const char *name, char *in, char *out, int bytes)
{
    if (strcmp(name, "barrier") == 0)
        MPI_Barrier(WORLD);
    else if (strcmp(name, "bcast") == 0)
        MPI_Bcast(out, bytes, MPI_BYTE, 1, WORLD);
    else if (strcmp(name, "reduce") == 0)
        MPI_Reduce(in, out, bytes, MPI_BYTE, MPI_BOR, 1, WORLD);
    else if (strcmp(name, "allreduce") == 0)
        MPI_Allreduce(in, out, bytes, MPI_BYTE, MPI_BOR, WORLD);
    else if (strcmp(name, "reduce_scatter") == 0)
        MPI_Reduce_scatter_block(in, out, bytes, MPI_BYTE, MPI_BOR, WORLD);
    else if (strcmp(name, "scan") == 0)
        MPI_Scan(in, out, bytes, MPI_BYTE, MPI_BOR, WORLD);
    else if (strcmp(name, "gather") == 0)
        MPI_Gather(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, 1, WORLD);
    else if (strcmp(name, "scatter") == 0)
        MPI_Scatter(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, 1, WORLD);
    else if (strcmp(name, "allgather") == 0)
        MPI_Allgather(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, WORLD);
    else if (strcmp(name, "alltoall") == 0)
        MPI_Alltoall(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, WORLD);
    else
        MPI_Abort(WORLD, 2);
}

static int count_inboxes(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];
    int count = 0;

    while (fgets(line, sizeof line, maps))
        count += strstr(line, "lama-inbox") != NULL;
    fclose(maps);
    return count;
}

/* Talks to both neighbours, and prints the heap's bytes and the inboxes. */
static void run_ring(void)
{
    for (int step = 1; step >= -1; step -= 2)
        MPI_Sendrecv_replace(&(int){0}, 1, MPI_INT, (rank + size + step) % size, 0,
                             (rank + size - step) % size, 0, WORLD, MPI_STATUS_IGNORE);

    struct mallinfo2 heap = mallinfo2();
    printf("%zu %d\n", heap.uordblks + heap.hblkhd, count_inboxes());
}

/* Talks to all, and prints how many descriptors that has taken. */
static void run_all_pairs(void)
{
    int before = count_descriptors();

    for (int other = 0; other < size; other++)
        MPI_Send(NULL, 0, MPI_BYTE, other, 0, WORLD);
    for (int other = 0; other < size; other++)
        MPI_Recv(NULL, 0, MPI_BYTE, other, 0, WORLD, MPI_STATUS_IGNORE);
    printf("%d\n", count_descriptors() - before);
}

int main(int argc, char **argv)
{
    int bytes = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 8;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);

    if (strcmp(argv[1], "ring") == 0) {
        run_ring();
    } else if (strcmp(argv[1], "descriptors") == 0) {
        run_all_pairs();
    } else if (strcmp(argv[1], "nothing") != 0) {
        char *buffers = calloc(2 * (size_t)size, (size_t)bytes);

        for (char *names = argv[1]; names;)
            run_collective(strsep(&names, ","), buffers, buffers + (size_t)size * bytes, bytes);
        free(buffers);
    }
    return MPI_Finalize();
}
