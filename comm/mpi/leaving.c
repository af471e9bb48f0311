#include "comm/mpi/leaving.h"

#include "comm/coll/board.h"
#include "comm/coll/collectives.h"
#include "comm/core/lifecycle.h"
#include "comm/mpi/names.h"
#include "comm/mpi/parting.h"
#include "comm/mpi/port.h"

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
bool rank_leave(struct rank *rank, bool stays)
{
    struct schedule *schedule = schedule_create(rank, rank->world);
    struct data flag = data_describe(&stays, 1, handle_type(rank, MPI_C_BOOL));

    schedule->operation =
        (struct operation){.kind = handle_operation_kind(MPI_LOR), .commutes = true};
    allreduce_among(schedule, rank->world->group, flag, flag);

    struct request *barrier = schedule_close(schedule);
    while (barrier->stage != STAGE_COMPLETE)
        serve_while_leaving(rank->process, WAIT_FOR_LINKS);
    request_destroy(barrier);
    return stays;
}

bool process_finish(struct process *process, bool stays)
{
    struct rank *rank = process->current_rank;

    process->stage = PROCESS_LEAVING;
    if (rank_leave(rank, stays)) {
        process->stage = PROCESS_RUNNING;
        if (process->loss_time)
            process_lose_peer(&process->host, process->lost_process, "its process has ended");
        return false;
    }
    names_clear(rank);
    ports_clear(rank);
    parting_leave_all(rank);
    if (process_began_ucx(process) && process->host.process_count > 1)
        leave_through_launcher(process);
    boards_close(process);
    process_close(process);
    return true;
}
