/* How two groups talk before they have a communicator: through their leaders, who share either
 * another communicator or a channel. */
#ifndef COMM_MPI_BRIDGE_H
#define COMM_MPI_BRIDGE_H

#include "comm/mpi/objects.h"

/* Only the leader knows more than the first two. */
struct bridge {
    struct communicator *local;
    int leader;
    struct communicator *communicator; /* NULL where there is a channel */
    int remote_leader;
    int tag;
    int channel;
};

/* A collective of both groups. The leaders swap, and each tells its group what it got. */
void bridge_swap(struct rank *rank, const struct bridge *bridge, struct data own,
                 struct data remote);

/* The same for a number. */
uint64_t bridge_swap_number(struct rank *rank, const struct bridge *bridge, uint64_t own);

#endif
