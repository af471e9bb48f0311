/* Asks for MPI_THREAD_MULTIPLE, prints what it gets, and uses MPI from a second thread. */
#include "harness.h"

#include <pthread.h>
#include <stdio.h>

static void *pass_round(void *argument)
{
    int is_main;

    MPI_Is_thread_main(&is_main);
    CHECK(!is_main);
    MPI_Sendrecv_replace(argument, 1, MPI_INT, (rank + 1) % size, 0, MPI_ANY_SOURCE, 0, WORLD,
                         MPI_STATUS_IGNORE);
    return NULL;
}

int main(void)
{
    pthread_t thread;
    int provided;
    int queried;
    int flag;

    MPI_Initialized(&flag);
    CHECK(!flag);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Query_thread(&queried);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);

    int value = rank;
    pthread_create(&thread, NULL, pass_round, &value);
    pthread_join(thread, NULL);
    MPI_Finalize();
    MPI_Finalized(&flag);
    printf("rank %d has %d, at level %d and %d, finalized %d\n", rank, value, provided, queried,
           flag);
    return 0;
}
