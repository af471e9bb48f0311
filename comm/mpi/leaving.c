#include "comm/mpi/leaving.h"

#include "comm/coll/collectives.h"
#include "comm/core/lifecycle.h"

#include <stdatomic.h>
#include <stdlib.h>

/* How long it may take to learn that all are leaving, once one has left. */
#define LEAVING_GRACE_NANOSECONDS 10000000000LL

struct launcher_fence {
    struct boot *boot;
    bool succeeded;
    atomic_bool is_over;
};

static void *wait_for_all(void *argument)
{
    struct launcher_fence *fence = argument;

    fence->succeeded = fence->boot->fence(fence->boot);
    atomic_store(&fence->is_over, true);
    return NULL;
}

static void serve_while_leaving(struct process *process, enum patience patience)
{
    progress_wait(process->current_rank, patience);
    if (process->loss_time && process_now() - process->loss_time > LEAVING_GRACE_NANOSECONDS)
        process_abort(process, 1, "%s %u is lost before MPI_Finalize", process_noun(process),
                      process->lost_process);
}

/* A barrier over UCX could not tell us when the links may close: its last messages would still be
 * on them. The launcher's can. It blocks, so it gets a thread, while this one helps those messages
 * along. */
static void leave_through_launcher(struct process *process)
{
    struct launcher_fence fence = {.boot = process->boot};
    pthread_t thread;

    process->stage = PROCESS_CLOSING;
    if (pthread_create(&thread, NULL, wait_for_all, &fence) != 0)
        process_abort(process, 1, "cannot start a thread in MPI_Finalize");
    while (!atomic_load(&fence.is_over))
        serve_while_leaving(process, WAIT_BRIEFLY);
    pthread_join(thread, NULL);
    if (!fence.succeeded)
        process_abort(process, 1, "%s fails in MPI_Finalize", process->boot->name);
}

/* Until all have come, some may still need us, as for a buffered send. On one node that is all:
 * what is in an inbox outlasts its sender. */
void rank_leave(struct rank *rank)
{
    struct schedule *schedule = schedule_create(rank, rank->world);

    barrier_among(schedule, rank->world->group);

    const struct request *barrier = schedule_close(schedule);
    while (barrier->stage != STAGE_COMPLETE)
        serve_while_leaving(rank->process, WAIT_FOR_LINKS);
}

void process_finish(struct process *process)
{
    process->stage = PROCESS_LEAVING;
    rank_leave(process->current_rank);
    if (process->links[LINK_UCX] && process->host.process_count > 1)
        leave_through_launcher(process);
    process_close(process);
}
