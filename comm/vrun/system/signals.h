/* A rank's signals. It has its own handlers, mask and alarm. A signal for the process goes to each
 * of its ranks, when that next runs. A fault ends the job, whatever the program's handler for it.
 */
#ifndef COMM_VRUN_SYSTEM_SIGNALS_H
#define COMM_VRUN_SYSTEM_SIGNALS_H

#include "comm/vrun/resident.h"

#include <signal.h>

/* After the links are open, since UCX has handlers of its own. `serve` gets the system calls
 * that are trapped. */
void signals_prepare_process(void (*serve)(long number, ucontext_t *context));

/* Unblocks all, once the ranks are loaded. */
void signals_admit(void);

/* These signals, with bit 0 for number 1, are the host's own, and no rank gets them. */
void signals_claim(uint64_t signals);
bool signals_has_claimed_come(void);

/* For a process without ranks, which must outlive what the job's ranks handle. */
void signals_catch_usual(void);

/* Makes the process catch what a rank that has just come handles. */
void signals_take_up(const struct signals *signals);

/* In the child of a fork. */
void signals_leave_to_kernel(const struct signals *signals);

/* Hands what has come to the ranks, and wakes them. */
void signals_spread(void);

/* For the running rank. True if a handler has run. */
bool signals_deliver(struct resident *resident);

#endif
