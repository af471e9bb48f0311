/* Checks each packet before anything trusts it. A handler checks what concerns its request. */
#include "comm/core/delivery.h"

#include "comm/core/protocol.h"

#include <string.h>

static bool is_valid_key(const struct match_key *key)
{
    return key->source >= 0 && key->tag >= 0;
}

/* Headers are copied, as a peer could change them in shared memory after they were checked. */
static bool take_eager(struct peer *peer, const char *bytes, size_t length)
{
    struct match_key key;

    if (length < sizeof(struct eager_packet))
        return false;
    memcpy(&key, bytes + offsetof(struct eager_packet, key), sizeof key);
    if (!is_valid_key(&key))
        return false;
    receive_take_eager(peer, &key, bytes + sizeof(struct eager_packet),
                       length - sizeof(struct eager_packet));
    return true;
}

static bool take_rts(struct peer *peer, const char *bytes, size_t length)
{
    struct rts_packet rts;

    if (length < sizeof rts)
        return false;
    memcpy(&rts, bytes, sizeof rts);
    length -= sizeof rts;
    if (!is_valid_key(&rts.envelope.key) || rts.send == NO_REQUEST || rts.size > PTRDIFF_MAX ||
        ((rts.flags & RTS_IS_STARVED) && (rts.flags != RTS_IS_STARVED || length > 0)) ||
        (rts.flags & RTS_HAS_PAYLOAD ? length != rts.size : length > LINK_MOST_KEY))
        return false;
    receive_take_rts(peer, &rts, bytes + sizeof rts, length);
    return true;
}

static bool take_range(struct peer *peer, const char *bytes, size_t length)
{
    struct range_packet range;

    if (length < sizeof range)
        return false;
    memcpy(&range, bytes, sizeof range);
    bytes += sizeof range;
    length -= sizeof range;

    switch (range.header.kind) {
    case PACKET_FIN:
        return send_take_fin(peer, &range);
    case PACKET_CTS:
    case PACKET_FETCH:
    case PACKET_OFFER:
        return length <= LINK_MOST_KEY && send_take_cts(peer, &range, bytes, length);
    case PACKET_FRAGMENT:
        return length == range.length && slice_take_fragment(peer, &range, bytes);
    case PACKET_FILLED:
        return slice_take_filled(peer, &range);
    case PACKET_WAKE:
        return true;
    case PACKET_CREDIT:
        return send_take_credit(peer, &range);
    case PACKET_WITHDRAW:
    case PACKET_HOLD:
    case PACKET_KEEP:
    case PACKET_DROP:
        cancel_take_order(peer, &range);
        return true;
    case PACKET_WITHDRAWN:
    case PACKET_HELD:
        return cancel_take_answer(peer, &range);
    default:
        return false;
    }
}

/* NULL unless it is here, and the packet's source is in the process that has sent it. */
static inline struct rank *find_destination(struct process *process, const struct header *header,
                                            unsigned source)
{
    const struct hosting *hosting = process->hosting;
    struct rank *rank = process->current_rank;

    if (!hosting)
        return header->destination == rank->world_rank && (unsigned)header->source == source ? rank
                                                                                             : NULL;
    rank = header->destination >= 0 && header->destination < hosting->place_count
               ? hosting->ranks[header->destination]
               : NULL;
    if (!rank || header->source < 0 || header->source >= rank->world_size ||
        hosting->homes[header->source] != source)
        return NULL;
    rank->packets_received++;
    rank_wake(rank);
    return rank;
}

static bool take_packet(struct process *process, struct link *link, unsigned source,
                        const char *bytes, size_t length)
{
    struct header header;

    if (length < sizeof header)
        return false;
    memcpy(&header, bytes, sizeof header);

    struct rank *rank = find_destination(process, &header, source);
    if (!rank || header.source < 0 || header.source >= rank->peer_count)
        return false;

    struct peer *peer = rank_peer(rank, header.source);
    peer->arrives_by = link->kind;
    if (header.kind == PACKET_EAGER)
        return take_eager(peer, bytes, length);
    if (header.kind == PACKET_RTS)
        return take_rts(peer, bytes, length);
    if (header.kind < PACKET_KIND_COUNT && process->handlers[header.kind])
        return process->handlers[header.kind](peer, bytes, length);
    return take_range(peer, bytes, length);
}

void delivery_take_packet(struct link_host *host, struct link *link, unsigned source,
                          const void *packet, size_t length)
{
    struct process *process = OWNER_OF(host, struct process, host);

    if (!take_packet(process, link, source, packet, length))
        process_abort(process, 1, "a packet that claims to be from %s %u breaks the protocol",
                      process_noun(process), source);
}
