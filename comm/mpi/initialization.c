#include "comm/mpi/initialization.h"

#include "comm/core/lifecycle.h"
#include "comm/mpi/gpu.h"
#include "comm/mpi/leaving.h"
#include "comm/mpi/tool_performance.h"
#include "comm/rma/access.h"

#include <errno.h>
#include <stdlib.h>

struct rank *environment_create_rank(struct process *process, int world_rank, int first, int size)
{
    struct rank *rank = rank_create(process, world_rank, first, size);

    access_register_handlers(process);
    communicators_set_up(rank);
    types_create_predefined(rank);
    attributes_set_up(rank);
    infos_set_up(rank);
    performance_attach(rank);
    return rank;
}

/* A host has made its ranks long before, since packets may come for them at any time. */
static struct rank *start(struct process *process)
{
    if (process->hosting) {
        process->hosting->running->stage = PROCESS_RUNNING;
        return process->hosting->running;
    }
    process_start(process);
    gpu_watch_faults(process);
    return environment_create_rank(process, (int)process->host.process, 0,
                                   (int)process->host.process_count);
}

int environment_grant_threads(struct process *process, int required)
{
    int most = process->hosting ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE;
    int level = required < MPI_THREAD_SINGLE ? MPI_THREAD_SINGLE
                : required > most            ? most
                                             : required;

    if (level == MPI_THREAD_MULTIPLE && !threads_admit(&process->threads))
        process_abort(process, 1, "MPI_THREAD_MULTIPLE needs one more descriptor: %s",
                      strerror(errno));
    return level;
}

void environment_start(struct call *call, int required, int *provided)
{
    struct process *process = &this_process;

    if (call_find_stage() == PROCESS_FINISHED)
        call_refuse_stage(call->function);
    if (!call_check(call, call_find_stage() == PROCESS_NEW, MPI_ERR_OTHER,
                    "MPI has been started already"))
        return;

    struct rank *rank = process->current_rank = start(process);
    rank->thread_level = environment_grant_threads(process, required);
    if (provided)
        *provided = rank->thread_level;

    struct error error;
    if (!recording_start(&rank->recording, &error))
        process_abort(process, 1, "%s", error.text);
}

/* The job's results still count if its recording is lost. */
static void finish_recording(struct rank *rank)
{
    struct recorded_row *rows =
        process_allocate(rank->process, 2 * (size_t)rank->world_size * sizeof *rows);
    struct error error;
    int count = 0;

    for (int is_collective = 0; is_collective < 2; is_collective++) {
        for (int other = 0; other < rank->world_size; other++) {
            const struct counter *sent =
                rank->peers[other] ? &rank->peers[other]->sent[is_collective] : NULL;

            if (sent && sent->pieces > 0)
                rows[count++] =
                    (struct recorded_row){other, is_collective, sent->bytes, sent->pieces};
        }
    }
    if (!recording_finish(&rank->recording, rows, count, &error))
        fprintf(stderr, "lama-mpi: %s\n", error.text);
    free(rows);
}

/* With all that the program has not freed. */
void environment_destroy_rank(struct rank *rank)
{
    performance_detach(rank);
    windows_clear(rank);
    communicators_clear(rank);
    groups_clear(rank);
    types_clear(rank);
    infos_clear(rank);
    table_clear(&rank->operations, free);
    table_clear(&rank->keys, free);
    table_clear(&rank->error_handlers, free);
    table_clear(&rank->error_codes, free);
    schedule_free_spares(rank);
    rank_destroy(rank);
}

int environment_finish(struct call *call)
{
    struct rank *rank = call->rank;
    struct process *process = rank->process;

    /* The callbacks of these may still use MPI. */
    attributes_delete_all(call, &rank->self->attributes, MPI_COMM_SELF);
    attributes_delete_all(call, &rank->world->attributes, MPI_COMM_WORLD);
    if (process->settings.counters)
        rank_print_counters(rank, stderr);
    if (rank->recording.is_on)
        finish_recording(rank);
    if (process->hosting) {
        rank_leave(rank);
        rank->stage = PROCESS_FINISHED;
    } else {
        gpu_stop_watching(process);
        process_finish(process);
        environment_destroy_rank(rank);
    }
    process->current_rank = NULL;
    return call->result;
}
