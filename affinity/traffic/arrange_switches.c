/* Two orders compete with the one that knows no switch. One divides the ranks from the top of the
 * tree down. The other leaves the ranks of each node together, and lets whole nodes change places.
 */
#include "affinity/traffic/arrange_switches.h"

#include "affinity/traffic/allocate.h"
#include "affinity/traffic/arrange.h"

/* Sums of the same bytes in another order may differ so much. */
#define ROUNDING 1e-12

/* The ranks that have been put under one switch, and the locations there. */
struct share {
    struct traffic traffic;
    struct location *locations;
    unsigned *ranks; /* as they are numbered one level up; and likewise */
    unsigned *places;
    unsigned place_count;
};

struct descent {
    const struct switches *switches;
    unsigned whole_count; /* of ranks */
};

/* There is one for each node, but only those of the switches' first nodes have ranks. */
static struct share *make_shares(const struct traffic *traffic, const struct location *locations,
                                 const unsigned *places, const unsigned *above, unsigned node_count)
{
    struct share *shares = allocate(node_count, sizeof *shares);
    unsigned *numbers = allocate(traffic->rank_count, sizeof *numbers);

    for (unsigned i = 0; i < traffic->rank_count; i++) {
        struct share *of_place = &shares[above[location_node(&locations[i])]];
        struct share *of_rank = &shares[above[location_node(&locations[places[i]])]];

        of_place->places = grow(of_place->places, of_place->place_count, sizeof(unsigned));
        of_place->locations = grow(of_place->locations, of_place->place_count, sizeof *locations);
        of_place->locations[of_place->place_count] = locations[i];
        of_place->places[of_place->place_count++] = i;
        numbers[i] = of_rank->traffic.rank_count++;
        of_rank->ranks = grow(of_rank->ranks, numbers[i], sizeof(unsigned));
        of_rank->ranks[numbers[i]] = i;
    }
    for (const struct flow *flow = traffic->flows; flow < traffic->flows + traffic->flow_count;
         flow++) {
        unsigned from = above[location_node(&locations[places[flow->source]])];

        if (from == above[location_node(&locations[places[flow->destination]])])
            traffic_add(
                &shares[from].traffic,
                (struct flow){numbers[flow->source], numbers[flow->destination], flow->bytes, 0});
    }
    free(numbers);
    return shares;
}

/* Divides the ranks among the switches of the level below `height`, and so on down. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each level */
static unsigned *descend(const struct descent *descent, const struct traffic *traffic,
                         const struct grid *grid, const struct location *locations, unsigned height)
{
    unsigned parts = descent->whole_count / traffic->rank_count;

    if (height == 0)
        return arrange_ranks(traffic, grid, locations, parts);

    const unsigned *above = descent->switches->above[height - 1];
    struct location *coarse = allocate(traffic->rank_count, sizeof *coarse);
    for (unsigned i = 0; i < traffic->rank_count; i++)
        coarse[i].objects[0] = above[location_node(&locations[i])] + 1;

    unsigned *places = arrange_ranks(traffic, grid, coarse, parts);
    struct share *shares =
        make_shares(traffic, locations, places, above, descent->switches->node_count);
    for (struct share *share = shares; share < shares + descent->switches->node_count; share++) {
        if (share->place_count == 0)
            continue;
        traffic_sort(&share->traffic);

        unsigned *inner = descend(descent, &share->traffic,
                                  share->place_count == traffic->rank_count ? grid : NULL,
                                  share->locations, height - 1);
        for (unsigned i = 0; i < share->place_count; i++)
            places[share->ranks[i]] = share->places[inner[i]];
        free(inner);
        free(share->locations);
        free(share->ranks);
        free(share->places);
        traffic_clear(&share->traffic);
    }
    free(shares);
    free(coarse);
    return places;
}

/* Each node's locations, in the order of its tree. */
struct walk {
    unsigned *starts;
    unsigned *places;
    unsigned *steps; /* of each location */
};

static struct walk make_walk(const struct location *locations, unsigned count, unsigned node_count)
{
    struct walk walk = {allocate(node_count + 1, sizeof(unsigned)),
                        locations_walk(locations, count), allocate(count, sizeof(unsigned))};

    allocated(walk.places);
    for (unsigned step = 0; step < count; step++) {
        walk.steps[walk.places[step]] = step;
        walk.starts[location_node(&locations[step]) + 1]++;
    }
    for (unsigned node = 0; node < node_count; node++)
        walk.starts[node + 1] += walk.starts[node];
    return walk;
}

/* Only nodes with equally many ranks can change places. These are the most that have. */
static unsigned list_movable_nodes(unsigned *movable, const struct walk *walk, unsigned node_count)
{
    unsigned *frequencies = allocate(walk->starts[node_count], sizeof *frequencies);
    unsigned usual = 0;
    unsigned count = 0;

    for (unsigned node = 0; node < node_count; node++) {
        unsigned size = walk->starts[node + 1] - walk->starts[node];

        usual = size > 0 && ++frequencies[size] > frequencies[usual] ? size : usual;
    }
    for (unsigned node = 0; node < node_count; node++)
        if (walk->starts[node + 1] - walk->starts[node] == usual)
            movable[count++] = node;
    free(frequencies);
    return count;
}

static unsigned *move_nodes(const struct traffic *traffic, const struct location *locations,
                            const unsigned *places, const struct switches *switches)
{
    struct walk walk = make_walk(locations, traffic->rank_count, switches->node_count);
    unsigned *movable = allocate(switches->node_count, sizeof *movable);
    struct traffic between = {.rank_count =
                                  list_movable_nodes(movable, &walk, switches->node_count)};
    unsigned *numbers = allocate(switches->node_count, sizeof *numbers); /* 1 + that in `between` */
    struct location *nodes = allocate(between.rank_count, sizeof *nodes);

    for (unsigned i = 0; i < between.rank_count; i++) {
        nodes[i].objects[0] = movable[i] + 1;
        numbers[movable[i]] = i + 1;
    }
    for (const struct flow *flow = traffic->flows; flow < traffic->flows + traffic->flow_count;
         flow++) {
        unsigned from = numbers[location_node(&locations[places[flow->source]])];
        unsigned to = numbers[location_node(&locations[places[flow->destination]])];

        if (from && to)
            traffic_add(&between, (struct flow){from - 1, to - 1, flow->bytes, 0});
    }
    traffic_sort(&between);

    unsigned *targets = descend(&(struct descent){switches, between.rank_count}, &between, NULL,
                                nodes, switches->level_count);
    unsigned *moved = allocate(traffic->rank_count, sizeof *moved);
    for (unsigned rank = 0; rank < traffic->rank_count; rank++) {
        unsigned from = location_node(&locations[places[rank]]);
        unsigned to = numbers[from] ? movable[targets[numbers[from] - 1]] : from;

        moved[rank] = walk.places[walk.steps[places[rank]] - walk.starts[from] + walk.starts[to]];
    }
    free(targets);
    free(nodes);
    free(numbers);
    free(movable);
    free(walk.starts);
    free(walk.places);
    free(walk.steps);
    traffic_clear(&between);
    return moved;
}

unsigned *arrange_under_switches(const struct traffic *traffic, const struct grid *grid,
                                 const struct location *locations, const struct switches *switches)
{
    unsigned *best = arrange_ranks(traffic, grid, locations, 1);
    struct leaving first = switches_measure(switches, traffic, locations, best);
    double least = first.levels;

    if (least == 0)
        return best;

    unsigned *rivals[] = {move_nodes(traffic, locations, best, switches),
                          descend(&(struct descent){switches, traffic->rank_count}, traffic, grid,
                                  locations, switches->level_count)};
    for (size_t i = 0; i < sizeof rivals / sizeof *rivals; i++) {
        struct leaving leaving = switches_measure(switches, traffic, locations, rivals[i]);
        bool is_better =
            leaving.node <= first.node * (1 + ROUNDING) && leaving.levels < least * (1 - ROUNDING);

        free(is_better ? best : rivals[i]);
        best = is_better ? rivals[i] : best;
        least = is_better ? leaving.levels : least;
    }
    return best;
}
