/* Transfers within a node: a plain copy where the peer's memory is in its arena, and else
 * cross-memory access. */
#include "comm/link/shm.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* Smaller blocks travel as packets anyway. */
enum {
    LEAST_IN_ARENA = 16384
};

void *shm_allocate(struct link *link, size_t size)
{
    struct shm_link *shm = (struct shm_link *)link;
    void *address =
        size >= LEAST_IN_ARENA && shm->cross_memory ? arena_allocate(&shm->arena, size) : NULL;

    if (address && !atomic_load(&shm->inbox->arena_size)) {
        shm->inbox->arena_descriptor = shm->arena.descriptor;
        shm->inbox->arena_address = (uintptr_t)shm->arena.start;
        atomic_store(&shm->inbox->arena_size, shm->arena.size);
    }
    return address;
}

bool shm_deallocate(struct link *link, void *address)
{
    return arena_free(&((struct shm_link *)link)->arena, address);
}

static bool copy_in_arena(struct shm_endpoint *peer, const struct transfer *transfer)
{
    size_t size = atomic_load(&peer->inbox->arena_size);
    size_t offset = transfer->remote_address - peer->inbox->arena_address;

    if (offset >= size || transfer->length > size - offset)
        return false;
    if (!peer->arena) {
        int descriptor = memory_file_open(peer->pid, peer->inbox->arena_descriptor);

        if (descriptor < 0)
            return false;
        peer->arena = arena_map(descriptor, size);
        close(descriptor);
    }
    if (peer->arena && transfer->is_put)
        memcpy(peer->arena + offset, transfer->local, transfer->length);
    else if (peer->arena)
        memcpy(transfer->local, peer->arena + offset, transfer->length);
    return peer->arena != NULL;
}

static bool copy_across(pid_t pid, const struct transfer *transfer)
{
    /* One call moves less than 2 GiB. */
    for (size_t done = 0; done < transfer->length;) {
        size_t left = transfer->length - done;
        struct iovec local = {(char *)transfer->local + done, left};
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in the other process */
        struct iovec remote = {(void *)(uintptr_t)(transfer->remote_address + done), left};
        ssize_t moved = transfer->is_put ? process_vm_writev(pid, &local, 1, &remote, 1, 0)
                                         : process_vm_readv(pid, &local, 1, &remote, 1, 0);

        if (moved <= 0)
            return false;
        done += (size_t)moved;
    }
    return true;
}

bool shm_transfer(struct endpoint *endpoint, const struct transfer *transfer,
                  struct completion *completion)
{
    struct shm_endpoint *peer = (struct shm_endpoint *)endpoint;

    (void)completion;
    return endpoint->can_transfer &&
           (copy_in_arena(peer, transfer) || copy_across(peer->pid, transfer));
}

/* Yama and containers may deny cross-memory access. And in another PID namespace the number names
 * another process, which must not be written to: hence the cookie. */
bool shm_can_reach_memory(const struct shm_address *address)
{
    uint64_t cookie = 0;
    struct transfer probe = {
        .local = &cookie, .length = sizeof cookie, .remote_address = address->cookie_address};

    return copy_across(address->pid, &probe) && cookie == address->cookie;
}
