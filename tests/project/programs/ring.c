/* Usage: ring [FOLDER]
 * A user's program, which promises.bats builds with the release. Each rank passes a block of
 * numbers round the ring and adds up all that it sees. With a folder, the job is saved halfway,
 * while a block is under way. Rank 0 prints the total, and the file that MPI came from. */
#include <ampi.h>
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

enum {
    BLOCK = 50000,
    STEPS = 8
};

static void save(const char *folder)
{
    char value[MPI_MAX_INFO_VAL];
    MPI_Info info;

    snprintf(value, sizeof value, "to_file=%s", folder);
    MPI_Info_create(&info);
    MPI_Info_set(info, "ampi_checkpoint", value);
    AMPI_Migrate(info);
    MPI_Info_free(&info);
}

int main(int argc, char **argv)
{
    static long outgoing[BLOCK];
    static long incoming[BLOCK];
    long total = 0;
    Dl_info library;
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < BLOCK; i++)
        outgoing[i] = rank + 1;

    for (int step = 0; step < STEPS; step++) {
        MPI_Request send;

        if (rank == 0)
            printf("step %d\n", step);
        MPI_Isend(outgoing, BLOCK, MPI_LONG, (rank + 1) % size, 0, MPI_COMM_WORLD, &send);
        if (argc > 1 && step == STEPS / 2)
            save(argv[1]);
        MPI_Recv(incoming, BLOCK, MPI_LONG, (rank + size - 1) % size, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        for (int i = 0; i < BLOCK; i++) {
            total += incoming[i];
            outgoing[i] = incoming[i];
        }
    }

    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("total %ld\n", total);
    if (rank == 0 && argc == 1 && dladdr(dlsym(RTLD_DEFAULT, "MPI_Init"), &library))
        printf("library %s\n", library.dli_fname);
    return MPI_Finalize();
}
