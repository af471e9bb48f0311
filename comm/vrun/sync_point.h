/* A sync point is one collective call of AMPI_Migrate, like Charm++'s AtSync. Each rank waits in
 * it until the service ranks have seen that all are there, have drained the traffic, and have done
 * what the hints ask. */
#ifndef COMM_VRUN_SYNC_POINT_H
#define COMM_VRUN_SYNC_POINT_H

#include "comm/core/hosting.h"

/* The running rank's part. See struct hosting. */
bool sync_point_enter(const struct migrate_hints *hints);

/* The service rank's whole life. It lets the ranks run, and returns when all of the job's have
 * ended. */
void sync_point_serve_all(void);

/* The rest are the steps of a sync point, and collectives of the service ranks.
 *
 * drain.c. Afterwards no packet of a rank's is under way, and no RTS names a place in a process.
 */
void sync_point_drain(void);

/* balancing.c. Asks the balancer, and has the ranks moved. */
void sync_point_balance(void);

/* moving.c. Takes the ranks to those processes. One that cannot go stays, which is reported.
 * Returns how many have moved. */
unsigned sync_point_move(const unsigned *wanted_homes);

#endif
