#include "affinity/traffic/graph.h"

#include "affinity/traffic/allocate.h"

#include <math.h>
#include <string.h>

struct graph graph_make(const struct traffic *traffic)
{
    struct traffic both_ways = {0};

    for (size_t i = 0; i < traffic->flow_count; i++) {
        const struct flow *flow = &traffic->flows[i];

        traffic_add(&both_ways, *flow);
        traffic_add(&both_ways, (struct flow){flow->destination, flow->source, flow->bytes, 0});
    }
    traffic_sort(&both_ways);

    struct graph graph = {
        .starts = allocate(traffic->rank_count + 1, sizeof *graph.starts),
        .edges = allocate(both_ways.flow_count, sizeof *graph.edges),
        .marks = allocate(traffic->rank_count, sizeof *graph.marks),
    };
    for (size_t i = 0; i < both_ways.flow_count; i++) {
        graph.edges[i] = (struct edge){both_ways.flows[i].destination, both_ways.flows[i].bytes};
        graph.starts[both_ways.flows[i].source + 1]++;
    }
    for (unsigned rank = 0; rank < traffic->rank_count; rank++) {
        graph.silent_count += graph.starts[rank + 1] == 0;
        graph.starts[rank + 1] += graph.starts[rank];
    }
    traffic_clear(&both_ways);
    return graph;
}

void graph_clear(struct graph *graph)
{
    free(graph->starts);
    free(graph->edges);
    free(graph->marks);
    *graph = (struct graph){0};
}

#ifdef HAVE_METIS
#include <metis.h>

/* METIS adds weights in 32 bits, and says nothing when they overflow. */
#define TOTAL_WEIGHT 1e8

/* METIS 5.1 is slow with many ranks that have no edge, and cuts the others more than it must. */
enum {
    MOST_SILENT_FOR_METIS = 1024
};

/* Some of the ranks, numbered from 0, in the form that METIS takes. */
struct part {
    idx_t count;
    idx_t *starts;
    idx_t *neighbours;
    idx_t *weights;
    idx_t *sides;
};

static struct part take_part(const struct graph *graph, const unsigned *ranks, unsigned count)
{
    size_t room = 0;
    double bytes = 0;

    for (unsigned i = 0; i < count; i++)
        graph->marks[ranks[i]] = i + 1;
    for (unsigned i = 0; i < count; i++) {
        for (size_t at = graph->starts[ranks[i]]; at < graph->starts[ranks[i] + 1]; at++) {
            room += graph->marks[graph->edges[at].rank] > 0;
            bytes += graph->marks[graph->edges[at].rank] ? graph->edges[at].bytes : 0;
        }
    }

    struct part part = {(idx_t)count, allocate(count + 1, sizeof(idx_t)),
                        allocate(room, sizeof(idx_t)), allocate(room, sizeof(idx_t)),
                        allocate(count, sizeof(idx_t))};
    for (unsigned i = 0; i < count; i++) {
        idx_t end = part.starts[i];

        for (size_t at = graph->starts[ranks[i]]; at < graph->starts[ranks[i] + 1]; at++) {
            if (graph->marks[graph->edges[at].rank]) {
                part.neighbours[end] = (idx_t)graph->marks[graph->edges[at].rank] - 1;
                part.weights[end++] = (idx_t)ceil(graph->edges[at].bytes / bytes * TOTAL_WEIGHT);
            }
        }
        part.starts[i + 1] = end;
    }
    for (unsigned i = 0; i < count; i++)
        graph->marks[ranks[i]] = 0;
    return part;
}

static void ask_metis(struct part *part, unsigned left_count, struct effort effort)
{
    real_t shares[] = {(real_t)left_count / (real_t)part->count, 0};
    idx_t options[METIS_NOPTIONS];
    idx_t cut;

    shares[1] = 1 - shares[0];
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_SEED] = (idx_t)effort.seed;
    options[METIS_OPTION_NCUTS] = (idx_t)effort.tries;
    if (METIS_PartGraphRecursive(&(idx_t){part->count}, &(idx_t){1}, part->starts, part->neighbours,
                                 NULL, NULL, part->weights, &(idx_t){2}, shares, NULL, options,
                                 &cut, part->sides) != METIS_OK)
        allocated(NULL);
}

/* METIS only comes near the sizes. Moves the ranks that lose the least by it, until they are exact.
 */
static void balance(struct part *part, unsigned left_count)
{
    long long *gains = allocate((size_t)part->count, sizeof *gains);
    long long surplus = -(long long)left_count;

    for (idx_t rank = 0; rank < part->count; rank++) {
        surplus += part->sides[rank] == 0;
        for (idx_t at = part->starts[rank]; at < part->starts[rank + 1]; at++)
            gains[rank] += part->sides[part->neighbours[at]] == part->sides[rank]
                               ? -part->weights[at]
                               : part->weights[at];
    }
    for (idx_t from = surplus < 0; surplus != 0; surplus += from ? 1 : -1) {
        idx_t best = -1;

        for (idx_t rank = 0; rank < part->count; rank++)
            if (part->sides[rank] == from && (best < 0 || gains[rank] > gains[best]))
                best = rank;
        part->sides[best] = !from;
        for (idx_t at = part->starts[best]; at < part->starts[best + 1]; at++)
            gains[part->neighbours[at]] += 2LL * part->weights[at];
    }
    free(gains);
}

static void clear_part(struct part *part)
{
    free(part->starts);
    free(part->neighbours);
    free(part->weights);
    free(part->sides);
}

static bool is_silent(const struct part *part, idx_t rank)
{
    return part->starts[rank] == part->starts[rank + 1];
}

/* The ranks that talk fill the larger side, so they are cut only if they exceed it. The silent ones
 * take the places that are left. `talkers` are the former, in the order that they have in `part`.
 */
static void cut_talkers_alone(const struct graph *graph, struct part *part, const unsigned *talkers,
                              unsigned talker_count, unsigned left_count, struct effort effort)
{
    unsigned right_count = (unsigned)part->count - left_count;
    unsigned larger = left_count >= right_count ? left_count : right_count;
    unsigned in_larger = talker_count < larger ? talker_count : larger;
    unsigned left_talkers = left_count >= right_count ? in_larger : talker_count - in_larger;
    unsigned left_places = left_count - left_talkers;
    struct part talking = take_part(graph, talkers, talker_count);

    if (talker_count > larger) {
        ask_metis(&talking, left_talkers, effort);
        balance(&talking, left_talkers);
    }
    for (idx_t rank = 0, talker = 0; rank < part->count; rank++) {
        if (is_silent(part, rank)) {
            part->sides[rank] = left_places == 0;
            left_places -= left_places > 0;
        } else {
            part->sides[rank] = talker_count > larger ? talking.sides[talker++] : left_talkers == 0;
        }
    }
    clear_part(&talking);
}

static void choose_sides(const struct graph *graph, struct part *part, const unsigned *ranks,
                         unsigned left_count, struct effort effort)
{
    unsigned *talkers = allocate((size_t)part->count, sizeof *talkers);
    unsigned talker_count = 0;

    for (idx_t rank = 0; rank < part->count; rank++)
        if (!is_silent(part, rank))
            talkers[talker_count++] = ranks[rank];
    if (graph->silent_count > MOST_SILENT_FOR_METIS ||
        (unsigned)part->count - talker_count > MOST_SILENT_FOR_METIS) {
        cut_talkers_alone(graph, part, talkers, talker_count, left_count, effort);
    } else {
        ask_metis(part, left_count, effort);
        balance(part, left_count);
    }
    free(talkers);
}

void graph_bisect(const struct graph *graph, unsigned *ranks, unsigned count, unsigned left_count,
                  struct effort effort)
{
    struct part part = take_part(graph, ranks, count);
    unsigned *before = memcpy(allocate(count, sizeof *before), ranks, count * sizeof *before);
    unsigned next[] = {0, left_count};

    if (part.starts[count] > 0) {
        choose_sides(graph, &part, ranks, left_count, effort);
        for (unsigned i = 0; i < count; i++)
            ranks[next[part.sides[i]]++] = before[i];
    }
    free(before);
    clear_part(&part);
}

bool graph_check_metis(struct error *error)
{
    (void)error;
    return true;
}
#else
void graph_bisect(const struct graph *graph, unsigned *ranks, unsigned count, unsigned left_count,
                  struct effort effort)
{
    (void)graph, (void)ranks, (void)count, (void)left_count, (void)effort;
    abort();
}

bool graph_check_metis(struct error *error)
{
    return error_unmet(
        error,
        "this lama was built without METIS, so it cannot order ranks. Build it with --with-metis");
}
#endif
