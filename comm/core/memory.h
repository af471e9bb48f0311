/* Memory for transfers: that from MPI_Alloc_mem, which stays registered, and any other. */
#ifndef COMM_CORE_MEMORY_H
#define COMM_CORE_MEMORY_H

#include "comm/core/process.h"

/* NULL without memory. */
void *memory_allocate(struct process *process, size_t size);

/* False if the address is not from memory_allocate(). */
bool memory_free(struct process *process, void *address);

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
