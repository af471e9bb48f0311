/* The locations are sorted as the machine's tree is walked, so every object is a run of them. An
 * arrangement lists the ranks in the order of those locations. */
#include "affinity/traffic/arrange.h"

#include "affinity/traffic/allocate.h"
#include "affinity/traffic/graph.h"
#include "affinity/traffic/tiling.h"

#include <string.h>

/* The smaller the graph, the more attempts it gets at the nodes, and the more tries at each cut. */
enum {
    EDGES_FOR_ONE_TRY = 1500000,
    MOST_TRIES = 8,
    LEAST_TRIES = 2,
    MOST_ATTEMPTS = 16
};

/* How to divide ranks among the objects of one level. */
struct method {
    unsigned boundary;
    bool by_factors;
    struct effort effort;
};

struct arranging {
    const struct traffic *traffic;
    const struct location *locations;
    unsigned count;
    unsigned parts;
    unsigned *walk; /* the locations' numbers */
    struct graph graph;
    unsigned *places; /* per rank, as of the last judging */
};

static bool starts_object(const struct arranging *arranging, unsigned step, unsigned boundary)
{
    return arranging->locations[arranging->walk[step]].objects[boundary] !=
           arranging->locations[arranging->walk[step - 1]].objects[boundary];
}

static unsigned count_objects(const struct arranging *arranging, struct span steps,
                              unsigned boundary)
{
    unsigned count = 1;

    for (unsigned step = steps.first + 1; step < steps.first + steps.count; step++)
        count += starts_object(arranging, step, boundary);
    return count;
}

/* The steps that the first `count` objects take. */
static unsigned measure_objects(const struct arranging *arranging, struct span steps,
                                unsigned boundary, unsigned count)
{
    unsigned length = 1;

    while (length < steps.count &&
           (count -= starts_object(arranging, steps.first + length, boundary)) > 0)
        length++;
    return length;
}

/* 27 nodes are better cut into 9 and 18 than into 13 and 14, if the traffic is on a cube. */
static unsigned choose_left_part(unsigned count, bool by_factors)
{
    for (unsigned factor = 3; by_factors && count % 2 != 0 && factor * factor <= count; factor += 2)
        if (count % factor == 0)
            return count / factor * (factor / 2);
    return count / 2;
}

/* NOLINTNEXTLINE(misc-no-recursion): each call about halves the objects */
static void divide(const struct arranging *arranging, unsigned *ranks, struct span steps,
                   const struct method *method)
{
    unsigned count = count_objects(arranging, steps, method->boundary);

    if (count == 1 || count == steps.count)
        return;

    unsigned left = measure_objects(arranging, steps, method->boundary,
                                    choose_left_part(count, method->by_factors));
    graph_bisect(&arranging->graph, ranks + steps.first, steps.count, left, method->effort);
    divide(arranging, ranks, (struct span){steps.first, left}, method);
    divide(arranging, ranks, (struct span){steps.first + left, steps.count - left}, method);
}

/* Goes down a node's tree. The next level is that with the fewest objects, but more than one. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each level */
static void divide_within(const struct arranging *arranging, unsigned *ranks, struct span steps)
{
    unsigned fewest = steps.count;
    unsigned next = 0;

    for (unsigned boundary = 1; boundary < BOUNDARY_COUNT; boundary++) {
        unsigned count = count_objects(arranging, steps, boundary);

        if (count > 1 && count < fewest) {
            fewest = count;
            next = boundary;
        }
    }
    if (next > 0)
        divide(arranging, ranks, steps, &(struct method){next, true, {LEAST_TRIES, 1}});
    while (next > 0 && steps.count > 0) {
        unsigned length = measure_objects(arranging, steps, next, 1);

        divide_within(arranging, ranks, (struct span){steps.first, length});
        steps = (struct span){steps.first + length, steps.count - length};
    }
}

static struct crossing judge(const struct arranging *arranging, const unsigned *ranks)
{
    for (unsigned step = 0; step < arranging->count; step++)
        arranging->places[ranks[step]] = arranging->walk[step];
    return traffic_cross(arranging->traffic, arranging->locations, arranging->places);
}

/* The first boundary at which they differ decides. */
static bool is_better(struct crossing crossing, struct crossing other)
{
    for (unsigned boundary = 0; boundary < BOUNDARY_COUNT; boundary++)
        if (crossing.shares[boundary] != other.shares[boundary])
            return crossing.shares[boundary] < other.shares[boundary];
    return false;
}

static void keep_if_better(const struct arranging *arranging, unsigned *best, const unsigned *ranks)
{
    if (is_better(judge(arranging, ranks), judge(arranging, best)))
        memcpy(best, ranks, arranging->count * sizeof *best);
}

static unsigned clamp(size_t number, unsigned least, unsigned most)
{
    return number < least ? least : number > most ? most : (unsigned)number;
}

static void choose_nodes(const struct arranging *arranging, const struct grid *grid, unsigned *best,
                         unsigned *ranks)
{
    struct span all = {0, arranging->count};
    size_t edge_count = arranging->graph.starts[all.count];
    size_t affordable = EDGES_FOR_ONE_TRY / arranging->parts /
                        ((edge_count > all.count ? edge_count : all.count) + 1);
    unsigned tries = clamp(affordable, LEAST_TRIES, MOST_TRIES);
    struct grid shape = grid ? *grid : tiling_guess_grid(arranging->traffic);

    if (tiling_list_ranks(arranging->traffic, &shape, measure_objects(arranging, all, 0, 1), ranks))
        keep_if_better(arranging, best, ranks);
    for (unsigned attempt = 0; attempt < clamp(affordable / tries, 1, MOST_ATTEMPTS); attempt++) {
        memcpy(ranks, arranging->walk, all.count * sizeof *ranks);
        divide(arranging, ranks, all, &(struct method){0, attempt % 2 == 0, {tries, attempt + 1}});
        keep_if_better(arranging, best, ranks);
    }
}

static void choose_within_nodes(const struct arranging *arranging, unsigned *best, unsigned *ranks)
{
    memcpy(ranks, best, arranging->count * sizeof *ranks);
    for (unsigned first = 0, length; first < arranging->count; first += length) {
        length = measure_objects(arranging, (struct span){first, arranging->count - first}, 0, 1);
        divide_within(arranging, ranks, (struct span){first, length});
    }
    keep_if_better(arranging, best, ranks);
}

/* A floor is the same wherever the ranks are, and would only drown the rest. */
static struct graph make_graph_without_floor(const struct traffic *traffic)
{
    struct traffic copy = {.rank_count = traffic->rank_count};

    traffic_add_all(&copy, traffic);
    traffic_subtract_floor(&copy);

    struct graph graph = graph_make(&copy);
    traffic_clear(&copy);
    return graph;
}

unsigned *arrange_ranks(const struct traffic *traffic, const struct grid *grid,
                        const struct location *locations, unsigned parts)
{
    unsigned count = traffic->rank_count;
    struct arranging arranging = {
        .traffic = traffic,
        .locations = locations,
        .count = count,
        .walk = allocated(locations_walk(locations, count)),
        .parts = parts,
        .graph = make_graph_without_floor(traffic),
        .places = allocate(count, sizeof *arranging.places),
    };
    unsigned *best = allocate(count, sizeof *best);
    unsigned *ranks = allocate(count, sizeof *ranks);

    /* The plain order, in which each rank has the location of its own number, is the one to beat.
     */
    memcpy(best, arranging.walk, count * sizeof *best);
    if (count_objects(&arranging, (struct span){0, count}, 0) > 1)
        choose_nodes(&arranging, grid, best, ranks);
    choose_within_nodes(&arranging, best, ranks);
    judge(&arranging, best);

    free(ranks);
    free(best);
    free(arranging.walk);
    graph_clear(&arranging.graph);
    return arranging.places;
}
