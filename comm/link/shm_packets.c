/* Packets go through inboxes (inbox.h). One that finds no room can wait as a parcel. */
#include "comm/link/shm.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_PACKETS_A_POLL = 64,
    CELLS_WRITTEN_AHEAD = 16
};

static inline void *claim(struct shm_endpoint *peer, size_t length)
{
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
    cell->source = peer->endpoint.link->host->process;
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

/* It is opened each time, so that a peer takes no descriptor. Open for reading too, the pipe cannot
 * raise SIGPIPE; and a full one wakes as well. */
static void ring(const struct shm_endpoint *peer)
{
    int doorbell =
        memory_file_open_known(peer->pid, peer->doorbell_descriptor, peer->doorbell_inode);

    if (doorbell >= 0) {
        (void)!write(doorbell, "", 1);
        close(doorbell);
    }
}

/* No fence stands between the packet and the look at is_asleep, as that would cost every send. A
 * reader that falls asleep in that very moment misses the bell, so its first sleep must be short.
 */
void shm_commit(struct endpoint *endpoint, struct completion *completion)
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
        ring(peer);
}

static bool flush_parcels(struct shm_endpoint *peer)
{
    bool progressed = false;

    while (!list_is_empty(&peer->parcels)) {
        struct parcel *parcel = OWNER_OF(peer->parcels.next, struct parcel, node);
        void *packet = claim(peer, parcel->length);

        if (!packet)
            break;
        memcpy(packet, parcel->bytes, parcel->length);
        shm_commit(&peer->endpoint, NULL);
        free(list_take_first(&peer->parcels));
        peer->endpoint.parcel_count--;
        progressed = true;
    }
    return progressed;
}

bool shm_flush_parcels(struct link *link)
{
    struct shm_link *shm = (struct shm_link *)link;
    bool progressed = false;

    for (struct list *node = shm->overflowing.next, *next; node != &shm->overflowing; node = next) {
        struct shm_endpoint *peer = OWNER_OF(node, struct shm_endpoint, overflowing_node);

        next = node->next;
        progressed |= flush_parcels(peer);
        if (list_is_empty(&peer->parcels))
            list_remove(node);
    }
    shm->courier.is_wanted = !list_is_empty(&shm->overflowing);
    return progressed;
}

void shm_entrust(struct endpoint *endpoint, struct parcel *parcel)
{
    struct shm_endpoint *peer = (struct shm_endpoint *)endpoint;
    struct shm_link *shm = (struct shm_link *)endpoint->link;

    courier_enter(&shm->courier);
    if (list_is_empty(&peer->parcels))
        list_append(&shm->overflowing, &peer->overflowing_node);
    list_append(&peer->parcels, &parcel->node);
    endpoint->parcel_count++;
    shm->courier.is_wanted = true;
    courier_leave(&shm->courier);
}

__attribute__((noinline)) static void *reserve_after_parcels(struct shm_endpoint *peer,
                                                             size_t length)
{
    struct shm_link *shm = (struct shm_link *)peer->endpoint.link;

    courier_enter(&shm->courier);
    shm_flush_parcels(&shm->link);
    courier_leave(&shm->courier);
    return peer->endpoint.parcel_count == 0 ? claim(peer, length) : NULL;
}

/* An endpoint is the courier's for as long as it has parcels. */
void *shm_reserve(struct endpoint *endpoint, size_t length)
{
    struct shm_endpoint *peer = (struct shm_endpoint *)endpoint;

    return endpoint->parcel_count == 0 ? claim(peer, length) : reserve_after_parcels(peer, length);
}

static bool has_packet(struct shm_link *shm)
{
    return atomic_load_explicit(&inbox_cell(shm->inbox, shm->next)->turn, memory_order_acquire) ==
           shm->next.cell + 1;
}

bool shm_poll(struct link *link)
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

int shm_prepare_sleep(struct link *link)
{
    struct shm_link *shm = (struct shm_link *)link;

    atomic_store(&shm->inbox->is_asleep, true);
    atomic_thread_fence(memory_order_seq_cst);
    return has_packet(shm) ? -1 : shm->doorbell[0];
}

void shm_end_sleep(struct link *link)
{
    struct shm_link *shm = (struct shm_link *)link;
    char rings[64];

    atomic_store(&shm->inbox->is_asleep, false);
    while (read(shm->doorbell[0], rings, sizeof rings) == sizeof rings)
        continue;
}
