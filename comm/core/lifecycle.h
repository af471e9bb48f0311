/* The beginning and the end of a process and of a rank, which touch all parts of the core. */
#ifndef COMM_CORE_LIFECYCLE_H
#define COMM_CORE_LIFECYCLE_H

#include "comm/core/rank.h"

/* Joins the job, and opens the links that it needs. Ends the process on failure. */
void process_start(struct process *process);

/* Leaves the launcher, and announces the links anew through the other, which all processes must. */
void process_change_boot(struct process *process, struct boot *boot);

/* The UCX link, which is opened now if the job has not needed it. Ends the job on failure. */
struct link *process_need_ucx(struct process *process);

/* For when no peer will send any more. The process can start again, so a launcher that would not
 * take it back stays connected until the second. */
void process_close(struct process *process);
void process_leave_launcher(struct process *process);

/* Its world is the `size` ranks from `first` on. The entry points set up and clear the tables of
 * MPI's objects. Ends the job without memory. */
struct rank *rank_create(struct process *process, int world_rank, int first, int size);
void rank_destroy(struct rank *rank);

#endif
