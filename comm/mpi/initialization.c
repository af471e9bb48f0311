#include "comm/mpi/initialization.h"

#include "comm/core/arrival.h"
#include "comm/core/lifecycle.h"
#include "comm/core/outbox.h"
#include "comm/core/progress_thread.h"
#include "comm/core/session.h"
#include "comm/mpi/gpu.h"
#include "comm/mpi/info_environment.h"
#include "comm/mpi/leaving.h"
#include "comm/mpi/parting.h"
#include "comm/mpi/spawn.h"
#include "comm/mpi/tool_performance.h"
#include "comm/rma/access.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct rank *environment_create_rank(struct process *process, int world_rank, int first, int size)
{
    struct rank *rank = rank_create(process, world_rank, first, size);

    access_register_handlers(process);
    parting_register_handlers(process);
    communicators_set_up(rank);
    files_set_up(rank);
    types_create_predefined(rank);
    attributes_set_up(rank);
    idle_give_objects(rank);
    infos_set_up(rank);
    performance_attach(rank);
    return rank;
}

static void drop_session(void *session)
{
    communicator_release(((struct session *)session)->communicator);
    free(session);
}

/* With all that the program has not freed. */
void environment_destroy_rank(struct rank *rank)
{
    performance_detach(rank);
    files_clear(rank);
    windows_clear(rank);
    communicators_clear(rank);
    groups_clear(rank);
    types_clear(rank);
    infos_clear(rank);
    table_clear(&rank->sessions, drop_session);
    table_clear(&rank->operations, free);
    table_clear(&rank->keys, free);
    table_clear(&rank->error_handlers, free);
    table_clear(&rank->error_codes, free);
    code_forget_causes(rank);
    schedule_free_spares(rank);
    rank_destroy(rank);
}

static void start_recording(struct rank *rank)
{
    struct error error;

    if (!recording_start(&rank->recording,
                         rank->process->hosting ? (int)rank->process->host.process : -1, &error))
        process_abort(rank->process, 1, "%s", error.text);
}

static void add_rows(struct recording *recording, const struct peer *peer)
{
    int own = peer->rank->world_rank;
    int other = peer->world_rank;

    recording_add_row(recording, ROW_PROGRAM, own, other,
                      (struct counter){peer->sent[0].pieces + peer->accessed[0].pieces,
                                       peer->sent[0].bytes + peer->accessed[0].bytes});
    recording_add_row(recording, ROW_PROGRAM, other, own, peer->accessed[1]);
    recording_add_row(recording, ROW_COLLECTIVE, own, other == own ? RECORDED_TO_ALL : other,
                      peer->sent[1]);
    recording_add_row(recording, ROW_EXCHANGE, own, other, peer->exchanged);
}

/* The job's results still count if its recording is lost. */
static void finish_recording(struct rank *rank)
{
    struct error error;

    for (int other = 0; other < rank->world_size; other++)
        if (rank->peers[other])
            add_rows(&rank->recording, rank->peers[other]);
    if (!recording_finish(&rank->recording, &error))
        fprintf(stderr, "lama-mpi: %s\n", error.text);
}

static void report(struct rank *rank)
{
    if (rank->process->settings.counters)
        rank_print_counters(rank, stderr);
    if (rank->recording.is_on)
        finish_recording(rank);
}

/* Only the first start of a job that was not spawned is recorded, as there is one file. */
static void start_process(struct process *process)
{
    process_start(process);
    process->own_inbox = (struct shm_link *)process->links[LINK_SHM];
    process->serve_inbox = arrival_serve;
    gpu_watch_faults(process);
    process->current_rank = environment_create_rank(process, (int)process->host.process, 0,
                                                    (int)process->host.process_count);
    if (process->settings.progress_thread) {
        environment_admit_threads(process);
        progress_thread_start(process);
    }
    if (process->starts > 1)
        return;
    spawn_find_parent(process->current_rank);
    if (!process->boot->is_spawned)
        start_recording(process->current_rank);
}

/* False if the links stay open. */
static bool finish_process(struct process *process, bool stays)
{
    struct rank *rank = process->current_rank;

    if (!process_finish(process, stays))
        return false;
    gpu_stop_watching(process);

    bool has_locked = call_lock(); /* against a tool's thread */
    idle_take_objects(rank);
    process->current_rank = NULL;
    environment_destroy_rank(rank);
    if (has_locked)
        call_unlock();
    return true;
}

/* A process that exits while MPI is active is lost to the others. So is one that fails between
 * sessions, as they may be waiting for it. A forked child is not us. */
static void finish_at_exit(int status, void *argument)
{
    struct process *process = argument;
    bool is_ours = process->awaited_exit == getpid();

    process->awaited_exit = 0;
    if (!is_ours || process->current_rank || (status != 0 && process->world_stage == PROCESS_NEW))
        return;
    call_lock();
    if (process->stage == PROCESS_RUNNING) {
        fflush(NULL);
        process->current_rank = process->idle_rank;
        if (process->world_stage == PROCESS_NEW)
            report(process->current_rank);
        if (!finish_process(process, false))
            process_abort(process, 1, "this rank ends without MPI_Init, which others have called");
    }
    process_leave_launcher(process);
    call_unlock();
}

static void await_exit(struct process *process)
{
    if (process->boot && !process->awaited_exit && on_exit(finish_at_exit, process) == 0)
        process->awaited_exit = getpid();
}

void environment_admit_threads(struct process *process)
{
    if (!process->hosting && !threads_admit(&process->threads))
        process_abort(process, 1, "MPI_THREAD_MULTIPLE needs one more descriptor: %s",
                      strerror(errno));
}

/* A virtual rank has no threads. */
static int grant_threads(struct process *process, int required)
{
    int most = process->hosting ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE;
    int level = required < MPI_THREAD_SINGLE ? MPI_THREAD_SINGLE
                : required > most            ? most
                                             : required;

    if (level == MPI_THREAD_MULTIPLE)
        environment_admit_threads(process);
    return level;
}

/* A host has made its ranks long before, since packets may come for them at any time. */
struct rank *environment_enter(struct call *call, int *thread_level)
{
    struct process *process = &this_process;

    if (process->hosting)
        process->hosting->running->stage = PROCESS_RUNNING;
    else if (process->stage == PROCESS_NEW || process->stage == PROCESS_FINISHED)
        start_process(process);
    call->rank = process->current_rank = process_find_rank(process);
    process->idle_rank = NULL;
    *thread_level = grant_threads(process, *thread_level);
    if (*call_world_stage() != PROCESS_RUNNING && call->rank->thread_level < *thread_level)
        call->rank->thread_level = *thread_level;
    return call->rank;
}

static bool is_needed(const struct rank *rank)
{
    return *call_world_stage() == PROCESS_RUNNING ||
           rank->sessions.free_count < rank->sessions.size;
}

void environment_leave(struct rank *rank)
{
    struct process *process = rank->process;

    while (!is_needed(rank) && progress_has_hook(rank, outbox_flush))
        progress_wait(rank, WAIT_FOR_LINKS);
    if (is_needed(rank))
        return;
    process->current_rank = NULL;
    if (process->hosting) {
        rank->stage = PROCESS_FINISHED;
    } else {
        process->idle_rank = rank;
        await_exit(process);
    }
}

void environment_start(struct call *call, int required, int *provided)
{
    if (*call_world_stage() == PROCESS_FINISHED)
        call_refuse_stage(call->function);
    if (!call_check(call, *call_world_stage() == PROCESS_NEW, MPI_ERR_OTHER,
                    "MPI has been started already"))
        return;

    struct rank *rank = environment_enter(call, &required);
    *call_world_stage() = PROCESS_RUNNING;
    rank->process->main_thread = pthread_self();
    rank->thread_level = required;
    if (provided)
        *provided = required;
    info_set(rank, rank->environment, "thread_level", thread_level_name(required));
    if (rank->process->hosting)
        start_recording(rank);
}

int environment_finish(struct call *call)
{
    struct rank *rank = call->rank;
    struct process *process = rank->process;

    if (!call_check(call, *call_world_stage() == PROCESS_RUNNING, MPI_ERR_OTHER,
                    "it has no MPI_Init to end"))
        return call->result;
    /* The callbacks of these may still use MPI. */
    attributes_delete_all(call, &rank->self->attributes, MPI_COMM_SELF);
    attributes_delete_all(call, &rank->world->attributes, MPI_COMM_WORLD);
    report(rank);
    if (process->hosting)
        rank_leave(rank, false);

    bool has_closed = !process->hosting && finish_process(process, rank->has_used_sessions);
    *call_world_stage() = PROCESS_FINISHED;
    if (has_closed)
        await_exit(process);
    else
        environment_leave(rank);
    return call->result;
}
