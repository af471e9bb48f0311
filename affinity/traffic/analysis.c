#include "affinity/traffic/analysis.h"

#include "affinity/traffic/allocate.h"

#include <math.h>

/* A hair less, so that nine equal parts of ten do reach it. */
#define MOST_BYTES (0.9 - 1e-12)

const char *const network_names[NETWORK_COUNT] = {"torus", "fat tree", "dragonfly", "Slurm's"};

/* Turns bytes into the shares that they add up to, and ends the curve where they reach all. */
static void accumulate(struct curve *curve, double bytes)
{
    while (curve->count > 1 && curve->shares[curve->count - 1] == 0)
        curve->count--;
    for (unsigned i = 0; i < curve->count; i++)
        curve->shares[i] = curve->shares[i] / bytes + (i > 0 ? curve->shares[i - 1] : 0);
}

static struct fold fold_ranks(const struct traffic *traffic, struct grid grid)
{
    struct fold fold = {grid, {allocate(grid_size(&grid), sizeof(double)), grid_size(&grid)}, 1};
    double *shares = fold.within_distance.shares;
    unsigned below = 0; /* the greatest distance that has less than 90% within it */

    for (size_t i = 0; i < traffic->flow_count; i++) {
        const struct flow *flow = &traffic->flows[i];

        shares[grid_distance(&grid, flow->source, flow->destination, false) - 1] += flow->bytes;
    }
    accumulate(&fold.within_distance, traffic->bytes);
    while (shares[below] < MOST_BYTES)
        below++;
    if (below > 0)
        fold.locality =
            1 / (below + (MOST_BYTES - shares[below - 1]) / (shares[below] - shares[below - 1]));
    return fold;
}

static int compare_descending(const void *left, const void *right)
{
    return (*(const double *)left < *(const double *)right) -
           (*(const double *)left > *(const double *)right);
}

static void add_to_spread(struct spread *spread, unsigned count)
{
    spread->mean += count;
    spread->most = count > spread->most ? count : spread->most;
}

static void measure_partners(struct analysis *analysis)
{
    const struct traffic *traffic = analysis->traffic;
    double *bytes = allocate(traffic->rank_count, sizeof *bytes);
    struct curve curve = {allocate(traffic->rank_count, sizeof(double)), traffic->rank_count};
    unsigned senders = 0;

    for (size_t first = 0, end; first < traffic->flow_count; first = end, senders++) {
        unsigned count = (unsigned)((end = traffic_end_of_source(traffic, first)) - first);
        unsigned needed = 0;
        double total = 0;

        for (unsigned i = 0; i < count; i++)
            total += bytes[i] = traffic->flows[first + i].bytes;
        qsort(bytes, count, sizeof *bytes, compare_descending);
        for (double sum = 0; sum < MOST_BYTES * total;)
            sum += bytes[needed++];
        for (unsigned i = 0; i < count; i++)
            curve.shares[i] += bytes[i];
        add_to_spread(&analysis->selectivity, needed);
        add_to_spread(&analysis->peers, count);
    }
    analysis->selectivity.mean /= senders;
    analysis->peers.mean /= senders;
    accumulate(&curve, traffic->bytes);
    analysis->to_heaviest_partners = curve;
    free(bytes);
}

static void measure_leaving(struct analysis *analysis)
{
    const struct traffic *traffic = analysis->traffic;

    for (unsigned shift = 0; shift == 0 || 1U << (shift - 1) < traffic->rank_count; shift++) {
        double bytes = 0;

        for (size_t i = 0; i < traffic->flow_count; i++)
            if (traffic->flows[i].source >> shift != traffic->flows[i].destination >> shift)
                bytes += traffic->flows[i].bytes;
        analysis->leaving[analysis->node_size_count++] = bytes / traffic->bytes;
    }
}

void analysis_measure(struct analysis *analysis, const struct grid *own_grid)
{
    const struct traffic *traffic = analysis->traffic;

    if (traffic->bytes == 0)
        return;
    for (unsigned dimensions = 1; dimensions <= 3; dimensions++)
        analysis->folds[analysis->fold_count++] =
            fold_ranks(traffic, grid_most_even(traffic->rank_count, dimensions));
    if (own_grid->dimension_count > 0)
        analysis->folds[analysis->fold_count++] = fold_ranks(traffic, *own_grid);
    measure_partners(analysis);
    measure_leaving(analysis);
}

static int compare_waiting(const void *left_pointer, const void *right_pointer, void *ranks)
{
    unsigned left = *(const unsigned *)left_pointer;
    unsigned right = *(const unsigned *)right_pointer;
    const struct waiting *waiting = ranks;
    int order = compare_descending(&(double){waiting_share(&waiting[left])},
                                   &(double){waiting_share(&waiting[right])});

    return order ? order : (int)left - (int)right;
}

unsigned *analysis_list_by_waiting(const struct analysis *analysis)
{
    unsigned count = analysis->traffic->rank_count;
    unsigned *ranks = allocate(count, sizeof *ranks);

    for (unsigned rank = 0; rank < count; rank++)
        ranks[rank] = rank;
    qsort_r(ranks, count, sizeof *ranks, compare_waiting, analysis->waiting);
    return ranks;
}

void analysis_clear(struct analysis *analysis)
{
    free(analysis->waiting);
    free(analysis->verdict.places);
    free(analysis->verdict.command);
    for (unsigned i = 0; i < analysis->fold_count; i++)
        free(analysis->folds[i].within_distance.shares);
    free(analysis->to_heaviest_partners.shares);
    *analysis = (struct analysis){0};
}
