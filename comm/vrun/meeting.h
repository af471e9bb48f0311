/* AMPI_Migrate. Each rank waits in it, until the stewards have seen that all are there, drained the
 * traffic, and done what is asked. */
#ifndef COMM_VRUN_MEETING_H
#define COMM_VRUN_MEETING_H

#include "comm/core/hosting.h"

/* The running rank's part. See struct hosting. */
bool meeting_attend(const struct wish *wish);

/* The steward's whole life. It lets the ranks run, and returns when all of the job's have ended. */
void meeting_hold_all(void);

/* The rest are the steps of a meeting, and collectives of the stewards.
 *
 * drain.c. Afterwards no packet of a rank's is under way, and no offer names a place in a process.
 */
void meeting_drain(void);

/* balancing.c. Asks the balancer, and has the ranks moved. */
void meeting_balance(void);

/* moving.c. Takes the ranks to those processes. One that cannot go stays, which is reported.
 * Returns how many have moved. */
unsigned meeting_move(const unsigned *wanted_homes);

#endif
