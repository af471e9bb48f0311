/* The inside of the UCX link: ucx.c has the worker and its endpoints, ucx_packets.c the active
 * messages that leave, ucx_arrivals.c those that come, and ucx_memory.c registration and RDMA.
 *
 * Whatever uses the worker enters the courier first. */
#ifndef COMM_LINK_UCX_H
#define COMM_LINK_UCX_H

#include "comm/link/courier.h"
#include "comm/link/link.h"
#include "comm/link/ucx_library.h"
#include "common/list.h"

/* What we know of another process. It may have sent to us before we connect to it. */
struct ucx_peer {
    struct endpoint endpoint;
    ucp_ep_h handle;
    ucp_ep_h sentinel; /* see ucx_watch() */
    void *address;
    uint32_t own_number; /* by which it knows us */
    uint32_t next_to_send;
    uint32_t next_to_deliver;
    unsigned sends_under_way;
    size_t unanswered_bytes; /* sent since its last packet came */
    struct list early;    /* packets that overtook another or came to the courier, in their order */
    ucs_status_t failure; /* that has not been reported yet */
    struct list node;
};

struct ucx_link {
    struct link link;
    struct ucx_library library;
    ucp_context_h context;
    ucp_worker_h worker;
    int event_descriptor;
    struct ucx_peer **peers; /* by process; NULL until used */
    unsigned peer_count;
    struct list known_peers;
    struct list finished; /* operations that UCX has ended and poll() has not */
    struct list spare;    /* send buffers */
    struct ucx_operation *reserved;

    struct list stalled;   /* sends from our own buffers that UCX has not ended, oldest first */
    struct list entrusted; /* the same, once the courier answers for them */
    void *flush;           /* the request with which the courier ends its duty */
    struct courier courier;
    bool is_courier_working; /* the handlers of the layer above must not be called */
    bool has_news;           /* for them, from the courier */
    bool has_stray_packet;
};

/* A send or a transfer. UCX's callback only queues it, since its end may start others. */
struct ucx_operation {
    struct list node;
    struct ucx_peer *peer;
    struct completion *completion;
    ucs_status_t status;
    ucp_rkey_h remote_key; /* a transfer's; NULL for a send */
    bool is_parcel;        /* its buffer is only as long as its packet */
    long long stalled_since;
    size_t length;
    ucp_dt_iov_t pieces[2];
    uint64_t bytes[]; /* a send's */
};

static inline struct ucx_link *ucx_link_of(const struct ucx_peer *peer)
{
    return (struct ucx_link *)peer->endpoint.link;
}

enum {
    UCX_MESSAGE_ID = 0
};

/* Active messages are not ordered, least of all over several ports, so each starts with this. */
struct ucx_prefix {
    uint32_t source;
    uint32_t number;
};

/* NULL without memory. */
struct ucx_peer *ucx_find_peer(struct ucx_link *ucx, unsigned process);

void ucx_lose_peer(struct ucx_peer *peer, ucs_status_t status);

/* The parameters that make UCX report the operation's end; and what to do with its answer. */
ucp_request_param_t ucx_parameters(struct ucx_operation *operation);
void ucx_follow(struct ucx_operation *operation, ucs_status_ptr_t request);

ucs_status_t ucx_listen(struct ucx_link *ucx);

/* Reports the failures, and delivers the packets, that the courier has had to keep. */
void ucx_pass_on_news(struct ucx_link *ucx);

void *ucx_reserve(struct endpoint *endpoint, size_t length);
void ucx_commit(struct endpoint *endpoint, struct completion *completion);
void ucx_commit_with(struct endpoint *endpoint, const void *bytes, size_t length,
                     struct completion *completion);
void ucx_entrust(struct endpoint *endpoint, struct parcel *parcel);
bool ucx_poll(struct link *link);
bool ucx_work_as_courier(struct link *link);
void ucx_drop_packets(struct ucx_link *ucx);

bool ucx_register_region(struct link *link, void *address, size_t length, struct region *region);
void ucx_release_region(struct link *link, struct region *region);
bool ucx_transfer(struct endpoint *endpoint, const struct transfer *transfer,
                  struct completion *completion);
bool ucx_swap(struct endpoint *endpoint, struct swap *swap, struct completion *completion);

#endif
