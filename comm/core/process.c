#include "comm/core/process.h"

#include "comm/core/memory.h"
#include "comm/core/progress.h"
#include "comm/core/wire.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* How long the launcher may take to tell us that all are leaving, once one has left. */
#define LEAVING_GRACE_NANOSECONDS 10000000000LL

/* srun drops output that is still on its way when a step is killed. */
#define MESSAGE_MICROSECONDS 200000

struct process this_process;

long long process_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

void process_abort(struct process *process, int status, const char *format, ...)
{
    char message[sizeof(struct error)];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fflush(NULL);
    if (process->boot)
        fprintf(stderr, "lama-mpi: rank %u: %s\n", process->boot->process, message);
    else
        fprintf(stderr, "lama-mpi: %s\n", message);

    status = status & 0xff ? status & 0xff : EXIT_FAILURE;
    /* The launcher's connection is in use while we are leaving. */
    if (process->boot && process->boot->abort && process->stage != PROCESS_LEAVING) {
        usleep(MESSAGE_MICROSECONDS);
        process->boot->abort(process->boot, status, "ended by the MPI library");
    }
    _exit(status);
}

void *process_allocate(struct process *process, size_t size)
{
    void *memory = malloc(size);

    if (!memory)
        process_abort(process, 1, "out of memory for %zu bytes", size);
    return memory;
}

static void lose_peer(struct link_host *host, unsigned other, const char *cause)
{
    struct process *process = OWNER_OF(host, struct process, host);

    if (process->stage == PROCESS_RUNNING)
        process_abort(process, 1, "rank %u is lost: %s", other, cause);
    if (!process->loss_time) {
        process->loss_time = process_now();
        process->lost_process = other;
    }
}

static struct endpoint *connect_to(struct process *process, unsigned other, struct error *error)
{
    struct link *link = process->links[LINK_SHM];
    struct boot *boot = process->boot;
    size_t length = 0;

    if (other == boot->process) {
        link = process->links[LINK_SELF];
        if (link)
            return link->connect(link, other, NULL, 0, error);
        link = process->links[LINK_UCX];
        return link->connect(link, other, link->card, link->card_length, error);
    }

    void *card = link ? boot->fetch(boot, BOOT_NODE, other, &length) : NULL;
    if (!card && (link = process->links[LINK_UCX]))
        card = boot->fetch(boot, BOOT_JOB, other, &length);
    if (!card) {
        error_unmet(error, "%s does not have its address", boot->name);
        return NULL;
    }

    struct endpoint *endpoint = link->connect(link, other, card, length, error);
    free(card);
    return endpoint;
}

struct endpoint *process_endpoint(struct process *process, unsigned other)
{
    struct error error;

    if (!process->endpoints[other] &&
        !(process->endpoints[other] = connect_to(process, other, &error)))
        lose_peer(&process->host, other, error.text);
    return process->endpoints[other];
}

/* Tells the others how to reach a link, and waits until they have all done so. */
static bool announce(struct process *process, struct link *link, enum boot_scope scope,
                     struct error *error)
{
    struct boot *boot = process->boot;

    if (!link)
        return false;
    process->links[link->kind] = link;
    return boot->process_count == 1 ||
           (boot->publish(boot, scope, link->card, link->card_length) && boot->fence(boot)) ||
           error_unmet(error, "%s fails to pass on the ranks' addresses", boot->name);
}

static bool are_all_on_this_node(struct boot *boot)
{
    for (unsigned other = boot->process_count; other-- > 0;) {
        size_t length;
        void *card = boot->fetch(boot, BOOT_NODE, other, &length);

        if (!card)
            return false;
        free(card);
    }
    return true;
}

/* Starting UCX takes longer than all the rest, so a job on one node does without. */
static bool open_links(struct process *process, struct error *error)
{
    const struct settings *settings = &process->settings;
    struct ucx_settings ucx = {settings->registration_cache, (unsigned)settings->peer_timeout};
    struct link_host *host = &process->host;

    if (settings->link == CHOOSE_LINK_AUTO) {
        if (!(process->links[LINK_SELF] = self_link_open(host, error)))
            return false;
        if (host->process_count == 1)
            return true;
        if (!announce(process, shm_link_open(host, settings->cross_memory, error), BOOT_NODE,
                      error))
            return false;
        if (are_all_on_this_node(process->boot))
            return true;
    }
    return announce(process, ucx_link_open(host, &ucx, error), BOOT_JOB, error);
}

void process_start(struct process *process)
{
    struct error error;

    if (!(process->boot = boot_open(&error)) || !settings_read(&process->settings, environ, &error))
        process_abort(process, 1, "%s", error.text);
    if (process->settings.print_settings && process->boot->process == 0)
        settings_print(stderr, environ);

    process->host = (struct link_host){
        .process = process->boot->process,
        .process_count = process->boot->process_count,
        .deliver = wire_deliver,
        .lose = lose_peer,
    };
    list_init(&process->pinned);
    list_init(&process->leases);
    process->endpoints = calloc(process->host.process_count, sizeof(struct endpoint *));
    if (process->endpoints ? !open_links(process, &error) : !error_no_memory(&error))
        process_abort(process, 1, "%s", error.text);
    process->main_thread = pthread_self();
    process->stage = PROCESS_RUNNING;
}

struct farewell {
    struct boot *boot;
    bool succeeded;
    atomic_bool is_over;
};

static void *wait_for_all(void *argument)
{
    struct farewell *farewell = argument;

    farewell->succeeded = farewell->boot->fence(farewell->boot);
    atomic_store(&farewell->is_over, true);
    return NULL;
}

/* A barrier over our own links could not tell us when they may close: its last messages would still
 * be on them. The launcher's can. It blocks, so it gets a thread, while this one serves the peers
 * that still need us, as for a buffered send. */
static void take_leave(struct process *process)
{
    struct farewell farewell = {.boot = process->boot};
    pthread_t thread;

    process->stage = PROCESS_LEAVING;
    if (pthread_create(&thread, NULL, wait_for_all, &farewell) != 0)
        process_abort(process, 1, "cannot start a thread in MPI_Finalize");
    while (!atomic_load(&farewell.is_over)) {
        progress_wait(process->current_rank, WAIT_BRIEFLY);
        if (process->loss_time && process_now() - process->loss_time > LEAVING_GRACE_NANOSECONDS)
            process_abort(process, 1, "rank %u is lost before MPI_Finalize", process->lost_process);
    }
    pthread_join(thread, NULL);
    if (!farewell.succeeded)
        process_abort(process, 1, "%s fails in MPI_Finalize", process->boot->name);
}

void process_finish(struct process *process)
{
    if (process->host.process_count > 1)
        take_leave(process);
    process->stage = PROCESS_FINISHED;
    memory_release_all(process);
    for (enum link_kind kind = 0; kind < LINK_KIND_COUNT; kind++)
        if (process->links[kind])
            process->links[kind]->close(process->links[kind]);
    free(process->endpoints);
    boot_close(process->boot);
    process->boot = NULL;
}
