/* The writers' side of ucx_ring.h. */
#include "comm/link/ucx.h"

#include <string.h>

/* A write wakes nobody. So soon after another packet, the reader is still awake. */
enum {
    MOST_NANOSECONDS_BETWEEN = 500000
};

_Static_assert(offsetof(struct ucx_operation, bytes) - offsetof(struct ucx_operation, head) ==
                   offsetof(struct ring_slot, words),
               "a send is laid out like a slot");

bool ring_writer_admits(const struct ucx_operation *send)
{
    struct ucx_peer *peer = send->peer;
    struct ring_writer *writer = &peer->writer;
    long long before = writer->last_time;

    writer->last_time = link_now();
    if (send->is_parcel || send->pieces[1].length > 0 || send->length > RING_MOST_BYTES ||
        writer->written - writer->consumed == RING_SLOTS ||
        writer->last_time - before > MOST_NANOSECONDS_BETWEEN)
        return false;
    if (!writer->unpacked_key && ucx_link_of(peer)->library.ucp_ep_rkey_unpack(
                                     peer->handle, writer->key, &writer->unpacked_key) != UCS_OK)
        writer->unpacked_key = NULL;
    return writer->unpacked_key != NULL;
}

ucs_status_ptr_t ring_writer_put(struct ucx_operation *send, const ucp_request_param_t *parameters)
{
    struct ucx_peer *peer = send->peer;
    struct ring_writer *writer = &peer->writer;
    uint64_t slot = writer->address + writer->written % RING_SLOTS * sizeof(struct ring_slot);
    size_t padded = ring_count_words(send->length) * sizeof(uint64_t);

    memset((char *)send->bytes + send->length, 0, padded - send->length);
    send->head = (struct ring_head){.count = ++writer->written, .length = (uint32_t)send->length};
    send->head.digest = ring_find_digest(&send->head, send->bytes);
    return ucx_link_of(peer)->library.ucp_put_nbx(peer->handle, &send->head,
                                                  sizeof send->head + padded, slot,
                                                  writer->unpacked_key, parameters);
}

void ring_writer_disconnect(struct ucx_peer *peer)
{
    if (peer->writer.unpacked_key)
        ucx_link_of(peer)->library.ucp_rkey_destroy(peer->writer.unpacked_key);
    peer->writer.unpacked_key = NULL;
}
