#include "comm/core/memory.h"

#include <stdlib.h>
#include <unistd.h>

struct pinned {
    struct list node;
    char *address;
    size_t size;
    struct lease lease; /* on the UCX link, if that is open */
};

static struct pinned *find_pinned(struct process *process, const void *address, size_t length)
{
    LIST_FOR_EACH (node, &process->pinned) {
        struct pinned *pinned = OWNER_OF(node, struct pinned, node);
        size_t offset = (uintptr_t)address - (uintptr_t)pinned->address;

        if (offset < pinned->size && length <= pinned->size - offset)
            return pinned;
    }
    return NULL;
}

void *memory_allocate(struct process *process, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    struct pinned *pinned = calloc(1, sizeof *pinned);
    void *address = NULL;

    size = size ? size : 1;
    if (!pinned || posix_memalign(&address, size < page ? sizeof(max_align_t) : page, size) != 0) {
        free(pinned);
        return NULL;
    }
    pinned->address = address;
    pinned->size = size;
    /* If this fails, the memory is as good as any other. */
    if (process->links[LINK_UCX])
        memory_lease(process, process->links[LINK_UCX], address, size, &pinned->lease);
    list_append(process->pinned.next, &pinned->node);
    return address;
}

bool memory_free(struct process *process, void *address)
{
    struct pinned *pinned = find_pinned(process, address, 1);

    if (!pinned || pinned->address != address)
        return false;
    memory_return(&pinned->lease);
    list_remove(&pinned->node);
    free(pinned);
    free(address);
    return true;
}

void memory_release_all(struct process *process)
{
    while (!list_is_empty(&process->leases))
        memory_return(OWNER_OF(process->leases.next, struct lease, node));
    while (!list_is_empty(&process->pinned))
        free(OWNER_OF(list_take_first(&process->pinned), struct pinned, node));
}

bool memory_is_cheap(struct process *process, const struct link *link, const void *address,
                     size_t length)
{
    return !link->register_region || process->settings.registration_cache > 0 ||
           find_pinned(process, address, length);
}

bool memory_lease(struct process *process, struct link *link, void *address, size_t length,
                  struct lease *lease)
{
    *lease = (struct lease){0};
    if (!link->register_region)
        return true;

    const struct pinned *pinned = find_pinned(process, address, length);
    if (pinned && pinned->lease.owner == link) {
        lease->region = pinned->lease.region;
        return true;
    }
    if (!link->register_region(link, address, length, &lease->region))
        return false;
    lease->owner = link;
    list_append(&process->leases, &lease->node);
    return true;
}
