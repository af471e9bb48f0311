/* Starting more processes through the launcher. The root opens a port for them, and they connect to
 * it as soon as they start MPI. */
#ifndef COMM_MPI_SPAWN_H
#define COMM_MPI_SPAWN_H

#include "comm/mpi/objects.h"

/* As the program has given it. It matters only at the root. */
struct spawn_order {
    int count;
    const char *const *commands;
    char **const *arguments; /* this, or any of them, may be NULL */
    const int *process_counts;
    const MPI_Info *infos;
};

/* A collective over the call's communicator. `codes` may be NULL. After a failure, only the root
 * has them. */
MPI_Comm spawn_children(struct call *call, const struct spawn_order *order, int root, int *codes);

/* A collective over the world. It does nothing in a job that was not spawned. */
void spawn_find_parent(struct rank *rank);

#endif
