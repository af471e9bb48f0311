#include "comm/link/ucx.h"

#include "comm/link/shortage.h"
#include "common/text.h"
#include "common/words.h"

#include <stdlib.h>
#include <string.h>

static void note_failure(void *argument, ucp_ep_h handle, ucs_status_t status)
{
    struct ucx_peer *peer = argument;

    (void)handle;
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

/* UCX 1.13 tells an endpoint's transports only in print, as "lane[0]:  1:tcp/eth0.0 md[0] ...". */
static void describe_endpoint(const struct ucx_peer *peer, char *text, size_t size)
{
    struct text_builder builder;

    if (!peer->handle || !text_begin(&builder))
        return;
    ucx_link_of(peer)->library.ucp_ep_print_info(peer->handle, builder.stream);

    char *printed = text_end(&builder);
    for (const char *lane = printed; lane && (lane = strstr(lane, "lane[")); lane++) {
        char name[128];
        size_t used = strlen(text);

        if (sscanf(lane, "lane[%*[0-9]]: %*[0-9]:%127[^. ]", name) == 1 && !strstr(text, name))
            snprintf(text + used, size - used, "%s%s", used ? "," : "", name);
    }
    free(printed);
}

/* Over TCP, UCX makes a get or a put out of short messages. Our own are longer, and need fewer
 * round trips. */
static void suit_transport(struct ucx_peer *peer)
{
    char transports[256] = "";

    describe_endpoint(peer, transports, sizeof transports);
    for (char *rest = transports; rest;)
        if (!text_after(strsep(&rest, ","), "tcp/"))
            return;
    peer->endpoint.prefers_packets = true;
    peer->endpoint.eager_limit = 131072;
    peer->endpoint.fragment = LINK_MOST_PAYLOAD;
    peer->endpoint.most_to_copy = 8192;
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
        suit_transport(peer);
        return &peer->endpoint;
    }
    error_unmet(error, "UCX cannot connect to it: %s. %s", ucx->library.ucs_status_string(status),
                shortage_advise("Check the network, and the UCX_ variables").text);
    return NULL;
}

static struct endpoint *ucx_connect(struct link *link, unsigned process, const void *address,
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
static void ucx_watch(struct endpoint *endpoint)
{
    struct ucx_peer *peer = (struct ucx_peer *)endpoint;

    courier_enter(&ucx_link_of(peer)->courier);

    ucs_status_t status = peer->sentinel ? UCS_OK : create_endpoint(peer, &peer->sentinel);
    if (status != UCS_OK)
        note_failure(peer, NULL, status);
    courier_leave(&ucx_link_of(peer)->courier);
}

static int ucx_prepare_sleep(struct link *link)
{
    struct ucx_link *ucx = (struct ucx_link *)link;

    courier_enter(&ucx->courier);

    bool is_quiet = !ucx->has_news && list_is_empty(&ucx->finished) &&
                    ucx->library.ucp_worker_arm(ucx->worker) == UCS_OK;
    courier_leave(&ucx->courier);
    return is_quiet ? ucx->event_descriptor : -1;
}

/* A graceful close would wait for a peer that may be gone; and all have agreed to send no more. */
static void close_endpoint(struct ucx_link *ucx, ucp_ep_h handle)
{
    ucp_request_param_t parameters = {.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS,
                                      .flags = UCP_EP_CLOSE_FLAG_FORCE};
    ucs_status_ptr_t request = handle ? ucx->library.ucp_ep_close_nbx(handle, &parameters) : NULL;

    if (!UCS_PTR_IS_PTR(request))
        return;
    while (ucx->library.ucp_request_check_status(request) == UCS_INPROGRESS)
        ucx->library.ucp_worker_progress(ucx->worker);
    ucx->library.ucp_request_free(request);
}

static void ucx_close(struct link *link)
{
    struct ucx_link *ucx = (struct ucx_link *)link;

    courier_stop(&ucx->courier);
    if (ucx->flush)
        ucx->library.ucp_request_free(ucx->flush);
    LIST_FOR_EACH (node, &ucx->known_peers) {
        close_endpoint(ucx, OWNER_OF(node, struct ucx_peer, node)->handle);
        close_endpoint(ucx, OWNER_OF(node, struct ucx_peer, node)->sentinel);
    }
    if (link->address)
        ucx->library.ucp_worker_release_address(ucx->worker, (ucp_address_t *)link->address);
    if (ucx->worker)
        ucx->library.ucp_worker_destroy(ucx->worker);
    if (ucx->context)
        ucx->library.ucp_cleanup(ucx->context);
    ucx_drop_packets(ucx);
    while (!list_is_empty(&ucx->known_peers)) {
        struct ucx_peer *peer = OWNER_OF(list_take_first(&ucx->known_peers), struct ucx_peer, node);

        free(peer->address);
        free(peer);
    }
    free(ucx->peers);
    free(ucx);
}

/* UCX 1.13 to 1.15 have two caches, one behind the other, and only InfiniBand's has a limit. What
 * counts is the release that is loaded, which need not be the one that we were built with. */
static void limit_cache(const struct ucx_link *ucx, struct words *variables, size_t bytes)
{
    unsigned major;
    unsigned minor;
    unsigned patch;

    ucx->library.ucp_get_version(&major, &minor, &patch);

    bool has_two = major == 1 && minor < 16;
    if (has_two || bytes == 0)
        words_add(variables, "UCX_RCACHE_ENABLE=n");
    if (bytes > 0)
        words_add_format(variables, "UCX_%sRCACHE_MAX_SIZE=%zu", has_two ? "IB_" : "", bytes);
    else if (has_two)
        words_add(variables, "UCX_IB_REG_METHODS=direct");
}

/* The settings of UCX's transports can be given only as variables. */
static void list_variables(const struct ucx_link *ucx, struct words *variables,
                           const struct ucx_settings *settings)
{
    unsigned seconds = settings->peer_timeout_seconds;

    /* Without this, the peer-failure mode moves traffic within a node to TCP. */
    words_add(variables, "UCX_MM_ERROR_HANDLING=y");
    /* A packet is then one write and one read. */
    words_add_format(variables, "UCX_TCP_RX_SEG_SIZE=%d", LINK_MOST_PACKET + 512);
    words_add_format(variables, "UCX_TCP_KEEPIDLE=%us", (seconds + 1) / 2);
    words_add(variables, "UCX_TCP_KEEPINTVL=1s");
    words_add_format(variables, "UCX_TCP_KEEPCNT=%u", (seconds + 1) / 2);
    if (!settings->shares_memory)
        words_add(variables, "UCX_SHM_DEVICES=");
    if (settings->cache_bytes != SIZE_MAX)
        limit_cache(ucx, variables, settings->cache_bytes);
}

/* Sets those that the user has not set, and keeps only their names. */
static void set_variables(struct words *variables)
{
    for (size_t i = variables->count; i-- > 0;) {
        char *value = variables->items[i];
        const char *name = strsep(&value, "=");

        if (getenv(name))
            words_remove(variables, i);
        else
            setenv(name, value, 1);
    }
}

static void unset_variables(struct words *names)
{
    for (size_t i = 0; i < names->count; i++)
        unsetenv(names->items[i]);
    words_clear(names);
}

/* As it is loaded, UCX would replace the program's handlers of SIGSEGV, SIGHUP and others. */
static bool load(struct ucx_link *ucx, struct error *error)
{
    struct words variables = {0};

    words_add(&variables, "UCX_HANDLE_ERRORS=");
    words_add(&variables, "UCX_DEBUG_SIGNO=0");
    set_variables(&variables);

    bool is_loaded = ucx_library_load(&ucx->library, error);
    unset_variables(&variables);
    return is_loaded;
}

static ucs_status_t start_worker(struct ucx_link *ucx)
{
    ucp_params_t parameters = {
        .field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS,
        .features = UCP_FEATURE_AM | UCP_FEATURE_RMA | UCP_FEATURE_AMO64 | UCP_FEATURE_WAKEUP,
        .estimated_num_eps = ucx->link.host->process_count,
    };
    ucp_worker_params_t worker_parameters = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                             .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    ucp_address_t *address = NULL;
    ucs_status_t status = ucx->library.ucp_init_version(UCP_API_MAJOR, UCP_API_MINOR, &parameters,
                                                        NULL, &ucx->context);

    if (status == UCS_OK)
        status = ucx->library.ucp_worker_create(ucx->context, &worker_parameters, &ucx->worker);
    if (status == UCS_OK)
        status = ucx->library.ucp_worker_get_efd(ucx->worker, &ucx->event_descriptor);
    if (status == UCS_OK)
        status = ucx_listen(ucx);
    if (status == UCS_OK)
        status =
            ucx->library.ucp_worker_get_address(ucx->worker, &address, &ucx->link.address_length);
    ucx->link.address = address;
    return status;
}

static bool start(struct ucx_link *ucx, const struct ucx_settings *settings, struct error *error)
{
    struct words variables = {0};

    if (!load(ucx, error))
        return false;
    /* Each of our variables is unused on a node that lacks its transport. */
    if (!getenv("UCX_WARN_UNUSED_ENV_VARS"))
        ucx->library.ucs_global_opts_set_value("WARN_UNUSED_ENV_VARS", "n");
    list_variables(ucx, &variables, settings);
    set_variables(&variables);

    ucs_status_t status = start_worker(ucx);
    unset_variables(&variables);
    return status == UCS_OK ||
           error_unmet(error, "UCX does not start: %s. %s", ucx->library.ucs_status_string(status),
                       settings->shares_memory && shortage_of_dev_shm()
                           ? "/dev/shm is full: make room there, or unset LAMA_MPI_LINK"
                           : shortage_advise("Check the UCX_ variables").text);
}

struct link *ucx_link_open(struct link_host *host, const struct ucx_settings *settings,
                           struct error *error)
{
    struct ucx_link *ucx = calloc(1, sizeof *ucx);

    if (!ucx) {
        error_no_memory(error);
        return NULL;
    }
    ucx->link = (struct link){
        .kind = LINK_UCX,
        .host = host,
        .connect = ucx_connect,
        .reserve = ucx_reserve,
        .commit = ucx_commit,
        .commit_with = ucx_commit_with,
        .entrust = ucx_entrust,
        .register_region = ucx_register_region,
        .release_region = ucx_release_region,
        .transfer = ucx_transfer,
        .swap = ucx_swap,
        .poll = ucx_poll,
        .prepare_sleep = ucx_prepare_sleep,
        .watch = ucx_watch,
        .close = ucx_close,
    };
    list_init(&ucx->known_peers);
    list_init(&ucx->finished);
    list_init(&ucx->spare);
    list_init(&ucx->stalled);
    list_init(&ucx->entrusted);
    ucx->courier = (struct courier){.link = &ucx->link, .work = ucx_work_as_courier};
    ucx->peer_count = host->process_count;
    ucx->peers = calloc(host->process_count, sizeof(struct ucx_peer *));
    if (ucx->peers ? start(ucx, settings, error) : error_no_memory(error))
        return &ucx->link;
    ucx_close(&ucx->link);
    return NULL;
}

void ucx_link_describe(struct link *link, char *text, size_t size)
{
    struct ucx_link *ucx = (struct ucx_link *)link;

    *text = '\0';
    courier_enter(&ucx->courier);
    LIST_FOR_EACH (node, &ucx->known_peers)
        describe_endpoint(OWNER_OF(node, struct ucx_peer, node), text, size);
    courier_leave(&ucx->courier);
}
