/* Which process keeps the second copy of another's records. */
#ifndef COMM_VRUN_RECOVERY_BUDDIES_H
#define COMM_VRUN_RECOVERY_BUDDIES_H

#include <stdbool.h>

/* Sets each process's buddy from their nodes, which are any numbers. A buddy is on another node if
 * there is one, and each is a buddy once unless a node has most of the processes. A single process
 * is its own. False without memory. */
bool buddies_choose(const unsigned *nodes, unsigned count, unsigned *buddies);

#endif
