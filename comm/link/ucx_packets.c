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

struct arrival {
    struct list node;
    struct prefix prefix;
    size_t length;
    uint64_t bytes[];
};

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

void ucx_commit(struct endpoint *endpoint, struct completion *completion)
{
    struct ucx_peer *peer = (struct ucx_peer *)endpoint;
    struct ucx_operation *send = ucx_link_of(peer)->reserved;
    ucp_request_param_t parameters = ucx_parameters(send);

    /* The layer above has its own rendezvous, and its credits bound what is sent eagerly. */
    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS;
    parameters.flags = UCP_AM_SEND_FLAG_EAGER;
    send->completion = completion;
    peer->sends_under_way++;
    ucx_follow(send, ucp_am_send_nbx(peer->handle, MESSAGE_ID, NULL, 0, send->bytes, send->length,
                                     &parameters));
}

/* What is no packet of ours becomes an empty one from nobody, which the layer above refuses. */
static ucs_status_t note_arrival(void *argument, const void *header, size_t header_length,
                                 void *data, size_t length, const ucp_am_recv_param_t *parameters)
{
    struct ucx_link *ucx = argument;
    bool is_packet = length >= sizeof(struct prefix) &&
                     length <= sizeof(struct prefix) + LINK_MOST_PACKET &&
                     !(parameters->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV);
    size_t packet_length = is_packet ? length - sizeof(struct prefix) : 0;
    struct arrival *arrival = malloc(sizeof *arrival + packet_length);

    (void)header;
    (void)header_length;
    if (!arrival) {
        ucx->link.host->lose(ucx->link.host, ucx->link.host->process, "it is out of memory");
        return UCS_OK;
    }
    *arrival = (struct arrival){.prefix.source = UINT32_MAX, .length = packet_length};
    if (is_packet) {
        memcpy(&arrival->prefix, data, sizeof arrival->prefix);
        memcpy(arrival->bytes, (char *)data + sizeof arrival->prefix, packet_length);
    }
    list_append(&ucx->arrived, &arrival->node);
    return UCS_OK;
}

ucs_status_t ucx_listen(struct ucx_link *ucx)
{
    ucp_am_handler_param_t handler = {
        .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                      UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG,
        .id = MESSAGE_ID,
        .flags = UCP_AM_FLAG_WHOLE_MSG,
        .cb = note_arrival,
        .arg = ucx,
    };

    return ucp_worker_set_am_recv_handler(ucx->worker, &handler);
}

static uint32_t number_of(const struct list *node)
{
    return OWNER_OF(node, struct arrival, node)->prefix.number;
}

static void deliver(struct link *link, struct arrival *arrival)
{
    link->host->deliver(link->host, link, arrival->prefix.source, arrival->bytes, arrival->length);
    free(arrival);
}

static void deliver_in_order(struct ucx_link *ucx, struct arrival *arrival)
{
    struct link *link = &ucx->link;
    struct ucx_peer *peer = arrival->prefix.source < link->host->process_count
                                ? ucx_find_peer(ucx, arrival->prefix.source)
                                : NULL;

    if (!peer) {
        arrival->length = 0;
        deliver(link, arrival);
        return;
    }

    struct list *place = &peer->early;
    while (place->previous != &peer->early &&
           (int32_t)(number_of(place->previous) - arrival->prefix.number) > 0)
        place = place->previous;
    list_append(place, &arrival->node);
    while (!list_is_empty(&peer->early) && number_of(peer->early.next) == peer->next_to_deliver) {
        peer->next_to_deliver++;
        deliver(link, OWNER_OF(list_take_first(&peer->early), struct arrival, node));
    }
}

bool ucx_poll(struct link *link)
{
    struct ucx_link *ucx = (struct ucx_link *)link;
    bool progressed = ucp_worker_progress(ucx->worker) > 0 || !list_is_empty(&ucx->finished) ||
                      !list_is_empty(&ucx->arrived);

    while (!list_is_empty(&ucx->finished))
        end_operation(OWNER_OF(list_take_first(&ucx->finished), struct ucx_operation, node));
    while (!list_is_empty(&ucx->arrived))
        deliver_in_order(ucx, OWNER_OF(list_take_first(&ucx->arrived), struct arrival, node));
    return progressed;
}

/* Arrivals and operations both start with their node. */
static void free_all(struct list *list)
{
    while (!list_is_empty(list))
        free(list_take_first(list));
}

void ucx_drop_packets(struct ucx_link *ucx)
{
    LIST_FOR_EACH (node, &ucx->known_peers)
        free_all(&OWNER_OF(node, struct ucx_peer, node)->early);
    free_all(&ucx->arrived);
    free_all(&ucx->finished);
    free_all(&ucx->spare);
}
