/* Sends packets as UCP active messages. UCX holds one back while its peer has no room, or has not
 * accepted the connection yet; the courier then sees it off. */
#include "comm/link/ucx.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SENDS_UNDER_WAY = 16,
    MOST_TO_JOIN = 4096,
    MOST_BYTES_ON_A_CLEAR_WAY = 4096,
    MOST_POLLS_OF_THE_COURIER = 256
};

_Static_assert(sizeof(struct ucx_prefix) + LINK_MOST_PACKET <= 1 << UCX_MOST_ORDER, "one fits");

/* NULL without memory. */
static struct ucx_operation *create_send(struct ucx_peer *peer, size_t length, bool is_notice)
{
    struct ucx_prefix prefix = {peer->own_number & INT32_MAX, is_notice, peer->next_to_send};
    size_t total = sizeof prefix + length;
    int order = 64 - __builtin_clzll((total - 1) | ((1U << UCX_LEAST_ORDER) - 1));
    struct spare_sends *spares = &ucx_link_of(peer)->spares[order];
    struct ucx_operation *send =
        spares->count > 0 ? OWNER_OF(list_take_first(&spares->list), struct ucx_operation, node)
                          : malloc(sizeof *send + ((size_t)1 << order));

    if (!send)
        return NULL;
    spares->count -= spares->count > 0;
    *send = (struct ucx_operation){.peer = peer, .order = order, .length = total};
    memcpy(send->bytes, &prefix, sizeof prefix);
    peer->next_to_send++;
    return send;
}

static char *packet_of(struct ucx_operation *send)
{
    return (char *)send->bytes + sizeof(struct ucx_prefix);
}

static void end_send(struct ucx_operation *send)
{
    struct spare_sends *spares = &ucx_link_of(send->peer)->spares[send->order];

    send->peer->sends_under_way--;
    if (send->is_parcel)
        send->peer->endpoint.parcel_count--;
    if (spares->count == MOST_SENDS_UNDER_WAY) {
        free(send);
    } else {
        list_append(spares->list.next, &send->node);
        spares->count++;
    }
}

static void end_operation(struct ucx_operation *operation)
{
    struct ucx_peer *peer = operation->peer;
    struct completion *completion = operation->completion;
    ucs_status_t status = operation->status;

    if (operation->order) {
        end_send(operation);
    } else {
        if (operation->remote_key)
            ucx_link_of(peer)->library.ucp_rkey_destroy(operation->remote_key);
        peer->transfers_under_way--;
        free(operation);
    }
    /* That is how a loan ends that is declined. */
    if (status == UCS_OK || status == UCS_ERR_MESSAGE_TRUNCATED)
        completion_release(completion);
    else
        ucx_lose_peer(peer, status);
}

void ucx_note_end(void *request, ucs_status_t status, void *argument)
{
    struct ucx_operation *operation = argument;
    struct ucx_link *ucx = ucx_link_of(operation->peer);

    operation->status = status;
    list_remove(&operation->node);
    list_append(&ucx->finished, &operation->node);
    ucx->library.ucp_request_free(request);
}

ucp_request_param_t ucx_parameters(struct ucx_operation *operation)
{
    list_init(&operation->node);
    return (ucp_request_param_t){
        .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
        .cb.send = ucx_note_end,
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
    ucx->reserved = create_send(peer, length, false);
    return ucx->reserved ? packet_of(ucx->reserved) : NULL;
}

static void leave_to_courier(struct ucx_link *ucx, struct ucx_operation *send)
{
    list_append(&ucx->entrusted, &send->node);
    ucx->courier.is_wanted = send->peer->needs_flush = true;
}

static void *start_packing(void *context, const void *send, size_t count)
{
    (void)context;
    (void)count;
    return (void *)send;
}

static size_t measure_packet(void *send)
{
    return ((struct ucx_operation *)send)->length;
}

static size_t pack(void *state, size_t offset, void *packed, size_t room)
{
    const struct ucx_operation *send = state;
    size_t length = send->length - offset < room ? send->length - offset : room;

    memcpy(packed, (const char *)send->bytes + offset, length);
    return length;
}

static void finish_packing(void *send)
{
    (void)send;
}

ucs_status_t ucx_create_packing_type(struct ucx_link *ucx)
{
    static const ucp_generic_dt_ops_t operations = {.start_pack = start_packing,
                                                    .packed_size = measure_packet,
                                                    .pack = pack,
                                                    .finish = finish_packing};

    return ucx->library.ucp_dt_create_generic(&operations, NULL, &ucx->packing_type);
}

/* The packet goes on with the second piece, if that has any bytes. The layer above has its own
 * rendezvous, and its credits bound what is sent eagerly.
 *
 * Over TCP, UCX would give the kernel a short message in three pieces, which takes 0.3 us longer
 * than one. It joins those of a type that must be packed. */
static ucs_status_ptr_t send_message(struct ucx_operation *send, ucp_request_param_t *parameters)
{
    const struct ucx_link *ucx = ucx_link_of(send->peer);
    void *buffer = send->bytes;
    size_t count = send->length;

    parameters->op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS;
    parameters->flags = UCP_AM_SEND_FLAG_EAGER;
    if (send->pieces[1].length > 0) {
        parameters->op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
        parameters->datatype = UCP_DATATYPE_IOV;
        buffer = send->pieces;
        count = 2;
    } else if (send->peer->is_tcp && send->length <= MOST_TO_JOIN) {
        parameters->op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
        parameters->datatype = ucx->packing_type;
        buffer = send;
        count = 1;
    }
    return ucx->library.ucp_am_send_nbx(send->peer->handle, UCX_MESSAGE_ID, NULL, 0, buffer, count,
                                        parameters);
}

static void start_send(struct ucx_operation *send, struct completion *completion)
{
    struct ucx_peer *peer = send->peer;
    struct ucx_link *ucx = ucx_link_of(peer);
    ucp_request_param_t parameters = ucx_parameters(send);
    bool is_left = send->is_parcel || (!completion && peer->endpoint.is_clear);

    send->completion = completion;
    peer->sends_under_way++;
    peer->unanswered_bytes += send->length + send->pieces[1].length;
    peer->endpoint.is_clear &= peer->unanswered_bytes <= MOST_BYTES_ON_A_CLEAR_WAY;
    courier_enter(&ucx->courier);

    ucs_status_ptr_t request = !ucx_use(peer) ? UCS_STATUS_PTR(UCS_ERR_UNREACHABLE)
                               : peer->writer.address && ring_writer_admits(send)
                                   ? ring_writer_put(send, &parameters)
                                   : send_message(send, &parameters);
    if (UCS_PTR_IS_PTR(request) && is_left) {
        leave_to_courier(ucx, send);
    } else if (UCS_PTR_IS_PTR(request) && send->pieces[1].length == 0) {
        send->stalled_since = link_now();
        list_append(&ucx->stalled, &send->node);
    }
    ucx_follow(send, request);
    courier_leave(&ucx->courier);
}

void ucx_commit(struct endpoint *endpoint, struct completion *completion)
{
    start_send(((struct ucx_link *)endpoint->link)->reserved, completion);
}

void ucx_commit_with(struct endpoint *endpoint, const void *bytes, size_t length,
                     struct completion *completion)
{
    struct ucx_operation *send = ((struct ucx_link *)endpoint->link)->reserved;

    send->pieces[0] = (ucp_dt_iov_t){send->bytes, send->length};
    send->pieces[1] = (ucp_dt_iov_t){(void *)bytes, length};
    start_send(send, completion);
}

/* For what nobody will wait for. The bytes follow the head. */
static void send_parcel(struct ucx_peer *peer, bool is_notice, const void *head, size_t head_length,
                        const void *bytes, size_t length)
{
    struct link_host *host = peer->endpoint.link->host;
    struct ucx_operation *send = create_send(peer, head_length + length, is_notice);

    if (!send) {
        host->lose(host, host->process, "it is out of memory");
        return;
    }
    memcpy(packet_of(send), head, head_length);
    if (length > 0)
        memcpy(packet_of(send) + head_length, bytes, length);
    send->is_parcel = true;
    peer->endpoint.parcel_count++;
    start_send(send, NULL);
}

void ucx_entrust(struct endpoint *endpoint, struct parcel *parcel)
{
    send_parcel((struct ucx_peer *)endpoint, false, parcel->bytes, parcel->length, NULL, 0);
    free(parcel);
}

bool ucx_send_notice(struct ucx_peer *peer, struct notice notice, const struct region *key)
{
    if (!ucx_reach(peer))
        return false;
    send_parcel(peer, true, &notice, sizeof notice, key ? key->key : NULL,
                key ? key->key_length : 0);
    return true;
}

/* With the courier behind it, a send needs no more help from whoever waits for it. */
static bool entrust_stalled(struct ucx_link *ucx)
{
    long long now = link_now();
    bool progressed = false;

    while (!list_is_empty(&ucx->stalled)) {
        struct ucx_operation *send = OWNER_OF(ucx->stalled.next, struct ucx_operation, node);
        struct completion *completion = send->completion;

        if (now - send->stalled_since < LINK_PATIENCE_NANOSECONDS)
            break;
        list_remove(&send->node);
        send->completion = NULL;
        leave_to_courier(ucx, send);
        completion_release(completion);
        progressed = true;
    }
    return progressed;
}

bool ucx_progress(struct ucx_link *ucx)
{
    bool progressed =
        ucx->library.ucp_worker_progress(ucx->worker) > 0 || !list_is_empty(&ucx->finished);

    while (!list_is_empty(&ucx->finished))
        end_operation(OWNER_OF(list_take_first(&ucx->finished), struct ucx_operation, node));
    if (!list_is_empty(&ucx->stalled))
        progressed |= entrust_stalled(ucx);
    return progressed;
}

static bool is_flushing(struct ucx_link *ucx)
{
    if (UCS_PTR_IS_PTR(ucx->flush)) {
        if (ucx->library.ucp_request_check_status(ucx->flush) == UCS_INPROGRESS)
            return true;
        ucx->library.ucp_request_free(ucx->flush);
    }
    ucx->flush = NULL;
    return false;
}

/* Over TCP a send ends while its last bytes may still wait for room in the socket.
 *
 * A flush of the whole worker would also reach endpoints that are being wired up. UCX 1.13 crashes
 * if it reads such a flush together with the request to connect. */
static bool has_flushed(struct ucx_link *ucx)
{
    LIST_FOR_EACH (node, &ucx->known_peers) {
        struct ucx_peer *peer = OWNER_OF(node, struct ucx_peer, node);

        if (!peer->needs_flush || !peer->handle)
            continue;
        if (is_flushing(ucx))
            return false;
        peer->needs_flush = false;
        ucx->flush = ucx->library.ucp_ep_flush_nbx(peer->handle, &(ucp_request_param_t){0});
    }
    return !is_flushing(ucx);
}

bool ucx_work_as_courier(struct link *link)
{
    struct ucx_link *ucx = (struct ucx_link *)link;
    unsigned polls = 0;

    ucx->is_courier_working = true;
    while (polls < MOST_POLLS_OF_THE_COURIER && ucx->library.ucp_worker_progress(ucx->worker) > 0)
        polls++;
    ucx->courier.is_wanted = !list_is_empty(&ucx->entrusted) || !has_flushed(ucx);
    ucx->is_courier_working = false;
    return polls > 0;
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
    for (int order = 0; order <= UCX_MOST_ORDER; order++)
        free_all(&ucx->spares[order].list);
}
