/* Connections close when they have been idle for long, and at the end.
 *
 * UCX pairs the two sides' endpoints in the order in which they were made, and takes the end of one
 * for a failure of the other. So each side retires its own with a notice, as the last thing on it,
 * and closes it when it has the other's. What it sends meanwhile opens the next connection. */
#include "comm/link/ucx.h"

/* A graceful close would wait for a peer that may be gone. */
static ucs_status_ptr_t start_closing(struct ucx_link *ucx, ucp_ep_h handle)
{
    ucp_request_param_t parameters = {.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS,
                                      .flags = UCP_EP_CLOSE_FLAG_FORCE};

    return handle ? ucx->library.ucp_ep_close_nbx(handle, &parameters) : NULL;
}

static void let_go(struct ucx_link *ucx, ucs_status_ptr_t request)
{
    if (UCS_PTR_IS_PTR(request))
        ucx->library.ucp_request_free(request);
}

static bool is_under_way(struct ucx_link *ucx, ucs_status_ptr_t request)
{
    return UCS_PTR_IS_PTR(request) &&
           ucx->library.ucp_request_check_status(request) == UCS_INPROGRESS;
}

static bool is_at_rest(const struct ucx_peer *peer)
{
    return peer->sends_under_way == 0 && peer->transfers_under_way == 0;
}

static void retire(struct ucx_peer *peer)
{
    if (!ucx_send_notice(peer, (struct notice){.kind = NOTICE_RETIRE}, NULL))
        return;
    ring_writer_disconnect(peer);
    peer->retirement.handle = peer->handle;
    peer->handle = NULL;
    peer->endpoint.is_clear = peer->needs_flush = false;
}

static void end_retirement(struct ucx_peer *peer)
{
    struct ucx_link *ucx = ucx_link_of(peer);

    let_go(ucx, peer->retirement.flush);
    let_go(ucx, start_closing(ucx, peer->retirement.handle));
    peer->retirement = (struct retirement){0};
    ucx->counters.closed_connections++;
}

/* A second notice shows that the peer has had our answer to its first. */
void ucx_take_retirement(struct ucx_peer *peer)
{
    if (peer->retirement.is_heard)
        end_retirement(peer);
    peer->retirement.is_heard = true;
}

static bool is_idle(struct ucx_peer *peer, long long now)
{
    long long patience = (long long)ucx_link_of(peer)->settings.idle_seconds * 1000000000;

    if (peer->was_used)
        peer->idle_since = now;
    peer->was_used = false;
    return peer->handle && !peer->endpoint.is_kept && patience > 0 &&
           now - peer->idle_since >= patience;
}

/* One step at most: say so; once the peer has too, flush; and then close. */
static void advance_retirement(struct ucx_peer *peer, bool is_due)
{
    struct ucx_link *ucx = ucx_link_of(peer);
    struct retirement *retirement = &peer->retirement;

    if (!retirement->handle) {
        if ((is_due || retirement->is_heard) && is_at_rest(peer))
            retire(peer);
    } else if (retirement->is_heard && !retirement->is_flushing) {
        retirement->is_flushing = true;
        retirement->flush =
            ucx->library.ucp_ep_flush_nbx(retirement->handle, &(ucp_request_param_t){0});
    } else if (retirement->is_flushing && !is_under_way(ucx, retirement->flush)) {
        end_retirement(peer);
    }
}

void ucx_check_peers(struct link *link)
{
    struct ucx_link *ucx = (struct ucx_link *)link;
    long long now = link_now();

    courier_enter(&ucx->courier);
    LIST_FOR_EACH (node, &ucx->known_peers) {
        struct ucx_peer *peer = OWNER_OF(node, struct ucx_peer, node);

        advance_retirement(peer, is_idle(peer, now));
    }
    courier_leave(&ucx->courier);
}

static void close_endpoint(struct ucx_link *ucx, ucp_ep_h handle)
{
    ucs_status_ptr_t request = start_closing(ucx, handle);

    while (is_under_way(ucx, request))
        ucx->library.ucp_worker_progress(ucx->worker);
    let_go(ucx, request);
}

/* All have agreed to send no more. */
void ucx_close_endpoints(struct ucx_link *ucx)
{
    ucx->is_closing = true;
    LIST_FOR_EACH (node, &ucx->known_peers) {
        struct ucx_peer *peer = OWNER_OF(node, struct ucx_peer, node);

        ring_writer_disconnect(peer);
        let_go(ucx, peer->retirement.flush);
        close_endpoint(ucx, peer->retirement.handle);
        close_endpoint(ucx, peer->handle);
        close_endpoint(ucx, peer->sentinel);
    }
}
