/* A rank: its handles, its queues and its counters. An entry point loads the current one once, and
 * passes it down. */
#ifndef COMM_CORE_RANK_H
#define COMM_CORE_RANK_H

#include "comm/core/hook.h"
#include "comm/core/matcher.h"
#include "comm/core/process.h"
#include "comm/core/table.h"
#include "comm/record/recording.h"

enum protocol {
    PROTOCOL_EAGER,
    PROTOCOL_GET,
    PROTOCOL_PUT,
    PROTOCOL_RDMA_FRAGMENTS,
    PROTOCOL_FRAGMENTS,
    PROTOCOL_COUNT
};

/* Short sends to one peer that lack credit; see detach.h. */
struct starved_sends {
    struct list sends;
    size_t bytes;    /* of those */
    long long since; /* when the first began, or the peer last answered one */
    struct list copies;
    struct progress_hook hook; /* its function is NULL while it is not in the rank's list */
};

/* Long messages from one peer whose fragments we could do without; see offer.h. */
struct offers {
    struct list list;
    long long quiet_since; /* 0 if a fragment has just come */
    struct progress_hook hook;
};

/* Another rank, from the first time that we deal with it. */
struct peer {
    struct rank *rank;
    int world_rank;
    int own_number;            /* by which it knows us, and */
    int home_rank;             /* its own; they are the world ranks unless it is a foreigner */
    struct endpoint *endpoint; /* NULL until we send */
    size_t credit_in_use;      /* bytes of our eager messages that may be waiting there */
    size_t
        credit_owed; /* bytes of its that no longer wait here, and that it has not been told of */
    unsigned open_rts_count; /* RTS packets of ours that it has not answered in full */
    enum link_kind arrives_by;
    struct counter sent[2]; /* messages of the program, and of collectives */
    uint64_t weighed;       /* how much of that the last balancing has seen */
    struct list outbox;
    struct progress_hook backlog; /* while the outbox has anything */
    long long backlog_since;      /* when the outbox last moved */
    bool is_pressed;              /* what is sent now must not wait for room in the link */
    struct parcel *parcel;        /* what outbox_reserve() has returned, if not the link's room */
    struct starved_sends starved;
    struct offers offers;
    bool owes_held;        /* it has not answered our last HOLD */
    size_t waiting_bytes;  /* of its payload that came, or is being fetched, before its receive */
    struct list unfetched; /* its messages that we are to fetch once there is room */

    /* Only while we record. */
    struct counter accessed[2]; /* put into its windows, and fetched from them */
    struct counter exchanged;   /* see ROW_EXCHANGE */
};

/* The buffer for the buffered sends of a rank, or of a communicator. */
struct attached_buffer {
    bool is_attached;
    bool is_automatic; /* each segment is allocated */
    char *start;
    size_t size;
    struct list segments; /* in use, by address */
    struct list *newest;  /* of those; or their head, or NULL */
};

/* What the balancer is told of a rank. */
struct load {
    uint64_t ticks; /* of the CPU's clock, for which it has run */
    double given;   /* by the program, in their place */
    bool is_given;
    bool is_paused;
    bool is_pinned;
};

static inline void load_reset(struct load *load)
{
    load->ticks = 0;
    load->is_given = false;
}

/* What the program has registered with Adaptive MPI. */
struct registrations {
    program_function *about_to_migrate;
    program_function *just_migrated;
    void **pup_data;
    size_t pup_count;
};

enum {
    PREDEFINED_TYPE_SLOTS = 512,
    WORLD_ATTRIBUTE_COUNT = 12
};

struct rank {
    struct process *process;
    int world_rank;
    int world_size;
    int peer_count; /* the world's ranks, and the foreigners */
    bool is_parked; /* its host will not run it until it is woken */
    unsigned long long packets_sent;
    struct peer **peers; /* by world rank; NULL until used */
    struct list hooks;
    struct matcher matcher;
    struct list spare_schedules;
    uint64_t contexts_founded;
    uint64_t context_base; /* 0 until it meets another job */
    struct attached_buffer buffer;

    struct table requests; /* a request keeps its index for good */
    struct request *spare_requests;
    struct request *sent;  /* stands for every send that was over at once */
    struct table messages; /* from MPI_Mprobe */
    struct table accesses; /* one-sided operations under way */
    struct table windows;
    struct table files;
    struct table representations; /* of data in files */
    struct table communicators;
    struct table groups;
    struct table sessions;
    struct table types;
    struct table operations;
    struct table keys; /* of attributes */
    struct table infos;
    struct table error_handlers;
    struct table error_codes; /* that the program added */
    char **error_causes;      /* the latest of each class; NULL until there is an error */
    struct datatype *predefined_types[PREDEFINED_TYPE_SLOTS];
    struct communicator *world;
    struct communicator *self;
    struct communicator *parent;  /* the job that has spawned this one, or NULL */
    struct communicator *no_file; /* holds the error handler of MPI_FILE_NULL */
    struct group *nobody;
    struct list ports;
    struct list publications;
    bool has_used_sessions;
    struct info *environment;
    int *world_attributes; /* the next, or a place that moves with the rank */
    int own_world_attributes[WORLD_ATTRIBUTE_COUNT];
    int thread_level;

    struct counter received[LINK_KIND_COUNT][PROTOCOL_COUNT];
    size_t waiting_bytes; /* of payload that came before its receive */
    size_t most_waiting_bytes;
    unsigned long long boarded; /* collectives, or parts of one, that needed no messages */
    struct recording recording;
    struct registrations registrations;

    /* Only under lama-vrun. */
    struct resident *resident;
    enum process_stage stage; /* it is running while MPI is active */
    enum process_stage world_stage;
    unsigned long long packets_received;
    long long clock_offset; /* keeps MPI_Wtime steady when the rank moves */
    struct load load;
    struct tools tools;
};

/* Follows whatever may end a rank's waiting, if another rank may have done it. */
static inline void rank_wake(struct rank *rank)
{
    if (rank->is_parked)
        rank->process->hosting->wake(rank);
}

struct peer *rank_add_peer(struct rank *rank, int world_rank);

static inline struct peer *rank_peer(struct rank *rank, int world_rank)
{
    struct peer *peer = rank->peers[world_rank];

    return peer ? peer : rank_add_peer(rank, world_rank);
}

/* NULL as from process_endpoint(). */
static inline struct endpoint *peer_endpoint(struct peer *peer)
{
    struct process *process = peer->rank->process;

    if (!peer->endpoint)
        peer->endpoint = process_endpoint(process, process_of_rank(process, peer->world_rank));
    return peer->endpoint;
}

static inline void peer_count(struct peer *peer, enum protocol protocol, size_t bytes)
{
    counter_add(&peer->rank->received[peer->arrives_by][protocol], bytes);
}

static inline void rank_note_send(struct rank *rank, int destination, size_t bytes)
{
    if (__builtin_expect(rank->recording.timeline != NULL, false))
        timeline_note_send(rank->recording.timeline, destination, bytes);
}

static inline void peer_count_sent(struct peer *peer, const struct match_key *key, size_t bytes)
{
    if (key->context & CONTEXT_OF_FILE)
        return;
    counter_add(&peer->sent[key->context % CONTEXT_STRIDE != CONTEXT_POINT_TO_POINT], bytes);
    rank_note_send(peer->rank, peer->world_rank, bytes);
}

void rank_print_counters(const struct rank *rank, FILE *stream);

#endif
