#include "comm/core/memory.h"

#include "comm/core/data.h"

#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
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

void *memory_allocate(struct process *process, size_t size, bool is_shared)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    struct pinned *pinned = calloc(1, sizeof *pinned);
    struct link *shm = process->links[LINK_SHM];
    void *address = pinned && shm && is_shared ? shm->allocate(shm, size) : NULL;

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
    if (!shm || !shm->deallocate(shm, address, pinned->size))
        free(address);
    free(pinned);
    return true;
}

struct shared_block memory_share(struct process *process, size_t size)
{
    struct link *shm = process->links[LINK_SHM];
    void *start = shm ? shm->allocate(shm, size) : NULL;

    if (start)
        return (struct shared_block){start, size, true};
    start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return (struct shared_block){start == MAP_FAILED ? NULL : start, size, false};
}

void memory_unshare(struct process *process, struct shared_block block)
{
    struct link *shm = process->links[LINK_SHM];

    if (block.start && !block.is_in_link)
        munmap(block.start, block.size);
    else if (block.start && shm)
        shm->deallocate(shm, block.start, block.size);
}

void *memory_map(struct process *process, int world_rank, uint64_t address, size_t length)
{
    unsigned other = process_of_rank(process, world_rank);

    if (other == process->host.process)
        return address_add(NULL, (ptrdiff_t)address);

    struct endpoint *endpoint = process_endpoint(process, other);
    return endpoint && endpoint->link->map ? endpoint->link->map(endpoint, address, length) : NULL;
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
