/* Connections open on first use. */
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

void ucx_link_describe(struct link *link, char *text, size_t size)
{
    struct ucx_link *ucx = (struct ucx_link *)link;

    *text = '\0';
    courier_enter(&ucx->courier);
    LIST_FOR_EACH (node, &ucx->known_peers)
        describe_lanes(OWNER_OF(node, struct ucx_peer, node), "", text, size);
    courier_leave(&ucx->courier);
}
