/* Memory for transfers: that from MPI_Alloc_mem, which stays registered, and any other. */
#ifndef COMM_CORE_MEMORY_H
#define COMM_CORE_MEMORY_H

#include "comm/core/process.h"

/* NULL without memory. Shared memory takes whole pages, and the node's ranks can mostly map it. */
void *memory_allocate(struct process *process, size_t size, bool is_shared);

/* False if the address is not from memory_allocate(). */
bool memory_free(struct process *process, void *address);

/* Zeroed pages for the library itself, which the node's ranks can mostly map. */
struct shared_block {
    void *start; /* NULL without memory */
    size_t size;
    bool is_in_link;
};

/* A block may be given back after the links have closed. */
struct shared_block memory_share(struct process *process, size_t size);
void memory_unshare(struct process *process, struct shared_block block);

/* Where some of a rank's memory is in our address space, or NULL. */
void *memory_map(struct process *process, int world_rank, uint64_t address, size_t length);

/* Ends the registrations, before the links close; a freed send may still have one. The memory stays
 * the program's. */
void memory_release_all(struct process *process);

/* Whether registering these bytes costs little, at least from the second time on. */
bool memory_is_cheap(struct process *process, const struct link *link, const void *address,
                     size_t length);

/* A region for one transfer. */
struct lease {
    struct region region;
    struct link *owner; /* NULL if there is nothing to give back */
    struct list node;
};

/* False if the link cannot register the memory, as when it is read-only. */
bool memory_lease(struct process *process, struct link *link, void *address, size_t length,
                  struct lease *lease);

static inline void memory_return(struct lease *lease)
{
    if (!lease->owner)
        return;
    lease->owner->release_region(lease->owner, &lease->region);
    lease->owner = NULL;
    list_remove(&lease->node);
}

#endif
