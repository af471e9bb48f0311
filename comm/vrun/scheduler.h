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
void scheduler_pass(void);

/* The running rank gives up its turn, with no regard to MPI; or all its turns. */
void scheduler_yield(enum patience patience);
_Noreturn void scheduler_leave(void);

/* Parks the running rank, as a light function (gate.h). */
void scheduler_park_light(void);

/* A rank's load, as the time that it takes at the speed 1; and the same for one that is loaded. */
double scheduler_measure_work(const struct resident *resident);
void scheduler_presume_work(struct resident *resident, double work);

#endif
