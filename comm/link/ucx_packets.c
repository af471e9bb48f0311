/* Packets as UCP active messages. Those are not ordered, least of all over several ports, so each
 * starts with its number. */
#include "comm/link/ucx.h"

#include <stdlib.h>
#include <string.h>

enum {
    MESSAGE_ID = 0,
    MOST_SENDS_UNDER_WAY = 16
};

struct prefix {
    uint32_t source;
    uint32_t number;
};

struct early_packet {
    struct list node;
    uint32_t number;
    size_t length;
    uint64_t bytes[];
};

struct ucx_peer *ucx_find_peer(struct ucx_link *ucx, unsigned process)
{
    struct ucx_peer *peer = ucx->peers[process];

    if (!peer && (peer = calloc(1, sizeof *peer))) {
        peer->endpoint = endpoint_usual(&ucx->link, process);
        list_init(&peer->early);
        list_append(&ucx->known_peers, &peer->node);
        ucx->peers[process] = peer;
    }
    return peer;
}

static void end_operation(struct ucx_operation *operation)
{
    struct ucx_peer *peer = operation->peer;
    struct ucx_link *ucx = ucx_link_of(peer);
    struct completion *completion = operation->completion;
    ucs_status_t status = operation->status;

    if (operation->remote_key) {
        ucp_rkey_destroy(operation->remote_key);
        free(operation);
    } else {
        peer->sends_under_way--;
        list_append(ucx->spare.next, &operation->node);
    }
    if (status == UCS_OK)
        completion_release(completion);
    else
        ucx->link.host->lose(ucx->link.host, peer->endpoint.process, ucs_status_string(status));
}

static void note_end(void *request, ucs_status_t status, void *argument)
{
    struct ucx_operation *operation = argument;

    operation->status = status;
    list_append(&ucx_link_of(operation->peer)->finished, &operation->node);
    ucp_request_free(request);
}

ucp_request_param_t ucx_parameters(struct ucx_operation *operation)
{
    return (ucp_request_param_t){
        .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
        .cb.send = note_end,
        .user_data = operation,
    };
}

void ucx_follow(struct ucx_operation *operation, ucs_status_ptr_t request)
{
    if (UCS_PTR_STATUS(request) == UCS_OK)
        operation->completion = NULL;
    completion_hold(operation->completion);
    if (!UCS_PTR_IS_PTR(request)) {
        operation->status = UCS_PTR_STATUS(request);
        end_operation(operation);
    }
}

void *ucx_reserve(struct endpoint *endpoint, size_t length)
{
    struct ucx_peer *peer = (struct ucx_peer *)endpoint;
    struct ucx_link *ucx = ucx_link_of(peer);

    if (peer->sends_under_way >= MOST_SENDS_UNDER_WAY)
        return NULL;

    struct ucx_operation *send =
        list_is_empty(&ucx->spare)
            ? malloc(sizeof *send + sizeof(struct prefix) + LINK_MOST_PACKET)
            : OWNER_OF(list_take_first(&ucx->spare), struct ucx_operation, node);
    if (!send)
        return NULL;
    *send = (struct ucx_operation){.peer = peer, .length = sizeof(struct prefix) + length};
    ucx->reserved = send;

    struct prefix prefix = {ucx->link.host->process, peer->next_to_send++};
    memcpy(send->bytes, &prefix, sizeof prefix);
    return (char *)send->bytes + sizeof prefix;
}

static void send_reserved(struct ucx_peer *peer, const void *buffer, size_t count,
                          ucp_datatype_t type, struct completion *completion)
{
    struct ucx_operation *send = ucx_link_of(peer)->reserved;
    ucp_request_param_t parameters = ucx_parameters(send);

    /* The layer above has its own rendezvous, and its credits bound what is sent eagerly. */
    parameters.op_attr_mask |=
        UCP_OP_ATTR_FIELD_FLAGS | (type == UCP_DATATYPE_IOV ? UCP_OP_ATTR_FIELD_DATATYPE : 0);
    parameters.flags = UCP_AM_SEND_FLAG_EAGER;
    parameters.datatype = type;
    send->completion = completion;
    peer->sends_under_way++;
    ucx_follow(send,
               ucp_am_send_nbx(peer->handle, MESSAGE_ID, NULL, 0, buffer, count, &parameters));
}

void ucx_commit(struct endpoint *endpoint, struct completion *completion)
{
    struct ucx_peer *peer = (struct ucx_peer *)endpoint;
    const struct ucx_operation *send = ucx_link_of(peer)->reserved;

    send_reserved(peer, send->bytes, send->length, UCP_DATATYPE_CONTIG, completion);
}

void ucx_commit_with(struct endpoint *endpoint, const void *bytes, size_t length,
                     struct completion *completion)
{
    struct ucx_peer *peer = (struct ucx_peer *)endpoint;
    struct ucx_operation *send = ucx_link_of(peer)->reserved;

    send->pieces[0] = (ucp_dt_iov_t){send->bytes, send->length};
    send->pieces[1] = (ucp_dt_iov_t){(void *)bytes, length};
    send_reserved(peer, send->pieces, 2, UCP_DATATYPE_IOV, completion);
}

static uint32_t number_of(const struct list *node)
{
    return OWNER_OF(node, struct early_packet, node)->number;
}

static void keep_early(struct ucx_peer *peer, uint32_t number, const void *bytes, size_t length)
{
    struct link_host *host = peer->endpoint.link->host;
    struct early_packet *packet = malloc(sizeof *packet + length);
    struct list *place = &peer->early;

    if (!packet) {
        host->lose(host, host->process, "it is out of memory");
        return;
    }
    *packet = (struct early_packet){.number = number, .length = length};
    memcpy(packet->bytes, bytes, length);
    while (place->previous != &peer->early && (int32_t)(number_of(place->previous) - number) > 0)
        place = place->previous;
    list_append(place, &packet->node);
}

static void deliver_in_order(struct ucx_peer *peer, const void *bytes, size_t length)
{
    struct link *link = peer->endpoint.link;

    link->host->deliver(link->host, link, peer->endpoint.process, bytes, length);
    for (peer->next_to_deliver++;
         !list_is_empty(&peer->early) && number_of(peer->early.next) == peer->next_to_deliver;
         peer->next_to_deliver++) {
        struct early_packet *packet =
            OWNER_OF(list_take_first(&peer->early), struct early_packet, node);

        link->host->deliver(link->host, link, peer->endpoint.process, packet->bytes,
                            packet->length);
        free(packet);
    }
}

/* What is no packet of ours becomes an empty one, which the layer above refuses. */
static ucs_status_t take_arrival(void *argument, const void *header, size_t header_length,
                                 void *data, size_t length, const ucp_am_recv_param_t *parameters)
{
    struct ucx_link *ucx = argument;
    struct link_host *host = ucx->link.host;
    struct prefix prefix = {.source = UINT32_MAX};

    (void)header;
    (void)header_length;
    if (length >= sizeof prefix && length <= sizeof prefix + LINK_MOST_PACKET &&
        !(parameters->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV))
        memcpy(&prefix, data, sizeof prefix);

    struct ucx_peer *peer =
        prefix.source < host->process_count ? ucx_find_peer(ucx, prefix.source) : NULL;
    if (!peer)
        host->deliver(host, &ucx->link, prefix.source, NULL, 0);
    else if (prefix.number == peer->next_to_deliver)
        deliver_in_order(peer, (char *)data + sizeof prefix, length - sizeof prefix);
    else
        keep_early(peer, prefix.number, (char *)data + sizeof prefix, length - sizeof prefix);
    return UCS_OK;
}

ucs_status_t ucx_listen(struct ucx_link *ucx)
{
    ucp_am_handler_param_t handler = {
        .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                      UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG,
        .id = MESSAGE_ID,
        .flags = UCP_AM_FLAG_WHOLE_MSG,
        .cb = take_arrival,
        .arg = ucx,
    };

    return ucp_worker_set_am_recv_handler(ucx->worker, &handler);
}

bool ucx_poll(struct link *link)
{
    struct ucx_link *ucx = (struct ucx_link *)link;
    bool progressed = ucp_worker_progress(ucx->worker) > 0 || !list_is_empty(&ucx->finished);

    while (!list_is_empty(&ucx->finished))
        end_operation(OWNER_OF(list_take_first(&ucx->finished), struct ucx_operation, node));
    return progressed;
}

/* Early packets and operations both start with their node. */
static void free_all(struct list *list)
{
    while (!list_is_empty(list))
        free(list_take_first(list));
}

void ucx_drop_packets(struct ucx_link *ucx)
{
    LIST_FOR_EACH (node, &ucx->known_peers)
        free_all(&OWNER_OF(node, struct ucx_peer, node)->early);
    free_all(&ucx->finished);
    free_all(&ucx->spare);
}
