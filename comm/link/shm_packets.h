/* Writing a packet into an inbox, and reading one. A short message is little more than this, so the
 * core uses it directly. */
#ifndef COMM_LINK_SHM_PACKETS_H
#define COMM_LINK_SHM_PACKETS_H

#include "comm/link/shm.h"

enum {
    CELLS_WRITTEN_AHEAD = 16
};

/* For an endpoint without parcels. False unless `spare` bulk bytes stay free behind the packet. */
static inline __attribute__((always_inline)) bool
shm_claim(struct shm_endpoint *peer, uint32_t length, uint32_t spare, struct shm_claim *claim)
{
    struct inbox *inbox = peer->inbox;
    uint64_t claimed = atomic_load_explicit(&inbox->claimed, memory_order_relaxed);
    struct inbox_place end;

    do {
        end = inbox_unpack(claimed);
        claim->cell = inbox_cell(inbox, end);
        claim->bytes = inbox_advance(inbox, &end, length);
        if (!inbox_has_room(end, peer->consumed, spare)) {
            peer->consumed =
                inbox_unpack(atomic_load_explicit(&inbox->consumed, memory_order_acquire));
            if (!inbox_has_room(end, peer->consumed, spare))
                return false;
        }
    } while (!atomic_compare_exchange_weak_explicit(&inbox->claimed, &claimed, inbox_pack(end),
                                                    memory_order_relaxed, memory_order_relaxed));
    claim->turn = end.cell;
    claim->cell->source = peer->own_number;
    claim->cell->length = length;
    return true;
}

static inline void fetch_for_writing(const void *line)
{
#ifdef __x86_64__
    /* Unless it is told which CPU it builds for, gcc would fetch for reading. */
    __asm__("prefetchw %0" : : "m"(*(const char *)line));
#else
    __builtin_prefetch(line, 1);
#endif
}

/* For the next. */
void shm_ring(const struct shm_endpoint *peer);

/* No fence stands between the packet and the look at is_asleep, as that would cost every send. A
 * reader that falls asleep in that very moment misses the bell, so its first sleep must be short.
 */
static inline void shm_publish(const struct shm_endpoint *peer, struct shm_claim claim)
{
    struct inbox *inbox = peer->inbox;

    atomic_store_explicit(&claim.cell->turn, claim.turn, memory_order_release);
    /* The next claim would wait for its cell. The reader is not polling one that far ahead yet. */
    fetch_for_writing(&inbox->cells[(claim.turn + CELLS_WRITTEN_AHEAD) % INBOX_CELLS]);
    if (atomic_load_explicit(&inbox->is_asleep, memory_order_relaxed))
        shm_ring(peer);
}

/* The next packet's cell, or NULL. */
static inline const struct cell *shm_peek(const struct shm_link *shm)
{
    const struct cell *cell = inbox_cell(shm->inbox, shm->next);

    return atomic_load_explicit(&cell->turn, memory_order_acquire) == shm->next.cell + 1 ? cell
                                                                                         : NULL;
}

struct shm_packet {
    const char *bytes;
    uint32_t length; /* 0 for one that is too long, so that its handler refuses it */
    uint32_t source;
    struct inbox_place end;
};

static inline struct shm_packet shm_open_packet(const struct shm_link *shm, const struct cell *cell)
{
    uint64_t length = cell->length;
    struct shm_packet packet = {(const char *)cell->bytes,
                                (uint32_t)length,
                                cell->source,
                                {shm->next.cell + 1, shm->next.bulk}};

    if (__builtin_expect(length > CELL_BYTES, false)) {
        packet.length = length <= LINK_MOST_PACKET ? (uint32_t)length : 0;
        packet.end = shm->next;
        packet.bytes = (const char *)inbox_advance(shm->inbox, &packet.end, packet.length);
    }
    return packet;
}

static inline void shm_consume(struct shm_link *shm, const struct shm_packet *packet)
{
    shm->next = packet->end;
    atomic_store_explicit(&shm->inbox->consumed, inbox_pack(packet->end), memory_order_release);
}

#endif
