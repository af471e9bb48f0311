/* The readers' side of ucx_ring.h. */
#include "comm/link/ucx.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_SCORE = 16,
    PACKETS_A_PERIOD = 1024
};

struct ring {
    _Alignas(64) struct ring_slot slots[RING_SLOTS];
    struct ucx_peer *writer; /* NULL while it is free */
    uint32_t consumed;
    bool is_revoked;
};

static unsigned update_score(struct ucx_peer *peer)
{
    unsigned period = (unsigned)(ucx_link_of(peer)->rings.short_packets / PACKETS_A_PERIOD);
    unsigned age = period - peer->reader.period;

    peer->reader.period = period;
    return peer->reader.score = age < 32 ? peer->reader.score >> age : 0;
}

static bool open_rings(struct ucx_link *ucx)
{
    struct rings *rings = &ucx->rings;
    size_t size = ucx->settings.ring_count * sizeof *rings->all;

    if (rings->all || rings->has_failed)
        return !rings->has_failed;
    rings->all = aligned_alloc(_Alignof(struct ring), size);
    rings->has_failed = !rings->all || !ucx_register_region(&ucx->link, memset(rings->all, 0, size),
                                                            size, &rings->region);
    return !rings->has_failed;
}

/* A free one, or else that of the least busy writer; or NULL if all are being revoked. */
static struct ring *choose_ring(struct ucx_link *ucx)
{
    struct ring *chosen = NULL;

    for (struct ring *ring = ucx->rings.all; ring < ucx->rings.all + ucx->settings.ring_count;
         ring++) {
        if (!ring->writer)
            return ring;
        if (!ring->is_revoked &&
            (!chosen || update_score(ring->writer) < update_score(chosen->writer)))
            chosen = ring;
    }
    return chosen;
}

static void offer_ring(struct ucx_peer *peer)
{
    struct ucx_link *ucx = ucx_link_of(peer);
    struct ring *ring = open_rings(ucx) ? choose_ring(ucx) : NULL;

    if (ring && !ring->writer) {
        unsigned end = (unsigned)(ring - ucx->rings.all) + 1;

        *ring = (struct ring){.writer = peer};
        peer->reader.ring = ring;
        ucx->counters.ring_offers++;
        ucx->rings.used = end > ucx->rings.used ? end : ucx->rings.used;
        ucx_send_notice(peer, (struct notice){NOTICE_RING_OFFER, (uintptr_t)ring->slots},
                        &ucx->rings.region);
    } else if (ring && peer->reader.score > 2 * update_score(ring->writer)) {
        ring->is_revoked =
            ucx_send_notice(ring->writer, (struct notice){.kind = NOTICE_RING_REVOKE}, NULL);
    }
}

/* A process of another job could end without giving its ring back. */
void rings_note_short_packet(struct ucx_peer *peer)
{
    struct ucx_link *ucx = ucx_link_of(peer);
    const struct ucx_settings *settings = &ucx->settings;

    if (settings->ring_count == 0 || peer->endpoint.process >= ucx->link.host->process_count ||
        (settings->rings_need_rdma && peer->address && !peer->is_rdma))
        return;
    ucx->rings.short_packets++;
    peer->reader.score = update_score(peer) + 1;
    if (!peer->reader.ring && peer->reader.score % LEAST_SCORE == 0 && ucx_reach(peer) &&
        (peer->is_rdma || !settings->rings_need_rdma))
        offer_ring(peer);
}

/* Every offer of a peer's has the same key. */
static bool take_offer(struct ring_writer *writer, uint64_t address, const void *key,
                       size_t key_length)
{
    if (!writer->key && key_length > 0 && (writer->key = malloc(key_length)))
        memcpy(writer->key, key, key_length);
    writer->address = writer->key ? address : 0;
    writer->written = writer->consumed = 0;
    return true;
}

bool rings_take_notice(struct ucx_peer *peer, const struct notice *notice, const void *key,
                       size_t key_length)
{
    switch (notice->kind) {
    case NOTICE_RING_OFFER:
        return take_offer(&peer->writer, notice->value, key, key_length);
    case NOTICE_RING_CREDIT:
        peer->writer.consumed = (uint32_t)notice->value;
        return true;
    case NOTICE_RING_REVOKE:
        peer->writer.address = 0;
        ucx_send_notice(peer, (struct notice){.kind = NOTICE_RING_RELEASE}, NULL);
        return true;
    case NOTICE_RING_RELEASE:
        if (!peer->reader.ring)
            return false;
        peer->reader.ring->writer = NULL;
        peer->reader.ring = NULL;
        return true;
    default:
        return false;
    }
}

/* The device writes it behind the compiler's back. */
static bool read_slot(const struct ring *ring, struct ring_slot *copy)
{
    const volatile struct ring_slot *slot = &ring->slots[ring->consumed % RING_SLOTS];

    if (!ring->writer || slot->head.count != ring->consumed + 1)
        return false;
    copy->head = (struct ring_head){slot->head.digest, ring->consumed + 1, slot->head.length};
    if (copy->head.length > RING_MOST_BYTES)
        return false;
    for (size_t i = 0; i < ring_count_words(copy->head.length); i++)
        copy->words[i] = slot->words[i];
    atomic_thread_fence(memory_order_acquire);
    return ring_find_digest(&copy->head, copy->words) == copy->head.digest;
}

bool rings_poll(struct ucx_link *ucx)
{
    bool progressed = false;
    struct ring_slot slot;

    for (unsigned i = 0; i < ucx->rings.used; i++) {
        struct ring *ring = &ucx->rings.all[i];

        for (int count = 0; count < RING_SLOTS && read_slot(ring, &slot); count++) {
            if (++ring->consumed % (RING_SLOTS / 2) == 0)
                ucx_send_notice(ring->writer, (struct notice){NOTICE_RING_CREDIT, ring->consumed},
                                NULL);
            ucx_take_packet(ucx, slot.words, slot.head.length);
            ucx->counters.ring_packets++;
            progressed = true;
        }
    }
    return progressed;
}

bool rings_have_packet(const struct ucx_link *ucx)
{
    struct ring_slot slot;

    for (unsigned i = 0; i < ucx->rings.used; i++)
        if (read_slot(&ucx->rings.all[i], &slot))
            return true;
    return false;
}

void rings_close(struct ucx_link *ucx)
{
    if (ucx->rings.region.registration)
        ucx_release_region(&ucx->link, &ucx->rings.region);
    free(ucx->rings.all);
    ucx->rings = (struct rings){.has_failed = true};
}
