/* Puts the active messages that come into their order. */
#include "comm/link/shortage.h"
#include "comm/link/ucx.h"

#include <stdlib.h>
#include <string.h>

struct early_packet {
    struct list node;
    struct ucx_prefix prefix;
    size_t length;
    uint64_t bytes[];
};

struct ucx_peer *ucx_find_peer(struct ucx_link *ucx, unsigned process)
{
    struct ucx_peer *peer = ucx->peers[process];

    if (!peer && (peer = calloc(1, sizeof *peer))) {
        peer->endpoint = endpoint_usual(&ucx->link, process);
        peer->own_number = ucx->link.host->process;
        list_init(&peer->early);
        list_append(&ucx->known_peers, &peer->node);
        ucx->peers[process] = peer;
    }
    return peer;
}

static bool make_room(struct ucx_link *ucx, unsigned process)
{
    if (process < ucx->peer_count)
        return true;

    unsigned count = process + process / 2 + 1;
    struct ucx_peer **peers = reallocarray(ucx->peers, count, sizeof(struct ucx_peer *));
    if (!peers)
        return false;
    while (ucx->peer_count < count)
        peers[ucx->peer_count++] = NULL;
    ucx->peers = peers;
    return true;
}

bool ucx_link_admit(struct link *link, unsigned process, unsigned own_number)
{
    struct ucx_link *ucx = (struct ucx_link *)link;

    courier_enter(&ucx->courier);

    struct ucx_peer *peer = make_room(ucx, process) ? ucx_find_peer(ucx, process) : NULL;
    if (peer)
        peer->own_number = own_number;
    courier_leave(&ucx->courier);
    return peer != NULL;
}

void ucx_lose_peer(struct ucx_peer *peer, ucs_status_t status)
{
    struct link_host *host = peer->endpoint.link->host;
    struct advice advice = shortage_advise("");
    struct error cause;

    error_unmet(&cause, "%s%s%s", ucx_link_of(peer)->library.ucs_status_string(status),
                *advice.text ? ". " : "", advice.text);
    host->lose(host, peer->endpoint.process, cause.text);
}

static uint32_t number_of(const struct list *node)
{
    return OWNER_OF(node, struct early_packet, node)->prefix.number;
}

static void keep_early(struct ucx_peer *peer, struct ucx_prefix prefix, const void *bytes,
                       size_t length)
{
    struct early_packet *packet = malloc(sizeof *packet + length);
    struct list *place = &peer->early;

    if (!packet) {
        peer->failure = UCS_ERR_NO_MEMORY;
        ucx_link_of(peer)->has_news = true;
        return;
    }
    *packet = (struct early_packet){.prefix = prefix, .length = length};
    memcpy(packet->bytes, bytes, length);
    while (place->previous != &peer->early &&
           (int32_t)(number_of(place->previous) - prefix.number) > 0)
        place = place->previous;
    list_append(place, &packet->node);
}

/* False if it makes no sense. */
static bool take_notice(struct ucx_peer *peer, const char *bytes, size_t length)
{
    struct notice notice;

    if (length < sizeof notice || length > sizeof notice + LINK_MOST_KEY)
        return false;
    memcpy(&notice, bytes, sizeof notice);
    return ucx_link_of(peer)->take_notice(peer, &notice, bytes + sizeof notice,
                                          length - sizeof notice);
}

static void deliver(struct ucx_peer *peer, struct ucx_prefix prefix, const void *bytes,
                    size_t length)
{
    struct link *link = peer->endpoint.link;

    peer->next_to_deliver++;
    if (prefix.is_notice) {
        if (!ucx_link_of(peer)->is_closing && !take_notice(peer, bytes, length))
            link->host->deliver(link->host, link, peer->endpoint.process, NULL, 0);
        return;
    }
    peer->was_used = true;
    peer->unanswered_bytes = 0;
    peer->endpoint.is_clear = peer->handle && peer->next_to_send > 0 && peer->sends_under_way == 0;
    link->host->deliver(link->host, link, peer->endpoint.process, bytes, length);
    if (sizeof prefix + length <= RING_MOST_BYTES && !ucx_link_of(peer)->is_closing)
        ucx_link_of(peer)->note_short_packet(peer);
}

static void deliver_early(struct ucx_peer *peer)
{
    while (!list_is_empty(&peer->early) && number_of(peer->early.next) == peer->next_to_deliver) {
        struct early_packet *packet =
            OWNER_OF(list_take_first(&peer->early), struct early_packet, node);

        deliver(peer, packet->prefix, packet->bytes, packet->length);
        free(packet);
    }
}

void ucx_pass_on_news(struct ucx_link *ucx)
{
    struct link_host *host = ucx->link.host;

    ucx->has_news = false;
    if (ucx->has_stray_packet)
        host->deliver(host, &ucx->link, UINT32_MAX, NULL, 0);
    LIST_FOR_EACH (node, &ucx->known_peers) {
        struct ucx_peer *peer = OWNER_OF(node, struct ucx_peer, node);

        deliver_early(peer);
        if (peer->failure != UCS_OK)
            ucx_lose_peer(peer, peer->failure);
        peer->failure = UCS_OK;
    }
}

/* What is no packet of ours becomes an empty one, which the layer above refuses. */
void ucx_take_packet(struct ucx_link *ucx, const void *bytes, size_t length)
{
    struct link_host *host = ucx->link.host;
    struct ucx_prefix prefix = {.source = INT32_MAX};

    if (length >= sizeof prefix && length <= sizeof prefix + LINK_MOST_PACKET)
        memcpy(&prefix, bytes, sizeof prefix);

    struct ucx_peer *peer =
        prefix.source < ucx->peer_count ? ucx_find_peer(ucx, prefix.source) : NULL;
    ucx->has_news |= ucx->is_courier_working;
    if (!peer && ucx->is_courier_working) {
        ucx->has_stray_packet = true;
    } else if (!peer) {
        host->deliver(host, &ucx->link, prefix.source, NULL, 0);
    } else if (prefix.number == peer->next_to_deliver && !ucx->is_courier_working) {
        deliver(peer, prefix, (const char *)bytes + sizeof prefix, length - sizeof prefix);
        deliver_early(peer);
    } else {
        keep_early(peer, prefix, (const char *)bytes + sizeof prefix, length - sizeof prefix);
    }
}

static ucs_status_t take_message(void *ucx, const void *header, size_t header_length, void *data,
                                 size_t length, const ucp_am_recv_param_t *parameters)
{
    (void)header;
    (void)header_length;
    ucx_take_packet(ucx, data, parameters->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV ? 0 : length);
    return UCS_OK;
}

ucs_status_t ucx_listen(struct ucx_link *ucx)
{
    ucp_am_handler_param_t handler = {
        .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                      UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG,
        .id = UCX_MESSAGE_ID,
        .flags = UCP_AM_FLAG_WHOLE_MSG,
        .cb = take_message,
        .arg = ucx,
    };

    return ucx->library.ucp_worker_set_am_recv_handler(ucx->worker, &handler);
}
