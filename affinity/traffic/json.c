#include "affinity/traffic/allocate.h"
#include "affinity/traffic/analysis.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

static void set(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        allocated(NULL);
}

/* A whole number gets no ".0", so that a typed reader can take it as an integer. */
static void set_number(json_t *object, const char *key, double number)
{
    if (!isfinite(number))
        set(object, key, json_null());
    else if (number == floor(number) && number < 0x1p63)
        set(object, key, json_integer((json_int_t)number));
    else
        set(object, key, json_real(number));
}

/* Shares and means have nine digits. */
static void set_ratio(json_t *object, const char *key, double ratio)
{
    char digits[sizeof "-1.23456789e+308"];

    snprintf(digits, sizeof digits, "%.9g", ratio);
    set_number(object, key, strtod(digits, NULL));
}

/* The result belongs to `parent`. */
static json_t *add_object(json_t *parent, const char *key)
{
    json_t *object = json_object();

    set(parent, key, object);
    return object;
}

static void fill_spread(json_t *object, struct spread spread)
{
    set_ratio(object, "mean", spread.mean);
    set_number(object, "max", spread.most);
}

static void fill_locality(json_t *object, const struct analysis *analysis)
{
    static const char *const keys[MOST_FOLDS] = {"1d", "2d", "3d", "own"};

    for (unsigned i = 0; i < analysis->fold_count; i++)
        set_ratio(object, keys[i], analysis->folds[i].locality);
}

static void fill_off_node(json_t *object, const struct analysis *analysis)
{
    for (unsigned i = 0; i < analysis->node_size_count; i++) {
        char key[sizeof "4294967295"];

        snprintf(key, sizeof key, "%u", 1U << i);
        set_ratio(object, key, analysis->leaving[i]);
    }
}

static void fill_networks(json_t *object, const struct analysis *analysis)
{
    static const char *const keys[NETWORK_COUNT] = {"torus", "fat_tree", "dragonfly", "slurm"};

    for (enum network_kind kind = 0; kind < analysis->network_count; kind++) {
        const struct network_load *load = &analysis->networks[kind];
        json_t *network = add_object(object, keys[kind]);

        set(network, "shape", json_string(load->shape));
        set_number(network, "links", load->links);
        set_number(network, "packet_hops", load->packet_hops);
        set_number(network, "average_hops", load->average_hops);
        set_number(network, "utilisation", load->utilisation);
    }
}

static void fill_crossing(json_t *object, const struct analysis *analysis)
{
    static const char *const keys[BOUNDARY_COUNT] = {"node",    "socket",  "numa",
                                                     "l3cache", "l2cache", "core"};

    for (unsigned boundary = 0; boundary < BOUNDARY_COUNT; boundary++)
        if (analysis->has_boundary[boundary])
            set_ratio(object, keys[boundary], analysis->crossing.shares[boundary]);
    if (analysis->verdict.has_switches)
        set_ratio(object, "switch", analysis->crossing_switches);
}

static void fill_verdict(json_t *object, const struct verdict *verdict)
{
    static const char *const bases[] = {"request", "spread", "recording", "guess"};

    set(object, "helps", verdict->places ? json_boolean(verdict->helps) : json_null());
    set(object, "basis", json_string(bases[verdict->basis]));
    set_number(object, "nodes", verdict->node_count);
    set_number(object, "node_bytes", verdict->before.node);
    set_number(object, "ordered_node_bytes", verdict->after.node);
    if (verdict->has_switches) {
        set_number(object, "switch_bytes", verdict->before.leaf);
        set_number(object, "ordered_switch_bytes", verdict->after.leaf);
    }
    set(object, "command", json_string(verdict->command));
}

static json_t *list_waiting(const struct analysis *analysis)
{
    json_t *list = json_array();

    for (unsigned rank = 0; rank < analysis->traffic->rank_count; rank++) {
        const struct waiting *waiting = &analysis->waiting[rank];
        json_t *object = json_object();

        set_number(object, "rank", rank);
        set_ratio(object, "share", waiting_share(waiting));

        json_t *awaited = add_object(object, "for");
        for (unsigned i = 0; i < waiting->wait_count; i++) {
            int party = waiting->waits[i].awaited;
            char key[sizeof "-2147483648"];

            snprintf(key, sizeof key, "%d", party);
            set_ratio(awaited,
                      party >= 0                  ? key
                      : party == PARTY_COLLECTIVE ? "collectives"
                                                  : "other",
                      waiting->waits[i].seconds);
        }
        json_array_append_new(list, object);
    }
    return list;
}

void analysis_write_json(FILE *stream, const struct analysis *analysis)
{
    const struct traffic *traffic = analysis->traffic;
    json_t *report = json_object();

    fill_verdict(add_object(report, "verdict"), &analysis->verdict);
    set_number(report, "ranks", traffic->rank_count);
    set_number(report, "pairs", (double)traffic->flow_count);
    set_number(report, "bytes", traffic->bytes);
    set_number(report, "collective_bytes", traffic->collective_bytes);
    set_number(report, "seconds", traffic->seconds > 0 ? traffic->seconds : NAN);
    fill_locality(add_object(report, "locality"), analysis);
    fill_spread(add_object(report, "selectivity"), analysis->selectivity);
    fill_spread(add_object(report, "peers"), analysis->peers);
    fill_off_node(add_object(report, "off_node"), analysis);
    set_number(report, "nodes", analysis->node_count);
    fill_networks(add_object(report, "networks"), analysis);
    if (analysis->has_boundary[0])
        fill_crossing(add_object(report, "crossing"), analysis);
    if (analysis->waiting)
        set(report, "waiting", list_waiting(analysis));
    json_dumpf(report, stream, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    fputc('\n', stream);
    json_decref(report);
}
