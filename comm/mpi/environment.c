/* Starting and ending, and what a rank may ask about its surroundings. */
#include "comm/mpi/objects.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static enum process_stage find_stage(void)
{
    return this_process.hosting ? this_process.hosting->running->stage : this_process.stage;
}

void call_refuse_stage(const char *function)
{
    process_abort(&this_process, 1, "%s is called %s", function + 1,
                  find_stage() == PROCESS_NEW ? "before MPI_Init" : "after MPI_Finalize");
}

struct rank *environment_create_rank(struct process *process, int world_rank, int first, int size)
{
    struct rank *rank = rank_create(process, world_rank, first, size);

    communicators_set_up(rank);
    types_create_predefined(rank);
    attributes_set_up(rank);
    infos_set_up(rank);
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
    return environment_create_rank(process, (int)process->host.process, 0,
                                   (int)process->host.process_count);
}

int PMPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    struct process *process = &this_process;

    (void)argc;
    (void)argv;
    if (find_stage() != PROCESS_NEW)
        return call_raise(CALL_BEGIN(), MPI_ERR_OTHER, "MPI has been started already");

    struct rank *rank = process->current_rank = start(process);
    rank->thread_level = required < MPI_THREAD_SINGLE       ? MPI_THREAD_SINGLE
                         : required > MPI_THREAD_SERIALIZED ? MPI_THREAD_SERIALIZED
                                                            : required;
    if (provided)
        *provided = rank->thread_level;

    struct error error;
    if (!recording_start(&rank->recording, &error))
        process_abort(process, 1, "%s", error.text);
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Init_thread);

int PMPI_Init(int *argc, char ***argv)
{
    return PMPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, NULL);
}
PUBLIC_NAME(MPI_Init);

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
    windows_clear(rank);
    communicators_clear(rank);
    groups_clear(rank);
    types_clear(rank);
    infos_clear(rank);
    table_clear(&rank->operations, free);
    table_clear(&rank->keys, free);
    table_clear(&rank->error_handlers, free);
    table_clear(&rank->error_codes, free);
    rank_destroy(rank);
}

int PMPI_Finalize(void)
{
    struct call call = CALL_BEGIN();
    struct rank *rank = call.rank;
    struct process *process = rank->process;

    /* The callbacks of these may still use MPI. */
    attributes_delete_all(&call, &rank->self->attributes, MPI_COMM_SELF);
    attributes_delete_all(&call, &rank->world->attributes, MPI_COMM_WORLD);
    if (process->settings.counters)
        rank_print_counters(rank, stderr);
    if (rank->recording.is_on)
        finish_recording(rank);
    if (process->hosting) {
        rank_leave(rank);
        rank->stage = PROCESS_FINISHED;
    } else {
        process_finish(process);
        environment_destroy_rank(rank);
    }
    process->current_rank = NULL;
    return call.result;
}
PUBLIC_NAME(MPI_Finalize);

int PMPI_Initialized(int *flag)
{
    if (!flag)
        return call_refuse_argument(__func__, "a pointer is null");
    *flag = find_stage() != PROCESS_NEW;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Initialized);

int PMPI_Finalized(int *flag)
{
    if (!flag)
        return call_refuse_argument(__func__, "a pointer is null");
    *flag = find_stage() == PROCESS_FINISHED;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Finalized);

int PMPI_Abort(MPI_Comm comm, int errorcode)
{
    (void)comm;
    process_abort(&this_process, errorcode, "MPI_Abort is called with the code %d", errorcode);
}
PUBLIC_NAME(MPI_Abort);

int PMPI_Query_thread(int *provided)
{
    struct call call = CALL_BEGIN();

    if (call_check_pointer(&call, provided))
        *provided = call.rank->thread_level;
    return call.result;
}
PUBLIC_NAME(MPI_Query_thread);

int PMPI_Is_thread_main(int *flag)
{
    struct call call = CALL_BEGIN();

    if (call_check_pointer(&call, flag))
        *flag = pthread_equal(pthread_self(), call.rank->process->main_thread) != 0;
    return call.result;
}
PUBLIC_NAME(MPI_Is_thread_main);

int PMPI_Get_version(int *version, int *subversion)
{
    if (!version || !subversion)
        return call_refuse_argument(__func__, "a pointer is null");
    *version = MPI_VERSION;
    *subversion = MPI_SUBVERSION;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Get_version);

int PMPI_Get_library_version(char *version, int *resultlen)
{
    if (!version || !resultlen)
        return call_refuse_argument(__func__, "a pointer is null");
    *resultlen = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "LAMA MPI " PACKAGE_VERSION);
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Get_library_version);

int PMPI_Get_processor_name(char *name, int *resultlen)
{
    if (!name || !resultlen)
        return call_refuse_argument(__func__, "a pointer is null");
    if (gethostname(name, MPI_MAX_PROCESSOR_NAME) != 0)
        name[0] = '\0';
    *resultlen = (int)strlen(name);
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Get_processor_name);

double PMPI_Wtime(void)
{
    const struct hosting *hosting = this_process.hosting;

    return (double)(process_now() + (hosting ? hosting->running->clock_offset : 0)) / 1e9;
}
PUBLIC_NAME(MPI_Wtime);

double PMPI_Wtick(void)
{
    struct timespec resolution;

    clock_getres(CLOCK_MONOTONIC, &resolution);
    return (double)resolution.tv_sec + (double)resolution.tv_nsec / 1e9;
}
PUBLIC_NAME(MPI_Wtick);

/* The standard has this do nothing; it is there for profiling tools to replace. */
int PMPI_Pcontrol(int level, ...)
{
    (void)level;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Pcontrol);

int PMPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *baseptr)
{
    struct call call = CALL_BEGIN();

    if (!call_check(&call, size >= 0, MPI_ERR_SIZE, "it is negative") ||
        !call_check_info(&call, info) || !call_check_pointer(&call, baseptr))
        return call.result;

    struct process *process = call.rank->process;
    void *address = process->hosting ? process->hosting->allocate((size_t)size)
                                     : memory_allocate(process, (size_t)size);
    if (call_check(&call, address != NULL, MPI_ERR_NO_MEM, "the size is too large"))
        memcpy(baseptr, &address, sizeof address);
    return call.result;
}
PUBLIC_NAME(MPI_Alloc_mem);

int PMPI_Free_mem(void *base)
{
    struct call call = CALL_BEGIN();
    struct process *process = call.rank->process;

    call_check(&call,
               !base || (process->hosting ? process->hosting->deallocate(base)
                                          : memory_free(process, base)),
               MPI_ERR_BASE, "it is not from MPI_Alloc_mem");
    return call.result;
}
PUBLIC_NAME(MPI_Free_mem);
