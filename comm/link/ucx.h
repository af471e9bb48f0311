/* The inside of the UCX link. Each of its files calls only those after it here: ucx.c has the
 * worker, ucx_closing.c the ends of connections, ucx_rings.c the packets that come by RDMA,
 * ucx_memory.c registration and transfers, ucx_packets.c the packets that leave, ucx_ring_writer.c
 * those that do so by RDMA, ucx_endpoints.c the connections, and ucx_arrivals.c the packets that
 * come.
 *
 * Whatever uses the worker enters the courier first. */
#ifndef COMM_LINK_UCX_H
#define COMM_LINK_UCX_H

#include "comm/link/courier.h"
#include "comm/link/link.h"
#include "comm/link/ucx_library.h"
#include "comm/link/ucx_ring.h"
#include "common/list.h"

/* The connection that a peer had, from when either side has given it up; see ucx_closing.c. */
struct retirement {
    ucp_ep_h handle; /* NULL until we have said so */
    bool is_heard;   /* the peer has */
    bool is_flushing;
    void *flush;
};

/* What we know of another process. It may have sent to us before we connect to it. */
struct ucx_peer {
    struct endpoint endpoint;
    ucp_ep_h handle;   /* NULL while there is no connection */
    ucp_ep_h sentinel; /* see ucx_watch() */
    void *address;
    uint32_t own_number; /* by which it knows us */
    uint32_t next_to_send;
    uint32_t next_to_deliver;
    unsigned sends_under_way;
    unsigned transfers_under_way; /* with swaps and loans */
    bool is_rdma;
    bool is_tcp;
    bool needs_flush; /* after a send that the courier has answered for */
    bool was_used;    /* since the last check */
    long long idle_since;
    struct retirement retirement;
    struct ring_writer writer;
    struct ring_reader reader;
    size_t unanswered_bytes; /* sent since its last packet came */
    struct list early;    /* packets that overtook another or came to the courier, in their order */
    ucs_status_t failure; /* that has not been reported yet */
    struct list node;
};

enum {
    UCX_MESSAGE_ID = 0,
    UCX_MOST_TO_COPY = 32768, /* over TCP */
    UCX_LEAST_TO_LEND = 131072,
    UCX_LEAST_ORDER = 8, /* a send's buffer has a power of two of bytes */
    UCX_MOST_ORDER = 18
};

struct spare_sends {
    struct list list;
    unsigned count;
};

struct notice;

struct ucx_link {
    struct link link;
    struct ucx_library library;
    struct ucx_settings settings;
    ucp_context_h context;
    ucp_worker_h worker;
    ucp_datatype_t packing_type; /* 0 until it is made */
    int event_descriptor;
    struct ucx_peer **peers; /* by process; NULL until used */
    unsigned peer_count;
    struct list known_peers;
    struct list finished; /* operations that UCX has ended and poll() has not */
    struct spare_sends spares[UCX_MOST_ORDER + 1];
    struct rings rings;
    struct ucx_counters counters;
    struct ucx_operation *reserved;

    /* For what comes. The first is false for a notice that makes no sense. */
    bool (*take_notice)(struct ucx_peer *peer, const struct notice *notice, const void *key,
                        size_t key_length);
    void (*note_short_packet)(struct ucx_peer *peer);

    struct list stalled;   /* sends from our own buffers that UCX has not ended, oldest first */
    struct list entrusted; /* the same, once the courier answers for them */
    void *flush;           /* the request with which the courier ends its duty */
    struct courier courier;
    bool is_courier_working; /* the handlers of the layer above must not be called */
    bool has_news;           /* for them, from the courier */
    bool has_stray_packet;
    bool is_closing; /* notices are ignored */
};

/* A send or a transfer. UCX's callback only queues it, since its end may start others. */
struct ucx_operation {
    struct list node;
    struct ucx_peer *peer;
    struct completion *completion;
    ucs_status_t status;
    ucp_rkey_h remote_key; /* or NULL */
    int order;             /* of a send's buffer; 0 for a transfer */
    bool is_parcel;
    long long stalled_since;
    size_t length;
    ucp_dt_iov_t pieces[2];
    struct ring_head head; /* room for it, right before the next */
    uint64_t bytes[];      /* a send's */
};

static inline struct ucx_link *ucx_link_of(const struct ucx_peer *peer)
{
    return (struct ucx_link *)peer->endpoint.link;
}

/* Active messages are not ordered, least of all over several ports, so each starts with this. */
struct ucx_prefix {
    uint32_t source : 31;
    uint32_t is_notice : 1;
    uint32_t number;
};

/* A packet from one link to the other, in the order of all others. */
enum notice_kind {
    NOTICE_RETIRE,
    NOTICE_RING_OFFER, /* the key follows */
    NOTICE_RING_CREDIT,
    NOTICE_RING_REVOKE,
    NOTICE_RING_RELEASE,
};

struct notice {
    uint64_t kind;
    uint64_t value;
};

/* False if we cannot connect to the peer any more. The key may be NULL. */
bool ucx_send_notice(struct ucx_peer *peer, struct notice notice, const struct region *key);

/* NULL without memory. */
struct ucx_peer *ucx_find_peer(struct ucx_link *ucx, unsigned process);

void ucx_lose_peer(struct ucx_peer *peer, ucs_status_t status);

struct endpoint *ucx_connect(struct link *link, unsigned process, const void *address,
                             size_t address_length, struct error *error);
void ucx_watch(struct endpoint *endpoint);
void ucx_check_peers(struct link *link);
void ucx_take_retirement(struct ucx_peer *peer);
void ucx_close_endpoints(struct ucx_link *ucx);

/* Whether we can send to a peer that has sent to us. */
static inline bool ucx_reach(struct ucx_peer *peer)
{
    struct link_host *host = peer->endpoint.link->host;

    if (!peer->address)
        host->reach(host, peer->endpoint.process);
    return peer->address != NULL;
}

/* For the next. */
void ucx_reconnect(struct ucx_peer *peer);

/* For a peer that has been connected. NULL only if it is lost. */
static inline ucp_ep_h ucx_use(struct ucx_peer *peer)
{
    peer->was_used = true;
    if (!peer->handle)
        ucx_reconnect(peer);
    return peer->handle;
}

/* The parameters that make UCX report the operation's end; and what to do with its answer. */
ucp_request_param_t ucx_parameters(struct ucx_operation *operation);
void ucx_note_end(void *request, ucs_status_t status, void *argument);
void ucx_follow(struct ucx_operation *operation, ucs_status_ptr_t request);

ucs_status_t ucx_listen(struct ucx_link *ucx);

/* For a packet with its prefix. */
void ucx_take_packet(struct ucx_link *ucx, const void *bytes, size_t length);

/* Reports the failures, and delivers the packets, that the courier has had to keep. */
void ucx_pass_on_news(struct ucx_link *ucx);

ucs_status_t ucx_create_packing_type(struct ucx_link *ucx);
void *ucx_reserve(struct endpoint *endpoint, size_t length);
void ucx_commit(struct endpoint *endpoint, struct completion *completion);
void ucx_commit_with(struct endpoint *endpoint, const void *bytes, size_t length,
                     struct completion *completion);
void ucx_entrust(struct endpoint *endpoint, struct parcel *parcel);
bool ucx_progress(struct ucx_link *ucx);
bool ucx_work_as_courier(struct link *link);
void ucx_drop_packets(struct ucx_link *ucx);

/* For each send to a peer whose ring we have. One that is admitted is put, and not sent. */
bool ring_writer_admits(const struct ucx_operation *send);
ucs_status_ptr_t ring_writer_put(struct ucx_operation *send, const ucp_request_param_t *parameters);

/* Before its connection goes. */
void ring_writer_disconnect(struct ucx_peer *peer);

void rings_note_short_packet(struct ucx_peer *peer);

/* False if it makes no sense. */
bool rings_take_notice(struct ucx_peer *peer, const struct notice *notice, const void *key,
                       size_t key_length);

/* True if anything has come. */
bool rings_poll(struct ucx_link *ucx);
bool rings_have_packet(const struct ucx_link *ucx);

void rings_close(struct ucx_link *ucx);

bool ucx_register_region(struct link *link, void *address, size_t length, struct region *region);
void ucx_release_region(struct link *link, struct region *region);
bool ucx_transfer(struct endpoint *endpoint, const struct transfer *transfer,
                  struct completion *completion);
void ucx_lend(struct endpoint *endpoint, uint32_t loan, const void *bytes, size_t length);
void ucx_decline(struct endpoint *endpoint, uint32_t loan);
bool ucx_swap(struct endpoint *endpoint, struct swap *swap, struct completion *completion);

#endif
