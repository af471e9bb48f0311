/* Transfers within a node: a plain copy where the peer's memory is in its arena, and else
 * cross-memory access. */
#include "comm/link/shm.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    BYTES_A_NANOSECOND = 48,
    TIMINGS = 6
};

void *shm_allocate(struct link *link, size_t size)
{
    struct shm_link *shm = (struct shm_link *)link;
    void *address = shm->cross_memory ? arena_allocate(&shm->arena, size) : NULL;

    if (address && !atomic_load(&shm->inbox->arena_size)) {
        shm->inbox->arena_descriptor = shm->arena.descriptor;
        shm->inbox->arena_address = (uintptr_t)shm->arena.start;
        atomic_store(&shm->inbox->arena_size, shm->arena.size);
    }
    return address;
}

bool shm_deallocate(struct link *link, void *address, size_t size)
{
    return arena_free(&((struct shm_link *)link)->arena, address, size);
}

static bool is_in_view(const struct arena_view *view, size_t end)
{
    return view && end <= view->size;
}

void *shm_map(struct endpoint *endpoint, uint64_t address, size_t length)
{
    struct shm_endpoint *peer = (struct shm_endpoint *)endpoint;
    size_t size = atomic_load(&peer->inbox->arena_size);
    size_t offset = address - peer->inbox->arena_address;

    if (offset >= size || length > size - offset)
        return NULL;
    if (!is_in_view(peer->arena, offset + length)) {
        int descriptor = memory_file_open(peer->address.pid, peer->inbox->arena_descriptor);

        if (descriptor < 0)
            return NULL;
        peer->arena = arena_view_widen(peer->arena, descriptor, offset + length);
        close(descriptor);
    }
    return is_in_view(peer->arena, offset + length) ? peer->arena->start + offset : NULL;
}

static bool copy_in_arena(struct endpoint *endpoint, const struct transfer *transfer)
{
    void *remote = shm_map(endpoint, transfer->remote_address, transfer->length);

    if (remote && transfer->is_put)
        memcpy(remote, transfer->local, transfer->length);
    else if (remote)
        memcpy(transfer->local, remote, transfer->length);
    return remote != NULL;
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
           (copy_in_arena(endpoint, transfer) || copy_across(peer->address.pid, transfer));
}

bool shm_copy_pieces(struct endpoint *endpoint, bool is_put, void *bytes,
                     const struct iovec *pieces, size_t count)
{
    pid_t pid = ((struct shm_endpoint *)endpoint)->address.pid;
    struct iovec local = {bytes, 0};

    for (size_t i = 0; i < count; i++)
        local.iov_len += pieces[i].iov_len;
    return endpoint->can_transfer &&
           (is_put ? process_vm_writev : process_vm_readv)(pid, &local, 1, pieces, count, 0) ==
               (ssize_t)local.iov_len;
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

/* A rendezvous costs the time that the kernel takes to begin a copy, which is several times as long
 * on some machines as on others. This is how much a CPU could copy meanwhile. */
size_t shm_find_most_to_copy_twice(struct endpoint *endpoint)
{
    struct shm_link *shm = (struct shm_link *)endpoint->link;
    const struct shm_endpoint *peer = (struct shm_endpoint *)endpoint;
    long long least = SHM_MOST_TO_COPY_TWICE / BYTES_A_NANOSECOND;

    if (shm->most_to_copy_twice)
        return shm->most_to_copy_twice;
    for (int round = 0; round < TIMINGS && endpoint->can_transfer; round++) {
        long long start = link_now();

        shm_can_reach_memory(&peer->address);

        long long time = link_now() - start;
        least = time < least ? time : least;
    }
    return shm->most_to_copy_twice = (size_t)(least + 1) * BYTES_A_NANOSECOND;
}
