/* The program whose traces lie here: four ranks of MPICH under SST DUMPI, printed by dumpi2ascii.
 * Each way of sending has a power of two for its bytes, so a total tells which were read. */
#include <mpi.h>

#define WORLD MPI_COMM_WORLD

static char outgoing[1 << 16];
static char incoming[1 << 16];

/* To the next member. */
static void shift(int count, MPI_Datatype type, MPI_Comm communicator)
{
    int rank;
    int size;

    if (communicator == MPI_COMM_NULL)
        return;
    PMPI_Comm_rank(communicator, &rank);
    PMPI_Comm_size(communicator, &size);
    MPI_Sendrecv(outgoing, count, type, (rank + 1) % size, 0, incoming, count, type,
                 (rank + size - 1) % size, 0, communicator, MPI_STATUS_IGNORE);
}

/* To the next rank: 1, twice 2, 8, 16, 32 and 64. */
static void in_the_world(int rank)
{
    MPI_Request requests[2];
    MPI_Datatype types[4];

    MPI_Isend(outgoing, 1, MPI_CHAR, (rank + 1) % 4, 0, WORLD, requests);
    MPI_Recv(incoming, 1, MPI_CHAR, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Send(outgoing, 99, MPI_CHAR, MPI_PROC_NULL, 0, WORLD);
    MPI_Send_init(outgoing, 1, MPI_SHORT, (rank + 1) % 4, 0, WORLD, &requests[0]);
    MPI_Recv_init(incoming, 1, MPI_SHORT, (rank + 3) % 4, 0, WORLD, &requests[1]);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
    }
    MPI_Type_vector(2, 1, 3, MPI_INT, &types[0]);
    MPI_Type_indexed(2, (int[]){1, 1}, (int[]){0, 4}, types[0], &types[1]);
    MPI_Type_create_struct(2, (int[]){2, 1}, (MPI_Aint[]){0, 64},
                           (MPI_Datatype[]){MPI_DOUBLE, types[1]}, &types[2]);
    MPI_Type_create_subarray(2, (int[]){8, 8}, (int[]){4, 4}, (int[]){0, 0}, MPI_ORDER_C, MPI_FLOAT,
                             &types[3]);
    for (int i = 0; i < 4; i++) {
        MPI_Type_commit(&types[i]);
        shift(1, types[i], WORLD);
    }
}

/* 128 to the rank before; 256 to the rank opposite; 512 within the pairs 0-1 and 2-3; 1,024 round
 * 3, 0, 2; and 2,048 between 3 and 1. */
static void in_other_communicators(int rank)
{
    MPI_Comm made[6];
    MPI_Group groups[3];

    MPI_Comm_split(WORLD, 0, -rank, &made[0]);
    shift(128, MPI_BYTE, made[0]);
    MPI_Cart_create(made[0], 2, (int[]){2, 2}, (int[]){0, 0}, 0, &made[1]);
    MPI_Cart_sub(made[1], (int[]){1, 0}, &made[2]);
    shift(256, MPI_BYTE, made[2]);
    MPI_Cart_sub(made[1], (int[]){0, 1}, &made[3]);
    shift(512, MPI_BYTE, made[3]);
    MPI_Comm_group(WORLD, &groups[0]);
    MPI_Group_incl(groups[0], 3, (int[]){3, 0, 2}, &groups[1]);
    MPI_Comm_create(WORLD, groups[1], &made[4]);
    shift(1024, MPI_BYTE, made[4]);
    MPI_Group_range_incl(groups[0], 1, (int[][3]){{3, 1, -2}}, &groups[2]);
    MPI_Comm_create(WORLD, groups[2], &made[5]);
    shift(2048, MPI_BYTE, made[5]);
}

/* Rank 0 puts 4,096 to rank 1, and gets 8,192 from rank 2. All exchange 3, and 10 times one more
 * than the receiver's number. */
static void in_other_ways(int rank)
{
    const int places[] = {0, 100, 200, 300};
    int own = 10 * (rank + 1);
    MPI_Win window;

    MPI_Win_create(incoming, sizeof incoming, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    if (rank == 0) {
        MPI_Put(outgoing, 4096, MPI_BYTE, 1, 0, 4096, MPI_BYTE, window);
        MPI_Get(outgoing + 4096, 1024, MPI_DOUBLE, 2, 0, 1024, MPI_DOUBLE, window);
    }
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_Alltoall(outgoing, 3, MPI_BYTE, incoming, 3, MPI_BYTE, WORLD);
    MPI_Alltoallv(outgoing, (int[]){10, 20, 30, 40}, places, MPI_BYTE, incoming,
                  (int[]){own, own, own, own}, places, MPI_BYTE, WORLD);
}

int main(void)
{
    int rank;

    MPI_Init(0, 0);
    MPI_Comm_rank(WORLD, &rank);
    in_the_world(rank);
    in_other_communicators(rank);
    in_other_ways(rank);
    MPI_Finalize();
}
