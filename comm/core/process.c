#include "comm/core/process.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* srun drops output that is still on its way when a step is killed. */
#define MESSAGE_MICROSECONDS 200000

struct process this_process;

static void print_last_words(const struct process *process, const char *message)
{
    int running = process->hosting && process->hosting->running ? process->hosting->flush() : -1;

    if (running >= 0) {
        fprintf(stderr, "lama-mpi: rank %d: %s\n", running, message);
    } else if (process->boot) {
        fprintf(stderr, "lama-mpi: %s %u: %s\n", process_noun(process), process->boot->process,
                message);
    } else {
        fprintf(stderr, "lama-mpi: %s\n", message);
    }
}

void process_abort(struct process *process, int status, const char *format, ...)
{
    char message[sizeof(struct error)];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fflush(NULL);
    print_last_words(process, message);

    status = status & 0xff ? status & 0xff : EXIT_FAILURE;
    /* The launcher's connection is in use while we are closing. */
    if (process->boot && process->boot->abort && process->stage != PROCESS_CLOSING) {
        usleep(MESSAGE_MICROSECONDS);
        process->boot->abort(process->boot, status, "ended by the MPI library");
    }
    _exit(status);
}

void *process_allocate(struct process *process, size_t size)
{
    void *memory = malloc(size ? size : 1);

    if (!memory)
        process_abort(process, 1, "out of memory for %zu bytes", size);
    return memory;
}

void process_lose_peer(struct link_host *host, unsigned other, const char *cause)
{
    struct process *process = OWNER_OF(host, struct process, host);
    struct foreigner *foreigner = process_foreigner(process, other);

    if (foreigner) {
        foreigner->is_lost = true;
        if (!foreigner->is_tied)
            return;
        if (process->stage == PROCESS_RUNNING)
            process_abort(process, 1, "rank %d of a connected job is lost: %s",
                          foreigner->identity.rank, cause);
    }
    if (process->boot && process->boot->regroup)
        process->boot->regroup(cause);
    if (process->stage == PROCESS_RUNNING)
        process_abort(process, 1, "%s %u is lost: %s", process_noun(process), other, cause);
    if (!process->loss_time) {
        process->loss_time = process_now();
        process->lost_process = other;
    }
}

static struct endpoint *connect_to(struct process *process, unsigned other, struct error *error)
{
    struct link *link = process->links[LINK_SHM];
    struct boot *boot = process->boot;
    const struct foreigner *foreigner = process_foreigner(process, other);
    size_t length = 0;

    if (foreigner) {
        link = process->links[LINK_UCX];
        return link->connect(link, other, foreigner->address, foreigner->address_length, error);
    }
    if (other == boot->process) {
        /* Opened only now, so that most programs never poll it. */
        link = process->settings.link == CHOOSE_LINK_UCX
                   ? process->links[LINK_UCX]
                   : (process->links[LINK_SELF] = self_link_open(&process->host, error));
        return link ? link->connect(link, other, link->address, link->address_length, error) : NULL;
    }

    void *address = link ? boot_fetch_nearby(boot, other, &length) : NULL;
    if (!address && (link = process->links[LINK_UCX]))
        address = boot->fetch(boot, BOOT_JOB, other, &length);
    if (!address) {
        error_unmet(error, "%s does not have its address", boot->name);
        return NULL;
    }

    struct endpoint *endpoint = link->connect(link, other, address, length, error);
    free(address);
    return endpoint;
}

struct endpoint *process_endpoint(struct process *process, unsigned other)
{
    const struct settings *settings = &process->settings;
    struct endpoint *endpoint = process->endpoints[other];
    struct error error;

    if (endpoint || process->stage == PROCESS_CLOSING ||
        (process_foreigner(process, other) && process_foreigner(process, other)->is_lost))
        return endpoint;
    if (!(endpoint = connect_to(process, other, &error))) {
        process_lose_peer(&process->host, other, error.text);
        return NULL;
    }
    if (settings->eager_limit != SETTING_AUTO)
        endpoint->eager_limit = endpoint->roomy_eager_limit = settings->eager_limit;
    if (settings->fragment != SETTING_AUTO)
        endpoint->fragment = settings->fragment;
    if (settings->rendezvous != RENDEZVOUS_AUTO)
        endpoint->prefers_packets = settings->rendezvous == RENDEZVOUS_FRAGMENTS;
    endpoint->is_kept = process_foreigner(process, other) || other == process->host.process ||
                        other == process_next(process, process->host.process) ||
                        process_next(process, other) == process->host.process;
    return process->endpoints[other] = endpoint;
}

void process_reach_peer(struct link_host *host, unsigned other)
{
    struct process *process = OWNER_OF(host, struct process, host);

    if (other < host->process_count && process->stage == PROCESS_RUNNING)
        process_endpoint(process, other);
}

struct endpoint *process_network_endpoint(struct process *process, unsigned other)
{
    struct link *ucx = process->links[LINK_UCX];
    bool is_own = other == process->host.process;
    struct endpoint *endpoint = is_own ? NULL : process_endpoint(process, other);
    size_t length = ucx->address_length;
    struct error error;

    if (endpoint && endpoint->link == ucx)
        return endpoint;

    void *fetched = endpoint ? process->boot->fetch(process->boot, BOOT_JOB, other, &length) : NULL;
    error_unmet(&error, "%s does not have its address", process->boot->name);
    endpoint = fetched || is_own
                   ? ucx->connect(ucx, other, is_own ? ucx->address : fetched, length, &error)
                   : NULL;
    free(fetched);
    if (!endpoint)
        process_abort(process, 1, "%s %u is lost: %s", process_noun(process), other, error.text);
    endpoint->is_kept = true;
    return endpoint;
}

unsigned process_node_of_rank(struct process *process, int world_rank)
{
    if (process_foreigner(process, (unsigned)world_rank))
        return (unsigned)world_rank;
    if (process->has_one_node)
        return 0;

    unsigned other = process_of_rank(process, world_rank);
    if (!process->nodes && !(process->nodes = calloc(process->host.process_count, sizeof other)))
        process_abort(process, 1, "out of memory for the list of nodes");
    if (!process->nodes[other] && !boot_read_node(process->boot, other, process->nodes))
        process_abort(process, 1, "%s does not tell who shares a node", process->boot->name);
    return process->nodes[other] - 1;
}
