#include "comm/core/memory.h"

#include <search.h>
#include <stdlib.h>
#include <unistd.h>

struct pinned {
    char *address;
    size_t size;
    struct lease lease; /* on the UCX link, if that is open */
};

/* Blocks that overlap are equal. */
static int compare(const void *left, const void *right)
{
    const struct pinned *first = left;
    const struct pinned *second = right;

    return ((uintptr_t)first->address >= (uintptr_t)second->address + second->size) -
           ((uintptr_t)second->address >= (uintptr_t)first->address + first->size);
}

static struct pinned *find_pinned(struct process *process, const void *address, size_t length)
{
    struct pinned **found =
        tfind(&(struct pinned){.address = (char *)address, .size = 1}, &process->pinned, compare);

    return found && length <= (*found)->size - (size_t)((const char *)address - (*found)->address)
               ? *found
               : NULL;
}

void *memory_allocate(struct process *process, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    struct pinned *pinned = calloc(1, sizeof *pinned);
    struct link *shm = process->links[LINK_SHM];
    void *address = pinned && shm ? shm->allocate(shm, size) : NULL;

    size = size ? size : 1;
    if (!pinned || (!address && posix_memalign(&address, size < page ? sizeof(max_align_t) : page,
                                               size) != 0)) {
        free(pinned);
        return NULL;
    }
    pinned->address = address;
    pinned->size = size;
    /* If this fails, the memory is as good as any other. */
    if (process->links[LINK_UCX])
        memory_lease(process, process->links[LINK_UCX], address, size, &pinned->lease);
    if (!tsearch(pinned, &process->pinned, compare))
        process_abort(process, 1, "out of memory in MPI_Alloc_mem");
    return address;
}

bool memory_free(struct process *process, void *address)
{
    struct pinned *pinned = find_pinned(process, address, 1);
    struct link *shm = process->links[LINK_SHM];

    if (!pinned || pinned->address != address)
        return false;
    memory_return(&pinned->lease);
    tdelete(pinned, &process->pinned, compare);
    free(pinned);
    if (!shm || !shm->deallocate(shm, address))
        free(address);
    return true;
}

void memory_release_all(struct process *process)
{
    while (!list_is_empty(&process->leases))
        memory_return(OWNER_OF(process->leases.next, struct lease, node));
    tdestroy(process->pinned, free);
    process->pinned = NULL;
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
