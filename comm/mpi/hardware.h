/* The parts of its node that a rank is bound within, by hwloc's names, and the communicators of
 * those who share one. */
#ifndef COMM_MPI_HARDWARE_H
#define COMM_MPI_HARDWARE_H

#include "comm/mpi/objects.h"

/* "hwloc://TYPE" is true for each type of which a single object holds all the rank's CPUs. */
struct info *hardware_describe(struct call *call);

/* A collective. The info may be NULL, and so is the result for a rank that is left out. */
struct communicator *hardware_split(struct call *call, int split_type, int key, struct info *info);

#endif
