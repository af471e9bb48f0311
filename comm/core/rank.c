#include "comm/core/rank.h"

#include "comm/coll/schedule.h"
#include "comm/core/outbox.h"
#include "comm/core/protocol.h"

#include <stdlib.h>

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
        .world_attributes = rank->own_world_attributes,
    };
    rank->world = create_predefined(rank, first, size, 0);
    rank->self = create_predefined(rank, rank->world_rank, 1, CONTEXT_STRIDE);
    rank->nobody = group_create_range(rank, 0, 1, 0);
    list_init(&rank->busy_targets);
    list_init(&rank->backlogged_peers);
    list_init(&rank->schedules);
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
    free(request);
}

void rank_destroy(struct rank *rank)
{
    struct list *waiting = &rank->matcher.messages_in_order;

    while (!list_is_empty(waiting))
        free(OWNER_OF(list_take_first(waiting), struct message, waiting.in_order));
    schedule_free_spares(rank);
    matcher_clear(&rank->matcher);
    for (int other = 0; other < rank->world_size; other++) {
        if (rank->peers[other])
            outbox_discard(rank->peers[other]);
        free(rank->peers[other]);
    }
    free(rank->peers);
    table_clear(&rank->messages, free);
    table_clear(&rank->requests, free_request);
    table_clear(&rank->accesses, free);
    communicator_release(rank->world);
    communicator_release(rank->self);
    group_release(rank->nobody);
    free(rank);
}

struct peer *rank_add_peer(struct rank *rank, int world_rank)
{
    struct peer *peer = process_allocate(rank->process, sizeof *peer);

    *peer = (struct peer){.rank = rank, .world_rank = world_rank};
    list_init(&peer->outbox);
    rank->peers[world_rank] = peer;
    return peer;
}

void rank_print_counters(const struct rank *rank, FILE *stream)
{
    static const char *const links[LINK_KIND_COUNT] = {"self", "shm", "ucx"};
    static const char *const protocols[PROTOCOL_COUNT] = {"eager", "get", "put", "rdma-fragments",
                                                          "fragments"};
    const struct process *process = rank->process;
    char transports[512] = "";
    unsigned endpoint_count = 0;

    for (enum link_kind link = 0; link < LINK_KIND_COUNT; link++)
        for (enum protocol protocol = 0; protocol < PROTOCOL_COUNT; protocol++)
            if (rank->received[link][protocol].pieces > 0)
                fprintf(stream, "lama-mpi: rank=%d link=%s protocol=%s pieces=%llu bytes=%llu\n",
                        rank->world_rank, links[link], protocols[protocol],
                        rank->received[link][protocol].pieces,
                        rank->received[link][protocol].bytes);
    for (unsigned other = 0; other < process->host.process_count; other++)
        endpoint_count += process->endpoints[other] != NULL;
    if (process->links[LINK_UCX])
        ucx_link_describe(process->links[LINK_UCX], transports, sizeof transports);
    fprintf(stream, "lama-mpi: rank=%d endpoints=%u most-unexpected-bytes=%zu transports=%s\n",
            rank->world_rank, endpoint_count, rank->most_waiting_bytes,
            *transports ? transports : "none");
}
