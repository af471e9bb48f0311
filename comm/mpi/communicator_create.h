/* The constructors of communicators. The first member founds the new context, and tells the others.
 * Communicators without a common member may share one. */
#ifndef COMM_MPI_COMMUNICATOR_CREATE_H
#define COMM_MPI_COMMUNICATOR_CREATE_H

#include "comm/mpi/objects.h"

/* It waits unless it is given a place for a request. */
void communicator_duplicate(struct call *call, const struct info *hints, MPI_Comm *handle,
                            MPI_Request *request);

bool call_check_subgroup(struct call *call, const struct group *group);

/* In an intracommunicator, members may name different groups that do not overlap. */
struct communicator *communicator_split_by_group(struct call *call, const struct group *group);

/* A collective of the group's members alone. NULL for any other. */
struct communicator *communicator_found_aside(struct call *call, struct group *group, int tag);

struct communicator *communicator_merge(struct call *call, bool is_high);

#endif
