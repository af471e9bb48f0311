/* Packets go through inboxes (inbox.h), which are memory files. */
#include "comm/link/shm.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    MOST_PACKETS_A_POLL = 64,
    CELLS_WRITTEN_AHEAD = 16
};

static void *shm_reserve(struct endpoint *endpoint, size_t length)
{
    struct shm_endpoint *peer = (struct shm_endpoint *)endpoint;
    struct inbox *inbox = peer->inbox;
    uint64_t claimed = atomic_load_explicit(&inbox->claimed, memory_order_relaxed);
    struct inbox_place end;
    unsigned char *bytes;

    do {
        end = inbox_unpack(claimed);
        bytes = inbox_advance(inbox, &end, (uint32_t)length);
        if (!inbox_has_room(end, peer->consumed)) {
            peer->consumed =
                inbox_unpack(atomic_load_explicit(&inbox->consumed, memory_order_acquire));
            if (!inbox_has_room(end, peer->consumed))
                return NULL;
        }
    } while (!atomic_compare_exchange_weak_explicit(&inbox->claimed, &claimed, inbox_pack(end),
                                                    memory_order_relaxed, memory_order_relaxed));
    peer->reserved = inbox_unpack(claimed);

    struct cell *cell = inbox_cell(inbox, peer->reserved);
    cell->source = endpoint->link->host->process;
    cell->length = length;
    return bytes;
}

static void fetch_for_writing(const void *line)
{
#ifdef __x86_64__
    /* Unless it is told which CPU it builds for, gcc would fetch for reading. */
    __asm__("prefetchw %0" : : "m"(*(const char *)line));
#else
    __builtin_prefetch(line, 1);
#endif
}

/* No fence stands between the packet and the look at is_asleep, as that would cost every send. A
 * reader that falls asleep in that very moment misses the bell, so its first sleep must be short.
 */
static void shm_commit(struct endpoint *endpoint, struct completion *completion)
{
    struct shm_endpoint *peer = (struct shm_endpoint *)endpoint;

    (void)completion;
    atomic_store_explicit(&inbox_cell(peer->inbox, peer->reserved)->turn, peer->reserved.cell + 1,
                          memory_order_release);
    /* The next claim would wait for its cell. The reader is not polling one that far ahead yet. */
    fetch_for_writing(
        &peer->inbox->cells[(peer->reserved.cell + CELLS_WRITTEN_AHEAD) % INBOX_CELLS]);
    if (atomic_load_explicit(&peer->inbox->is_asleep, memory_order_relaxed) &&
        atomic_exchange(&peer->inbox->is_asleep, false))
        (void)!write(peer->doorbell, "", 1); /* a full pipe wakes as well */
}

static bool has_packet(struct shm_link *shm)
{
    return atomic_load_explicit(&inbox_cell(shm->inbox, shm->next)->turn, memory_order_acquire) ==
           shm->next.cell + 1;
}

static bool shm_poll(struct link *link)
{
    struct shm_link *shm = (struct shm_link *)link;
    unsigned count = 0;

    for (; count < MOST_PACKETS_A_POLL && has_packet(shm); count++) {
        const struct cell *cell = inbox_cell(shm->inbox, shm->next);
        /* The handler refuses an empty packet, and so this one too. */
        uint32_t length = cell->length <= LINK_MOST_PACKET ? (uint32_t)cell->length : 0;

        link->host->deliver(link->host, link, cell->source,
                            inbox_advance(shm->inbox, &shm->next, length), length);
        atomic_store_explicit(&shm->inbox->consumed, inbox_pack(shm->next), memory_order_release);
    }
    return count > 0;
}

static bool attach(struct shm_endpoint *peer, const struct shm_address *address)
{
    int descriptor = memory_file_open(address->pid, address->inbox_descriptor);

    if (descriptor < 0)
        return false;
    peer->inbox = memory_file_map(descriptor, sizeof *peer->inbox);
    close(descriptor);
    if (!peer->inbox)
        return false;
    /* Opened for reading too, the pipe cannot raise SIGPIPE. */
    if (peer->inbox->cookie == address->cookie &&
        (peer->doorbell = memory_file_open(address->pid, address->doorbell_descriptor)) >= 0)
        return true;
    munmap(peer->inbox, sizeof *peer->inbox);
    return false;
}

static struct endpoint *shm_connect(struct link *link, unsigned process, const void *address_bytes,
                                    size_t address_length, struct error *error)
{
    struct shm_link *shm = (struct shm_link *)link;
    struct shm_endpoint *peer = calloc(1, sizeof *peer);
    struct shm_address address = {0};

    memcpy(&address, address_bytes, address_length == sizeof address ? sizeof address : 0);
    errno = EINVAL;
    if (!peer || !attach(peer, &address)) {
        error_unmet(error,
                    "its shared memory cannot be opened (%s). It has died; or it is in another "
                    "container, and the job needs LAMA_MPI_LINK=ucx",
                    strerror(errno));
        free(peer);
        return NULL;
    }
    peer->endpoint = endpoint_usual(link, process);
    peer->endpoint.can_transfer = shm->cross_memory && shm_can_reach_memory(&address);
    peer->endpoint.commits_at_once = true;
    peer->consumed = inbox_unpack(atomic_load(&peer->inbox->consumed));
    peer->pid = address.pid;
    list_append(&shm->endpoints, &peer->node);
    return &peer->endpoint;
}

static int shm_prepare_sleep(struct link *link)
{
    struct shm_link *shm = (struct shm_link *)link;

    atomic_store(&shm->inbox->is_asleep, true);
    atomic_thread_fence(memory_order_seq_cst);
    return has_packet(shm) ? -1 : shm->doorbell[0];
}

static void shm_end_sleep(struct link *link)
{
    struct shm_link *shm = (struct shm_link *)link;
    char rings[64];

    atomic_store(&shm->inbox->is_asleep, false);
    while (read(shm->doorbell[0], rings, sizeof rings) == sizeof rings)
        continue;
}

/* A process that has ended has no program, even while it waits to be reaped. */
static bool is_alive(const struct shm_endpoint *peer)
{
    char path[sizeof "/proc/-2147483648/exe"];
    char target[1];

    snprintf(path, sizeof path, "/proc/%d/exe", peer->pid);
    return readlink(path, target, sizeof target) >= 0 || (errno != ENOENT && errno != ESRCH);
}

static void shm_check_peers(struct link *link)
{
    LIST_FOR_EACH (node, &((struct shm_link *)link)->endpoints) {
        const struct shm_endpoint *peer = OWNER_OF(node, struct shm_endpoint, node);

        if (!is_alive(peer) && !atomic_load(&peer->inbox->is_closed))
            link->host->lose(link->host, peer->endpoint.process, "its process has ended");
    }
}

static void shm_close(struct link *link)
{
    struct shm_link *shm = (struct shm_link *)link;

    while (!list_is_empty(&shm->endpoints)) {
        struct shm_endpoint *peer =
            OWNER_OF(list_take_first(&shm->endpoints), struct shm_endpoint, node);

        if (peer->arena)
            munmap(peer->arena, peer->inbox->arena_size);
        munmap(peer->inbox, sizeof *peer->inbox);
        close(peer->doorbell);
        free(peer);
    }
    if (shm->inbox) {
        atomic_store(&shm->inbox->is_closed, true);
        munmap(shm->inbox, sizeof *shm->inbox);
    }
    arena_close(&shm->arena);
    close(shm->address.inbox_descriptor);
    close(shm->doorbell[0]);
    close(shm->doorbell[1]);
    free(shm);
}

static bool create_inbox(struct shm_link *shm)
{
    struct shm_address *address = &shm->address;

    address->inbox_descriptor = memory_file_create("lama-inbox", sizeof *shm->inbox);
    if (address->inbox_descriptor < 0 ||
        !(shm->inbox = memory_file_map(address->inbox_descriptor, sizeof *shm->inbox)) ||
        pipe2(shm->doorbell, O_CLOEXEC | O_NONBLOCK) != 0 ||
        getrandom(&address->cookie, sizeof address->cookie, 0) != sizeof address->cookie)
        return false;
    address->pid = getpid();
    address->doorbell_descriptor = shm->doorbell[1];
    address->cookie_address = (uintptr_t)&address->cookie;
    shm->inbox->cookie = address->cookie;
    return true;
}

struct link *shm_link_open(struct link_host *host, bool cross_memory, struct error *error)
{
    struct shm_link *shm = calloc(1, sizeof *shm);

    if (!shm) {
        error_no_memory(error);
        return NULL;
    }
    shm->link = (struct link){
        .kind = LINK_SHM,
        .host = host,
        .address = &shm->address,
        .address_length = sizeof shm->address,
        .connect = shm_connect,
        .reserve = shm_reserve,
        .commit = shm_commit,
        .allocate = shm_allocate,
        .deallocate = shm_deallocate,
        .transfer = shm_transfer,
        .poll = shm_poll,
        .prepare_sleep = shm_prepare_sleep,
        .end_sleep = shm_end_sleep,
        .check_peers = shm_check_peers,
        .close = shm_close,
    };
    shm->cross_memory = cross_memory;
    shm->doorbell[0] = shm->doorbell[1] = -1;
    list_init(&shm->endpoints);
    if (!create_inbox(shm)) {
        error_unmet(error, "cannot make shared memory: %s", strerror(errno));
        shm_close(&shm->link);
        return NULL;
    }
    /* Under Yama this admits the launcher and its descendants, which are our peers, and no others.
     */
    if (cross_memory)
        prctl(PR_SET_PTRACER, getppid());
    return &shm->link;
}
