/* A rank: its handles, its queues and its counters. An entry point loads the current one once, and
 * passes it down. */
#ifndef COMM_CORE_RANK_H
#define COMM_CORE_RANK_H

#include "comm/core/matcher.h"
#include "comm/core/process.h"
#include "comm/core/table.h"

enum protocol {
    PROTOCOL_EAGER,
    PROTOCOL_GET,
    PROTOCOL_PUT,
    PROTOCOL_RDMA_FRAGMENTS,
    PROTOCOL_FRAGMENTS,
    PROTOCOL_COUNT
};

struct counter {
    unsigned long long pieces; /* messages, or windows of one */
    unsigned long long bytes;
};

/* Another rank, from the first time that we deal with it. */
struct peer {
    struct rank *rank;
    int world_rank;
    struct endpoint *endpoint; /* NULL until we send */
    size_t credit_in_use;      /* bytes of our eager messages that may be waiting there */
    size_t
        credit_owed; /* bytes of its that no longer wait here, and that it has not been told of */
    enum link_kind arrives_by;
    struct list outbox;
    struct list backlog_node; /* while the outbox has anything */
};

struct communicator {
    int handle;
    int rank;
    int size;
    int first_world_rank; /* its ranks follow each other in the world */
    uint32_t context;     /* of its messages; its collectives have the next */
    int collective_count; /* numbers their messages */
    int error_handler;
};

/* The buffer of MPI_Buffer_attach. */
struct attached_buffer {
    bool is_attached;
    char *start;
    size_t size;
    struct list segments; /* in use, by address */
};

enum {
    COMMUNICATOR_WORLD,
    COMMUNICATOR_SELF,
    PREDEFINED_COMMUNICATORS,
    PREDEFINED_TYPE_SLOTS = 512
};

struct rank {
    struct process *process;
    int world_rank;
    int world_size;
    struct peer **peers; /* by world rank; NULL until used */
    struct list backlogged_peers;
    struct matcher matcher;
    struct list schedules;
    struct attached_buffer buffer;

    struct table requests; /* a request keeps its index for good */
    struct request *spare_requests;
    struct table messages; /* from MPI_Mprobe */
    struct table types;
    struct table error_handlers;
    struct table error_codes; /* that the program added */
    struct datatype *predefined_types[PREDEFINED_TYPE_SLOTS];
    struct communicator communicators[PREDEFINED_COMMUNICATORS];

    struct counter received[LINK_KIND_COUNT][PROTOCOL_COUNT];
    size_t waiting_bytes; /* of payload that came before its receive */
    size_t most_waiting_bytes;
};

/* The entry points set up and clear the tables of MPI's objects. Ends the job without memory. */
struct rank *rank_create(struct process *process);
void rank_destroy(struct rank *rank);

struct peer *rank_meet_peer(struct rank *rank, int world_rank);

static inline struct peer *rank_peer(struct rank *rank, int world_rank)
{
    struct peer *peer = rank->peers[world_rank];

    return peer ? peer : rank_meet_peer(rank, world_rank);
}

static inline struct peer *communicator_peer(struct rank *rank,
                                             const struct communicator *communicator, int member)
{
    return rank_peer(rank, communicator->first_world_rank + member);
}

/* NULL only while the process is leaving, for a peer that is gone. */
static inline struct endpoint *peer_endpoint(struct peer *peer)
{
    struct process *process = peer->rank->process;

    if (!peer->endpoint)
        peer->endpoint = process_endpoint(process, process_of_rank(process, peer->world_rank));
    return peer->endpoint;
}

static inline void peer_count(struct peer *peer, enum protocol protocol, size_t bytes)
{
    struct counter *counter = &peer->rank->received[peer->arrives_by][protocol];

    counter->pieces++;
    counter->bytes += bytes;
}

void rank_print_counters(const struct rank *rank, FILE *stream);

#endif
