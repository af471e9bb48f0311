/* Connections open on first use, and close when they have been idle for long.
 *
 * UCX pairs the two sides' endpoints in the order in which they were made, and takes the end of one
 * for a failure of the other. So each side retires its own with a notice, as the last thing on it,
 * and closes it when it has the other's. What it sends meanwhile opens the next connection. */
#include "comm/link/shortage.h"
#include "comm/link/ucx.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

static void note_failure(void *argument, ucp_ep_h handle, ucs_status_t status)
{
    struct ucx_peer *peer = argument;

    if (handle && handle == peer->retirement.handle)
        return;
    if (ucx_link_of(peer)->is_courier_working) {
        peer->failure = status;
        ucx_link_of(peer)->has_news = true;
    } else {
        ucx_lose_peer(peer, status);
    }
}

/* Without the peer-failure mode, UCX would never notice a dead peer. */
static ucs_status_t create_endpoint(struct ucx_peer *peer, ucp_ep_h *handle)
{
    ucp_ep_params_t parameters = {
        .field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                      UCP_EP_PARAM_FIELD_ERR_HANDLER,
        .address = peer->address,
        .err_mode = UCP_ERR_HANDLING_MODE_PEER,
        .err_handler = {note_failure, peer},
    };

    return ucx_link_of(peer)->library.ucp_ep_create(ucx_link_of(peer)->worker, &parameters, handle);
}

/* Adds the transports of the lanes that have a role, or of all for "". UCX 1.13 tells them only in
 * print, as "lane[0]:  1:tcp/eth0.0 md[0] -> md[0]/tcp/sysdev[255] rma_bw#0 am". */
static void describe_lanes(const struct ucx_peer *peer, const char *role, char *text, size_t size)
{
    struct text_builder builder;

    if (!peer->handle || !text_begin(&builder))
        return;
    ucx_link_of(peer)->library.ucp_ep_print_info(peer->handle, builder.stream);

    char *printed = text_end(&builder);
    for (char *rest = printed; rest;) {
        const char *lane = strstr(strsep(&rest, "\n"), "lane[");
        size_t used = strlen(text);
        char name[128];

        if (lane && sscanf(lane, "lane[%*[0-9]]: %*[0-9]:%127[^. ]", name) == 1 &&
            strstr(lane, role) && !strstr(text, name))
            snprintf(text + used, size - used, "%s%s", used ? "," : "", name);
    }
    free(printed);
}

struct lane_counts {
    int all;
    int tcp;
    int rdma;
};

static struct lane_counts count_lanes(const struct ucx_peer *peer, const char *role)
{
    struct lane_counts counts = {0};
    char transports[512] = "";

    describe_lanes(peer, role, transports, sizeof transports);
    for (char *rest = *transports ? transports : NULL; rest; counts.all++) {
        const char *name = strsep(&rest, ",");

        counts.tcp += text_after(name, "tcp/") != NULL;
        counts.rdma += text_after(name, "rc_") || text_after(name, "dc_");
    }
    return counts;
}

static void suit_transport(struct ucx_peer *peer)
{
    struct endpoint *endpoint = &peer->endpoint;
    struct lane_counts lanes = count_lanes(peer, "");

    /* Over TCP, UCX makes a get or a put out of short messages. Our own are longer, and need fewer
     * round trips. */
    if (lanes.all > 0 && lanes.tcp == lanes.all) {
        endpoint->prefers_packets = true;
        endpoint->eager_limit = 131072;
        endpoint->fragment = LINK_MOST_PAYLOAD;
        endpoint->most_to_copy = UCX_MOST_TO_COPY;
        peer->is_tcp = true;
    }
    peer->is_rdma = lanes.rdma > 0;
    endpoint->has_atomics = peer->is_rdma && count_lanes(peer, " amo#").rdma > 0;
    /* UCX deals an eager message's segments of 8 KiB to the ports in turn. */
    if (lanes.rdma > 1 && count_lanes(peer, " rma_bw#").rdma > 1) {
        endpoint->eager_limit = 32768;
        endpoint->least_to_lend = UCX_LEAST_TO_LEND;
    }
}

static struct endpoint *connect_peer(struct ucx_link *ucx, unsigned process, const void *address,
                                     size_t address_length, struct error *error)
{
    struct ucx_peer *peer = ucx_find_peer(ucx, process);

    if (peer && peer->address)
        return &peer->endpoint;
    if (!peer || !(peer->address = malloc(address_length))) {
        error_no_memory(error);
        return NULL;
    }
    memcpy(peer->address, address, address_length);

    ucs_status_t status = create_endpoint(peer, &peer->handle);
    if (status == UCS_OK) {
        peer->was_used = true;
        suit_transport(peer);
        return &peer->endpoint;
    }
    error_unmet(error, "UCX cannot connect to it: %s. %s", ucx->library.ucs_status_string(status),
                shortage_advise("Check the network, and the UCX_ variables").text);
    return NULL;
}

struct endpoint *ucx_connect(struct link *link, unsigned process, const void *address,
                             size_t address_length, struct error *error)
{
    struct ucx_link *ucx = (struct ucx_link *)link;

    courier_enter(&ucx->courier);

    struct endpoint *endpoint = connect_peer(ucx, process, address, address_length, error);
    courier_leave(&ucx->courier);
    return endpoint;
}

/* TCP notices a cut only on an idle connection; with data under way it tries for a quarter of an
 * hour. So the watch is a second endpoint, on which we send nothing. */
void ucx_watch(struct endpoint *endpoint)
{
    struct ucx_peer *peer = (struct ucx_peer *)endpoint;

    courier_enter(&ucx_link_of(peer)->courier);

    ucs_status_t status = peer->sentinel ? UCS_OK : create_endpoint(peer, &peer->sentinel);
    if (status != UCS_OK)
        note_failure(peer, NULL, status);
    courier_leave(&ucx_link_of(peer)->courier);
}

void ucx_reconnect(struct ucx_peer *peer)
{
    ucs_status_t status = create_endpoint(peer, &peer->handle);

    if (status != UCS_OK) {
        peer->handle = NULL;
        note_failure(peer, NULL, status);
    }
}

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
    peer->endpoint.is_clear = false;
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

void ucx_link_describe(struct link *link, char *text, size_t size)
{
    struct ucx_link *ucx = (struct ucx_link *)link;

    *text = '\0';
    courier_enter(&ucx->courier);
    LIST_FOR_EACH (node, &ucx->known_peers)
        describe_lanes(OWNER_OF(node, struct ucx_peer, node), "", text, size);
    courier_leave(&ucx->courier);
}
