/* Sends packets as UCP active messages. UCX holds one back while its peer has no room, or has not
 * accepted the connection yet; the courier then sees it off. */
#include "comm/link/ucx.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SENDS_UNDER_WAY = 16,
    MOST_BYTES_ON_A_CLEAR_WAY = 4096,
    MOST_POLLS_OF_THE_COURIER = 256
};

static void end_operation(struct ucx_operation *operation)
{
    struct ucx_peer *peer = operation->peer;
    struct ucx_link *ucx = ucx_link_of(peer);
    struct completion *completion = operation->completion;
    ucs_status_t status = operation->status;

    if (operation->remote_key) {
        ucx->library.ucp_rkey_destroy(operation->remote_key);
        free(operation);
    } else if (operation->is_parcel) {
        peer->sends_under_way--;
        peer->endpoint.parcel_count--;
        free(operation);
    } else {
        peer->sends_under_way--;
        list_append(ucx->spare.next, &operation->node);
    }
    if (status == UCS_OK)
        completion_release(completion);
    else
        ucx_lose_peer(peer, status);
}

static void note_end(void *request, ucs_status_t status, void *argument)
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

static void *begin_packet(struct ucx_peer *peer, struct ucx_operation *send, size_t length)
{
    struct ucx_prefix prefix = {peer->own_number, peer->next_to_send++};

    *send = (struct ucx_operation){.peer = peer, .length = sizeof prefix + length};
    memcpy(send->bytes, &prefix, sizeof prefix);
    return (char *)send->bytes + sizeof prefix;
}

void *ucx_reserve(struct endpoint *endpoint, size_t length)
{
    struct ucx_peer *peer = (struct ucx_peer *)endpoint;
    struct ucx_link *ucx = ucx_link_of(peer);

    if (peer->sends_under_way >= MOST_SENDS_UNDER_WAY)
        return NULL;
    ucx->reserved =
        list_is_empty(&ucx->spare)
            ? malloc(sizeof *ucx->reserved + sizeof(struct ucx_prefix) + LINK_MOST_PACKET)
            : OWNER_OF(list_take_first(&ucx->spare), struct ucx_operation, node);
    return ucx->reserved ? begin_packet(peer, ucx->reserved, length) : NULL;
}

static void leave_to_courier(struct ucx_link *ucx, struct ucx_operation *send)
{
    list_append(&ucx->entrusted, &send->node);
    ucx->courier.is_wanted = true;
}

/* The packet goes on with the second piece, if that has any bytes. */
static void start_send(struct ucx_operation *send, struct completion *completion)
{
    struct ucx_peer *peer = send->peer;
    struct ucx_link *ucx = ucx_link_of(peer);
    ucp_request_param_t parameters = ucx_parameters(send);
    bool is_lent = send->pieces[1].length > 0;

    /* The layer above has its own rendezvous, and its credits bound what is sent eagerly. */
    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS | (is_lent ? UCP_OP_ATTR_FIELD_DATATYPE : 0);
    parameters.flags = UCP_AM_SEND_FLAG_EAGER;
    parameters.datatype = UCP_DATATYPE_IOV;
    send->completion = completion;
    peer->sends_under_way++;
    peer->unanswered_bytes += send->length + send->pieces[1].length;
    peer->endpoint.is_clear &= peer->unanswered_bytes <= MOST_BYTES_ON_A_CLEAR_WAY;
    courier_enter(&ucx->courier);

    ucs_status_ptr_t request = ucx->library.ucp_am_send_nbx(
        peer->handle, UCX_MESSAGE_ID, NULL, 0, is_lent ? (void *)send->pieces : send->bytes,
        is_lent ? 2 : send->length, &parameters);
    if (UCS_PTR_IS_PTR(request) && send->is_parcel) {
        leave_to_courier(ucx, send);
    } else if (UCS_PTR_IS_PTR(request) && !is_lent) {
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

void ucx_entrust(struct endpoint *endpoint, struct parcel *parcel)
{
    struct link_host *host = endpoint->link->host;
    struct ucx_operation *send = malloc(sizeof *send + sizeof(struct ucx_prefix) + parcel->length);

    if (send) {
        memcpy(begin_packet((struct ucx_peer *)endpoint, send, parcel->length), parcel->bytes,
               parcel->length);
        send->is_parcel = true;
        endpoint->parcel_count++;
        start_send(send, NULL);
    } else {
        host->lose(host, host->process, "it is out of memory");
    }
    free(parcel);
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

bool ucx_poll(struct link *link)
{
    struct ucx_link *ucx = (struct ucx_link *)link;

    courier_enter(&ucx->courier);

    bool progressed = ucx->has_news;
    if (progressed)
        ucx_pass_on_news(ucx);
    progressed |=
        ucx->library.ucp_worker_progress(ucx->worker) > 0 || !list_is_empty(&ucx->finished);
    while (!list_is_empty(&ucx->finished))
        end_operation(OWNER_OF(list_take_first(&ucx->finished), struct ucx_operation, node));
    if (!list_is_empty(&ucx->stalled))
        progressed |= entrust_stalled(ucx);
    courier_leave(&ucx->courier);
    return progressed;
}

/* Over TCP a send ends while its last bytes may still wait for room in the socket. */
static bool has_flushed(struct ucx_link *ucx)
{
    if (!ucx->flush)
        ucx->flush = ucx->library.ucp_worker_flush_nbx(ucx->worker, &(ucp_request_param_t){0});
    if (UCS_PTR_IS_PTR(ucx->flush)) {
        if (ucx->library.ucp_request_check_status(ucx->flush) == UCS_INPROGRESS)
            return false;
        ucx->library.ucp_request_free(ucx->flush);
    }
    ucx->flush = NULL;
    return true;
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
    free_all(&ucx->spare);
}
