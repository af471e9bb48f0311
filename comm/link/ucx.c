#include "comm/link/ucx.h"

#include "comm/link/shortage.h"
#include "common/text.h"
#include "common/words.h"

#include <stdlib.h>
#include <string.h>

static bool take_notice(struct ucx_peer *peer, const struct notice *notice, const void *key,
                        size_t key_length)
{
    if (notice->kind != NOTICE_RETIRE)
        return rings_take_notice(peer, notice, key, key_length);
    ucx_take_retirement(peer);
    return true;
}

static bool ucx_poll(struct link *link)
{
    struct ucx_link *ucx = (struct ucx_link *)link;

    courier_enter(&ucx->courier);

    bool progressed = ucx->has_news;
    if (progressed)
        ucx_pass_on_news(ucx);
    if (ucx->rings.all)
        progressed |= rings_poll(ucx);
    progressed |= ucx_progress(ucx);
    courier_leave(&ucx->courier);
    return progressed;
}

static int ucx_prepare_sleep(struct link *link)
{
    struct ucx_link *ucx = (struct ucx_link *)link;

    courier_enter(&ucx->courier);

    bool is_quiet = !ucx->has_news && list_is_empty(&ucx->finished) && !rings_have_packet(ucx) &&
                    ucx->library.ucp_worker_arm(ucx->worker) == UCS_OK;
    courier_leave(&ucx->courier);
    return is_quiet ? ucx->event_descriptor : -1;
}

static void ucx_close(struct link *link)
{
    struct ucx_link *ucx = (struct ucx_link *)link;

    courier_stop(&ucx->courier);
    if (ucx->flush)
        ucx->library.ucp_request_free(ucx->flush);
    ucx_close_endpoints(ucx);
    rings_close(ucx);
    if (link->address)
        ucx->library.ucp_worker_release_address(ucx->worker, (ucp_address_t *)link->address);
    if (ucx->worker)
        ucx->library.ucp_worker_destroy(ucx->worker);
    if (ucx->packing_type)
        ucx->library.ucp_dt_destroy(ucx->packing_type);
    if (ucx->context)
        ucx->library.ucp_cleanup(ucx->context);
    ucx_drop_packets(ucx);
    while (!list_is_empty(&ucx->known_peers)) {
        struct ucx_peer *peer = OWNER_OF(list_take_first(&ucx->known_peers), struct ucx_peer, node);

        free(peer->address);
        free(peer->writer.key);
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
    if (!getenv("UCX_TCP_RX_SEG_SIZE"))
        words_add_format(variables, "UCX_TCP_TX_SEG_SIZE=%d", UCX_MOST_TO_COPY + 512);
    words_add_format(variables, "UCX_TCP_KEEPIDLE=%us", (seconds + 1) / 2);
    words_add(variables, "UCX_TCP_KEEPINTVL=1s");
    words_add_format(variables, "UCX_TCP_KEEPCNT=%u", (seconds + 1) / 2);
    /* Eager messages use two ports, as long ones do. A loan is always a get. */
    words_add(variables, "UCX_MAX_EAGER_RAILS=2");
    words_add_format(variables, "UCX_RNDV_THRESH=%d", UCX_LEAST_TO_LEND / 2);
    words_add(variables, "UCX_RNDV_SCHEME=get_zcopy");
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
        .features = UCP_FEATURE_AM | UCP_FEATURE_RMA | UCP_FEATURE_AMO64 | UCP_FEATURE_TAG |
                    UCP_FEATURE_WAKEUP,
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
        status = ucx_create_packing_type(ucx);
    if (status == UCS_OK)
        status =
            ucx->library.ucp_worker_get_address(ucx->worker, &address, &ucx->link.address_length);
    ucx->link.address = address;
    return status;
}

static bool start(struct ucx_link *ucx, const struct ucx_settings *settings, struct error *error)
{
    struct words variables = {0};

    ucx->take_notice = take_notice;
    ucx->note_short_packet = rings_note_short_packet;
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
        .lend = ucx_lend,
        .decline = ucx_decline,
        .swap = ucx_swap,
        .poll = ucx_poll,
        .prepare_sleep = ucx_prepare_sleep,
        .watch = ucx_watch,
        .check_peers = ucx_check_peers,
        .close = ucx_close,
    };
    list_init(&ucx->known_peers);
    list_init(&ucx->finished);
    for (size_t order = 0; order < ARRAY_LENGTH(ucx->spares); order++)
        list_init(&ucx->spares[order].list);
    ucx->settings = *settings;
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

struct ucx_counters ucx_link_count(const struct link *link)
{
    return ((const struct ucx_link *)link)->counters;
}
