/* The synchronisation of one-sided operations. */
#ifndef COMM_MPI_WINDOW_EPOCHS_H
#define COMM_MPI_WINDOW_EPOCHS_H

#include "comm/mpi/entry.h"
#include "comm/rma/epoch.h"

int epochs_fence(struct call *call, struct window *window, int assertion);
void epochs_post(struct call *call, struct window *window, struct group *origins, int assertion);
void epochs_start(struct call *call, struct window *window, struct group *targets, int assertion);
int epochs_complete(struct call *call, struct window *window);
bool call_check_posted(struct call *call, const struct window *window);

/* The target is NULL for MPI_PROC_NULL, and the functions for it then do nothing. */
bool call_find_target(struct call *call, struct window *window, int member, struct target **target);

void epochs_lock(struct call *call, struct target *target, int lock_type, int assertion);
int epochs_unlock(struct call *call, struct target *target);
void epochs_lock_all(struct call *call, struct window *window, int assertion);
int epochs_unlock_all(struct call *call, struct window *window);
int epochs_flush(struct call *call, struct target *target);
int epochs_flush_all(struct call *call, struct window *window);

#endif
