#include "comm/core/lifecycle.h"

#include "comm/core/delivery.h"
#include "comm/core/outbox.h"
#include "comm/core/progress_thread.h"
#include "comm/core/protocol.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    USUAL_RING_COUNT = 16
};

/* Publishes a value, and makes sure that the others' can be fetched. */
static bool announce(struct boot *boot, enum boot_scope scope, const void *bytes, size_t length,
                     struct error *error)
{
    return boot->process_count == 1 ||
           ((scope == BOOT_NODE ? boot_publish_nearby(boot, bytes, length)
                                : boot->publish(boot, scope, bytes, length)) &&
            ((scope == BOOT_NODE && boot->waits_on_node) || boot->fence(boot))) ||
           error_unmet(error, "%s fails to pass on the ranks' addresses", boot->name);
}

/* Without shared memory there is no address, but the others must still learn that we are here. */
static bool join_node(struct process *process, struct error *error)
{
    struct link **links = process->links;

    if (process->settings.link == CHOOSE_LINK_UCX)
        return announce(process->boot, BOOT_NODE, "", 1, error);
    if (process->host.process_count == 1)
        return true;
    if (!links[LINK_SHM])
        links[LINK_SHM] = shm_link_open(&process->host, process->settings.cross_memory, error);
    return links[LINK_SHM] && announce(process->boot, BOOT_NODE, links[LINK_SHM]->address,
                                       links[LINK_SHM]->address_length, error);
}

static struct link *open_ucx(struct process *process, bool shares_memory, struct error *error)
{
    size_t rings = process->settings.rdma_rings;
    struct ucx_settings settings = {
        .cache_bytes = process->settings.registration_cache,
        .peer_timeout_seconds = (unsigned)process->settings.peer_timeout,
        .idle_seconds = process->settings.idle_timeout,
        .ring_count = rings == SETTING_AUTO ? USUAL_RING_COUNT : (unsigned)rings,
        .rings_need_rdma = rings == SETTING_AUTO,
        .shares_memory = shares_memory,
    };

    if (!process->links[LINK_UCX])
        process->links[LINK_UCX] = ucx_link_open(&process->host, &settings, error);
    return process->links[LINK_UCX];
}

struct link *process_need_ucx(struct process *process)
{
    struct error error;

    if (!open_ucx(process, false, &error))
        process_abort(process, 1, "%s", error.text);
    return process->links[LINK_UCX];
}

/* Starting UCX takes longer than all the rest, so a job on one node does without. */
static bool open_links(struct process *process, struct error *error)
{
    struct boot *boot = process->boot;

    if (!join_node(process, error))
        return false;
    process->has_one_node = boot_has_one_node(boot);
    if (!process_began_ucx(process))
        return true;
    if (!process->has_one_node && !boot_publish_node(boot))
        return error_unmet(error, "%s fails to pass on the node's ranks", boot->name);

    struct link *ucx = open_ucx(
        process, process->settings.link == CHOOSE_LINK_UCX && !boot_is_node_split(boot), error);
    return ucx && announce(boot, BOOT_JOB, ucx->address, ucx->address_length, error);
}

void process_start(struct process *process)
{
    struct error error;

    if ((!process->boot && !(process->boot = boot_open(&error))) ||
        !settings_read(&process->settings, environ, &error))
        process_abort(process, 1, "%s", error.text);
    boot_begin_round(process->boot, process->starts++);
    if (process->settings.print_settings && process->boot->process == 0)
        settings_print(stderr, &process->settings, environ);

    process->host = (struct link_host){
        .process = process->boot->process,
        .process_count = process->boot->process_count,
        .deliver = delivery_take_packet,
        .lose = process_lose_peer,
        .reach = process_reach_peer,
    };
    list_init(&process->leases);
    list_init(&process->boards);
    process->endpoints = calloc(process->host.process_count, sizeof(struct endpoint *));
    if (process->endpoints ? !open_links(process, &error) : !error_no_memory(&error))
        process_abort(process, 1, "%s", error.text);
    process->main_thread = pthread_self();
    process->stage = PROCESS_RUNNING;
}

void process_change_boot(struct process *process, struct boot *boot)
{
    struct error error;

    process_leave_launcher(process);
    process->boot = boot;
    if (!open_links(process, &error))
        process_abort(process, 1, "%s", error.text);
}

void process_close(struct process *process)
{
    progress_thread_stop(process);
    process->stage = PROCESS_FINISHED;
    memory_release_all(process);
    for (enum link_kind kind = 0; kind < LINK_KIND_COUNT; kind++)
        if (process->links[kind])
            process->links[kind]->close(process->links[kind]);
    memset(process->links, 0, sizeof process->links);
    process->own_inbox = NULL;
    while (process->foreigner_count > 0)
        free(process->foreigners[--process->foreigner_count].address);
    free(process->foreigners);
    free(process->endpoints);
    free(process->nodes);
    process->foreigners = NULL;
    process->nodes = NULL;
    process->job = 0;
    process->loss_time = process->next_watch = 0;
    if (process->boot->can_reopen || process->hosting)
        process_leave_launcher(process);
}

void process_leave_launcher(struct process *process)
{
    if (process->boot)
        boot_close(process->boot);
    process->boot = NULL;
}

static struct communicator *create_predefined(struct rank *rank, int first, int size,
                                              uint64_t context)
{
    struct group *group = group_create_range(rank, first, 1, size);
    struct communicator *communicator = communicator_create(rank, group, group, context);

    group_release(group);
    return communicator;
}

struct rank *rank_create(struct process *process, int world_rank, int first, int size)
{
    struct rank *rank = process_allocate(process, sizeof *rank);

    *rank = (struct rank){
        .process = process,
        .world_rank = world_rank,
        .world_size = first + size,
        .peer_count = first + size,
        .world_attributes = rank->own_world_attributes,
    };
    rank->world = create_predefined(rank, first, size, 0);
    rank->self = create_predefined(rank, rank->world_rank, 1, CONTEXT_STRIDE);
    rank->nobody = group_create_range(rank, 0, 1, 0);
    list_init(&rank->hooks);
    list_init(&rank->ports);
    list_init(&rank->publications);
    list_init(&rank->spare_schedules);
    list_init(&rank->buffer.segments);
    rank->peers = calloc((size_t)rank->world_size, sizeof(struct peer *));
    if (!rank->peers || !matcher_init(&rank->matcher))
        process_abort(process, 1, "out of memory in MPI_Init");
    rank->sent = request_create(rank, REQUEST_SEND, rank->world, &(struct data){0});
    request_begin(rank->sent);
    rank->sent->stage = STAGE_COMPLETE;
    return rank;
}

static void free_request(void *object)
{
    struct request *request = object;

    if (request->kind != REQUEST_SPARE)
        communicator_release(request->communicator);
    if (request->kind == REQUEST_SEND && request->stage == STAGE_RTS_SENT)
        free(request->send.copy);
    free(request);
}

static void free_message(void *object)
{
    free(((struct message *)object)->fetched);
    free(object);
}

void rank_destroy(struct rank *rank)
{
    struct list *waiting = &rank->matcher.messages_in_order;

    while (!list_is_empty(waiting))
        free_message(OWNER_OF(list_take_first(waiting), struct message, waiting.in_order));
    matcher_clear(&rank->matcher);
    for (int other = 0; other < rank->peer_count; other++) {
        if (rank->peers[other])
            outbox_discard(rank->peers[other]);
        free(rank->peers[other]);
    }
    free(rank->peers);
    free(rank->registrations.pup_data);
    table_clear(&rank->messages, free_message);
    table_clear(&rank->requests, free_request);
    table_clear(&rank->accesses, free);
    communicator_release(rank->world);
    communicator_release(rank->self);
    group_release(rank->nobody);
    free(rank);
}
