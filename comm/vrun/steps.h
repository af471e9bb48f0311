/* The steps of a sync point. All but the last function are collectives of the service ranks. */
#ifndef COMM_VRUN_STEPS_H
#define COMM_VRUN_STEPS_H

#include "comm/vrun/resident.h"

/* drain.c. Afterwards no packet of a rank's is under way, and no RTS names a place in a process.
 */
void sync_point_drain(void);

/* balancing.c. Asks the balancer, and has the ranks moved. */
void sync_point_balance(void);

/* moving.c. Takes the ranks to those processes. One that cannot go stays, which is reported.
 * Returns how many have moved. */
unsigned sync_point_move(const unsigned *wanted_homes);

/* Whether it holds nothing that is known to keep it here. If it does, that is reported. */
bool sync_point_may_move(struct resident *resident);

#endif
