/* A link moves bytes between processes, and knows nothing of MPI. It delivers each sender's packets
 * in order, to one handler and only from within poll(). Where it can, it also reads and writes the
 * peer's memory. */
#ifndef COMM_LINK_LINK_H
#define COMM_LINK_LINK_H

#include "common/error.h"
#include "common/list.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>
#include <time.h>

enum {
    LINK_COMMON_PAYLOAD = 65536, /* which every link can carry */
    LINK_MOST_PAYLOAD = 196608,
    LINK_MOST_PACKET = LINK_MOST_PAYLOAD + 512, /* with the largest header */
    LINK_MOST_KEY = 448,
    LINK_MOST_PIECES = 512,
    LINK_TICKET_COUNT = 1024,
};

enum link_kind {
    LINK_SELF,
    LINK_SHM,
    LINK_UCX,
    LINK_KIND_COUNT
};

struct link;

/* Zeroed words that a process and all its peers can reach, for the layer above. */
struct tickets {
    _Atomic uint32_t sends[LINK_TICKET_COUNT];
    _Atomic uint32_t offers[LINK_TICKET_COUNT];
};

/* Counts what is still under way. Whoever starts something that it cannot finish at once holds the
 * completion, and releases it later. */
struct completion {
    unsigned holds;
    void (*finish)(struct completion *completion);
};

static inline void completion_hold(struct completion *completion)
{
    if (completion)
        completion->holds++;
}

static inline void completion_release(struct completion *completion)
{
    if (completion && --completion->holds == 0)
        completion->finish(completion);
}

/* What a link needs of the layer above. A packet need not be aligned, and lasts for the call. The
 * handlers may send, but must not poll. */
struct link_host {
    unsigned process;
    unsigned process_count;
    void (*deliver)(struct link_host *host, struct link *link, unsigned source, const void *packet,
                    size_t length);
    void (*lose)(struct link_host *host, unsigned process, const char *cause);

    /* Connects to a process that has sent to us, if that is still possible. */
    void (*reach)(struct link_host *host, unsigned process);
};

/* How long a packet waits for a peer before its link takes it over. */
#define LINK_PATIENCE_NANOSECONDS 2000000LL

static inline long long link_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* A packet in memory from malloc(). */
struct parcel {
    struct list node;
    size_t length;
    uint64_t bytes[];
};

/* Each link's endpoint starts with this. */
struct endpoint {
    struct link *link;
    unsigned process;
    bool can_transfer;
    bool has_atomics;            /* which the device carries out, without the peer */
    bool prefers_packets;        /* its transfers are only packets in disguise, and slower */
    bool is_kept;                /* the layer above says that its connection must stay open */
    bool commits_at_once;        /* a packet that is committed needs no more help */
    bool is_clear;               /* the peer has taken what we sent, as far as the link can tell */
    _Atomic size_t parcel_count; /* entrusted, and not gone yet */
    struct tickets *tickets;     /* those of the peer's link */

    /* The payloads at which it is fastest. */
    size_t eager_limit;
    size_t roomy_eager_limit; /* while the peer has plenty of room; 0 for no more */
    size_t fragment;
    size_t least_to_lend; /* 0 if a loan gains nothing */
    size_t most_to_copy;  /* into a packet, rather than use commit_with(); 0 for no limit */
};

/* What a link starts from, and changes where it knows better. */
static inline struct endpoint endpoint_usual(struct link *link, unsigned process)
{
    return (struct endpoint){
        .link = link,
        .process = process,
        .can_transfer = true,
        .eager_limit = 8192,
        .fragment = 32768,
    };
}

/* Local memory that is ready for transfers. A peer needs the key to reach it. */
struct region {
    void *registration; /* the link's own; NULL if it has nothing to undo */
    const void *key;
    size_t key_length;
};

struct transfer {
    bool is_put;
    void *local;
    const struct region *local_region;
    size_t length;
    uint64_t remote_address;
    const void *remote_key;
    size_t remote_key_length;
    uint32_t loan; /* for a get of all that was lent under this number; or 0 */
};

/* A compare-and-swap of a remote word. `value` is the new one at first, and then the old one. */
struct swap {
    uint64_t expected;
    uint64_t value;
    uint64_t remote_address;
    struct region remote;
};

/* Each link's state starts with this. An operation that is marked optional may be NULL. */
struct link {
    enum link_kind kind;
    struct link_host *host;

    /* What peers need in order to connect. */
    const void *address;
    size_t address_length;

    struct tickets *tickets; /* optional */

    /* The link owns its endpoints. UCX's gives the same one again for the same process. */
    struct endpoint *(*connect)(struct link *link, unsigned process, const void *address,
                                size_t address_length, struct error *error);

    /* Room for a packet of `length` bytes, or NULL while the endpoint is full. The caller fills it
     * and commits it, with no other call between. The completion may be NULL; it is held until the
     * packet will arrive without our further help. On a clear endpoint, one without any will. */
    void *(*reserve)(struct endpoint *endpoint, size_t length);
    void (*commit)(struct endpoint *endpoint, struct completion *completion);

    /* Optional. Commits a packet that goes on with bytes of the caller's, which are not copied and
     * must stay as they are while the completion is held. */
    void (*commit_with)(struct endpoint *endpoint, const void *bytes, size_t length,
                        struct completion *completion);

    /* Optional, for a link whose room depends on the peer. Takes a packet although there may be no
     * room, and frees it. It will arrive in its order, without our further help. */
    void (*entrust)(struct endpoint *endpoint, struct parcel *parcel);

    /* Optional. Zeroed pages that peers can map, or NULL. Freeing is false for any other memory. */
    void *(*allocate)(struct link *link, size_t size);
    bool (*deallocate)(struct link *link, void *address, size_t size);

    /* Optional. Where some of the peer's memory is in our address space, or NULL. */
    void *(*map)(struct endpoint *endpoint, uint64_t address, size_t length);

    /* Optional, where memory must be registered. */
    bool (*register_region)(struct link *link, void *address, size_t length, struct region *region);
    void (*release_region)(struct link *link, struct region *region);

    /* The completion is held until the bytes are in place.
     * False if nothing was started, and the bytes must go another way. */
    bool (*transfer)(struct endpoint *endpoint, const struct transfer *transfer,
                     struct completion *completion);

    /* Optional. Lends bytes to the peer, whose get of them is then striped over several ports. It
     * must either do that, or decline the loan. */
    void (*lend)(struct endpoint *endpoint, uint32_t loan, const void *bytes, size_t length);
    void (*decline)(struct endpoint *endpoint, uint32_t loan);

    /* Optional, and like a transfer. It is atomic only against others of its kind. */
    bool (*swap)(struct endpoint *endpoint, struct swap *swap, struct completion *completion);

    /* Optional. Copies between our bytes and up to LINK_MOST_PIECES of the peer's memory, before it
     * returns and without the peer's help. False if not all could be copied. */
    bool (*copy_pieces)(struct endpoint *endpoint, bool is_put, void *bytes,
                        const struct iovec *pieces, size_t count);

    /* Delivers what has arrived. True if anything happened. */
    bool (*poll)(struct link *link);

    /* Optional. Returns a descriptor that becomes readable when there is work, or -1 if there is
     * some already. The other call ends that. */
    int (*prepare_sleep)(struct link *link);
    void (*end_sleep)(struct link *link);

    /* Optional. Makes sure that the peer's death, or a cut in the way to it, will be noticed even
     * if it is sent nothing; and looks for such losses, and for idle connections. */
    void (*watch)(struct endpoint *endpoint);
    void (*check_peers)(struct link *link);

    /* For when no peer will send any more. */
    void (*close)(struct link *link);
};

struct link *self_link_open(struct link_host *host, struct error *error);

struct link *shm_link_open(struct link_host *host, bool cross_memory, struct error *error);

/* The process that such a link's address belongs to. */
pid_t shm_link_find_pid(const void *address, size_t length);

struct ucx_settings {
    size_t cache_bytes; /* of registrations; 0 for no cache, SIZE_MAX for no limit */
    unsigned peer_timeout_seconds;
    size_t idle_seconds; /* until a connection is closed; 0 for never */
    unsigned ring_count;
    bool rings_need_rdma;
    bool shares_memory; /* UCX may use its own shared memory */
};

struct link *ucx_link_open(struct link_host *host, const struct ucx_settings *settings,
                           struct error *error);

/* Lets a process beyond the host's count send to us. It knows us by that other number. False
 * without memory. */
bool ucx_link_admit(struct link *link, unsigned process, unsigned own_number);

struct ucx_counters {
    unsigned long long ring_packets; /* that have come */
    unsigned long long ring_offers;
    unsigned long long closed_connections;
};

struct ucx_counters ucx_link_count(const struct link *link);

/* Writes the transports and devices that the link's endpoints use, such as "tcp/eth0". */
void ucx_link_describe(struct link *link, char *text, size_t size);

#endif
