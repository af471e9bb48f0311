/* Runs a process's ranks in turns. One runs until it waits. If only a packet can end its waiting,
 * it is parked until one comes; otherwise it polls, and gets another turn after all that are ready.
 */
#ifndef COMM_VRUN_SCHEDULER_H
#define COMM_VRUN_SCHEDULER_H

#include "comm/vrun/resident.h"

/* The caller is running. */
void scheduler_start(struct resident *caller);

/* See struct hosting. */
void scheduler_wait(struct rank *rank, enum patience patience);
void scheduler_wake(struct rank *rank);
void scheduler_charge(void);

/* The running rank gives up its turn, with no regard to MPI; or all its turns. */
void scheduler_yield(enum patience patience);
_Noreturn void scheduler_leave(void);

/* The length of the ticks in which load is measured. */
double scheduler_seconds_per_tick(void);

#endif
