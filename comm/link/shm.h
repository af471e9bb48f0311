/* The inside of the link within a node: shm.c has its endpoints and packets, and shm_memory.c its
 * transfers. */
#ifndef COMM_LINK_SHM_H
#define COMM_LINK_SHM_H

#include "comm/link/arena.h"
#include "comm/link/inbox.h"
#include "comm/link/link.h"
#include "comm/link/memory_file.h"

struct shm_address {
    pid_t pid;
    int inbox_descriptor;
    int doorbell_descriptor;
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
    struct arena arena;
    struct list endpoints;
};

struct shm_endpoint {
    struct endpoint endpoint;
    struct inbox *inbox;
    struct inbox_place consumed; /* as last seen: the real one is read only when this is too old */
    struct inbox_place reserved;
    pid_t pid;
    int doorbell;
    char *arena; /* NULL until mapped */
    struct list node;
};

bool shm_can_reach_memory(const struct shm_address *address);
bool shm_transfer(struct endpoint *endpoint, const struct transfer *transfer,
                  struct completion *completion);
void *shm_allocate(struct link *link, size_t size);
bool shm_deallocate(struct link *link, void *address);

#endif
