/* Two groups learn who is in the other. Both functions are collectives of both groups. */
#ifndef COMM_MPI_INTRODUCTION_H
#define COMM_MPI_INTRODUCTION_H

#include "comm/mpi/bridge.h"

/* Returns the remote group, with one reference. */
struct group *introduction_swap_groups(struct rank *rank, const struct bridge *bridge);

/* For groups that have more than one job between them. It starts UCX, and each member learns how to
 * reach the remote ones. Nobody may send to one of those before another swap over the bridge. */
void introduction_swap_cards(struct rank *rank, const struct bridge *bridge,
                             const struct group *remote);

#endif
