/* The benchmark of virtual ranks. Usage: virtual latency|memory|lopsided. Prints one number. */
#include <ampi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

static int rank;
static int size;

/* Nanoseconds of 8 bytes one way, in the fastest batch. */
static double measure_latency(void)
{
    enum {
        BATCHES = 10,
        ROUND_TRIPS = 20000
    };
    double least = 1;
    char bytes[8] = "";

    for (int batch = 0; batch < BATCHES; batch++) {
        double start = MPI_Wtime();

        for (int trip = 0; trip < ROUND_TRIPS; trip++) {
            if (rank == 0)
                MPI_Send(bytes, sizeof bytes, MPI_BYTE, 1, 0, WORLD);
            MPI_Recv(bytes, sizeof bytes, MPI_BYTE, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
            if (rank == 1)
                MPI_Send(bytes, sizeof bytes, MPI_BYTE, 0, 0, WORLD);
        }

        double time = (MPI_Wtime() - start) / ROUND_TRIPS / 2;
        least = time < least ? time : least;
    }
    return least * 1e9;
}

static double read_kibibytes(const char *path, const char *label)
{
    FILE *file = fopen(path, "r");
    double value = 0;
    char line[256];

    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0)
            value = strtod(line + strlen(label), NULL);
    if (file)
        fclose(file);
    return value;
}

/* KiB a rank, with page tables. The resident size would count libc's text once for each. */
static double measure_memory(void)
{
    double total = 0;

    MPI_Barrier(WORLD);
    if (rank == 0)
        total = read_kibibytes("/proc/self/smaps_rollup", "Pss:") +
                read_kibibytes("/proc/self/status", "VmPTE:");
    MPI_Barrier(WORLD);
    return total / size;
}

/* Milliseconds for a ring in which only the first half computes. All have a megabyte to move. */
static double measure_lopsided(void)
{
    enum {
        STEPS = 100,
        STEPS_A_BALANCING = 10,
        SWEEPS = 10,
        CELLS = 1 << 17
    };
    static double cells[CELLS];

    for (int cell = 0; cell < CELLS; cell++)
        cells[cell] = cell;
    MPI_Barrier(WORLD);

    double start = MPI_Wtime();
    for (int step = 0; step < STEPS; step++) {
        for (int sweep = 0; rank < size / 2 && sweep < SWEEPS; sweep++)
            for (int cell = 1; cell < CELLS; cell++)
                cells[cell] = (cells[cell] + cells[cell - 1]) / 2;
        MPI_Sendrecv(&cells[CELLS - 1], 1, MPI_DOUBLE, (rank + 1) % size, 0, &cells[0], 1,
                     MPI_DOUBLE, (rank + size - 1) % size, 0, WORLD, MPI_STATUS_IGNORE);
        if (step % STEPS_A_BALANCING == 1)
            AMPI_Migrate(AMPI_INFO_LB_SYNC);
    }
    MPI_Barrier(WORLD);
    return (MPI_Wtime() - start) * 1e3;
}

int main(int argc, char **argv)
{
    const char *test = argc > 1 ? argv[1] : "";

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);

    double value = strcmp(test, "latency") == 0  ? measure_latency()
                   : strcmp(test, "memory") == 0 ? measure_memory()
                                                 : measure_lopsided();
    if (rank == 0)
        printf("%.0f\n", value);
    return MPI_Finalize();
}
