/* Packets go through inboxes (inbox.h). One that finds no room can wait as a parcel. */
#include "comm/link/shm_packets.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_PACKETS_A_POLL = 64
};

static void *claim(struct shm_endpoint *peer, size_t length)
{
    return shm_claim(peer, (uint32_t)length, 0, &peer->reserved) ? peer->reserved.bytes : NULL;
}

/* It is opened each time, so that a peer takes no descriptor. Open for reading too, the pipe cannot
 * raise SIGPIPE; and a full one wakes as well. */
void shm_ring(const struct shm_endpoint *peer)
{
    int doorbell =
        atomic_exchange(&peer->inbox->is_asleep, false)
            ? memory_file_open_known(peer->address.pid, peer->address.doorbell_descriptor,
                                     peer->address.doorbell_inode)
            : -1;

    if (doorbell >= 0) {
        (void)!write(doorbell, "", 1);
        close(doorbell);
    }
}

void shm_commit(struct endpoint *endpoint, struct completion *completion)
{
    struct shm_endpoint *peer = (struct shm_endpoint *)endpoint;

    (void)completion;
    shm_publish(peer, peer->reserved);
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

bool shm_poll(struct link *link)
{
    struct shm_link *shm = (struct shm_link *)link;
    const struct cell *cell;
    unsigned count = 0;

    for (; count < MOST_PACKETS_A_POLL && (cell = shm_peek(shm)); count++) {
        struct shm_packet packet = shm_open_packet(shm, cell);

        link->host->deliver(link->host, link, packet.source, packet.bytes, packet.length);
        shm_consume(shm, &packet);
    }
    return count > 0;
}

int shm_prepare_sleep(struct link *link)
{
    struct shm_link *shm = (struct shm_link *)link;

    atomic_store(&shm->inbox->is_asleep, true);
    atomic_thread_fence(memory_order_seq_cst);
    return shm_peek(shm) ? -1 : shm->doorbell[0];
}

void shm_end_sleep(struct link *link)
{
    struct shm_link *shm = (struct shm_link *)link;
    char rings[64];

    atomic_store(&shm->inbox->is_asleep, false);
    while (read(shm->doorbell[0], rings, sizeof rings) == sizeof rings)
        continue;
}
