/* The inside of the link within a node: shm.c has its endpoints, shm_packets.c its packets, and
 * shm_memory.c its transfers. */
#ifndef COMM_LINK_SHM_H
#define COMM_LINK_SHM_H

#include "comm/link/arena.h"
#include "comm/link/courier.h"
#include "comm/link/inbox.h"
#include "comm/link/link.h"
#include "comm/link/memory_file.h"

enum {
    SHM_MOST_TO_COPY_TWICE = 65536
};

struct shm_address {
    pid_t pid;
    int inbox_descriptor;
    int doorbell_descriptor;
    uint64_t doorbell_inode;
    uint64_t cookie;
    uint64_t cookie_address;
};

struct shm_link {
    struct link link;
    struct inbox *inbox;
    struct inbox_place next;
    struct shm_address address;
    int doorbell[2]; /* a pipe, on which we sleep */
    bool cross_memory;
    size_t most_to_copy_twice; /* 0 until it is measured */
    struct arena arena;
    struct list endpoints;
    struct list overflowing; /* those that have parcels */
    struct courier courier;
};

/* Room for a packet in a peer's inbox. */
struct shm_claim {
    unsigned char *bytes;
    struct cell *cell;
    uint32_t turn;
};

struct shm_endpoint {
    struct endpoint endpoint;
    struct inbox *inbox;
    struct inbox_place consumed; /* as last seen: the real one is read only when this is too old */
    struct shm_claim reserved;
    uint32_t own_number; /* our process's */
    struct shm_address address;
    struct arena_view *arena; /* NULL until used */
    struct list node;
    struct list parcels;
    struct list overflowing_node;
};

void *shm_reserve(struct endpoint *endpoint, size_t length);
void shm_commit(struct endpoint *endpoint, struct completion *completion);
void shm_entrust(struct endpoint *endpoint, struct parcel *parcel);
bool shm_flush_parcels(struct link *link);
bool shm_poll(struct link *link);
int shm_prepare_sleep(struct link *link);
void shm_end_sleep(struct link *link);

bool shm_can_reach_memory(const struct shm_address *address);
size_t shm_find_most_to_copy_twice(struct endpoint *endpoint);
bool shm_transfer(struct endpoint *endpoint, const struct transfer *transfer,
                  struct completion *completion);
void *shm_allocate(struct link *link, size_t size);
bool shm_deallocate(struct link *link, void *address, size_t size);
void *shm_map(struct endpoint *endpoint, uint64_t address, size_t length);
bool shm_copy_pieces(struct endpoint *endpoint, bool is_put, void *bytes,
                     const struct iovec *pieces, size_t count);

#endif
