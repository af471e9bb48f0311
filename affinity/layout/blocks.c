#include "affinity/layout/blocks.h"

#include <stdlib.h>

static unsigned smaller(size_t left, size_t right)
{
    return (unsigned)(left < right ? left : right);
}

static size_t count_room(const struct layout *layout, const struct request *request)
{
    unsigned limit = request->limits[LEVEL_NODE];

    return limit ? (size_t)limit * layout->node_count : MOST_RANKS;
}

/* Nodes take `limit` ranks each, in as many rounds as it takes. */
static void deal_by_limit(const struct layout *layout, unsigned rank_count, unsigned limit,
                          unsigned *counts)
{
    size_t round = (size_t)limit * layout->node_count;
    size_t left_over = rank_count % round;

    for (unsigned node = 0; node < layout->node_count; node++) {
        unsigned extra = smaller(limit, left_over);

        counts[node] = limit * (unsigned)(rank_count / round) + extra;
        left_over -= extra;
    }
}

static unsigned count_own_room(const struct machine *machine, unsigned limit)
{
    if (hwloc_bitmap_iszero(machine->allowed_cpus))
        return 0;
    return smaller(machine->most_ranks ? machine->most_ranks : MOST_RANKS,
                   limit ? limit : MOST_RANKS);
}

/* A node can have a limit of its own, or no CPU that earlier roles have left. The first nodes with
 * room take its ranks. Returns how many ranks find none. */
static unsigned pass_surplus_on(const struct layout *layout, unsigned limit, unsigned *counts)
{
    unsigned surplus = 0;

    for (unsigned node = 0; node < layout->node_count; node++) {
        unsigned kept = smaller(counts[node], count_own_room(&layout->machines[node], limit));

        surplus += counts[node] - kept;
        counts[node] = kept;
    }
    for (unsigned node = 0; node < layout->node_count; node++) {
        unsigned taken =
            smaller(surplus, count_own_room(&layout->machines[node], limit) - counts[node]);

        surplus -= taken;
        counts[node] += taken;
    }
    return surplus;
}

static bool deal_to_nodes(const struct layout *layout, const struct block_map *map,
                          const struct request *request, unsigned rank_count, unsigned *counts,
                          struct error *error)
{
    unsigned limit = request->limits[LEVEL_NODE];

    if (limit)
        deal_by_limit(layout, rank_count, limit, counts);
    else if (!map->deal(layout, request, rank_count, counts))
        return error_no_memory(error);

    unsigned surplus = pass_surplus_on(layout, request->oversubscribe ? 0 : limit, counts);
    if (surplus == 0)
        return true;
    if (rank_count > count_room(layout, request))
        error_unmet(error,
                    "%u ranks do not fit: %smppr=%u:n allows %u. Ask for more nodes, raise "
                    "the limit, or add %soversubscribe",
                    rank_count, request->prefix, limit, rank_count - surplus, request->prefix);
    else
        error_unmet(error, "%u ranks do not fit: the nodes have room for %u. Ask for more nodes",
                    rank_count, rank_count - surplus);
    error->lacks_nodes = true;
    return error_for_room(error);
}

static void repeat_last_node(struct layout *layout, unsigned count)
{
    for (unsigned i = 0; i < count; i++, layout->rank_count++) {
        layout->ranks[layout->rank_count] = layout->ranks[layout->rank_count - count];
        layout->ranks[layout->rank_count].node++;
    }
}

bool blocks_place(struct layout *layout, const struct block_map *map, const struct request *request,
                  unsigned rank_count, struct error *error)
{
    unsigned *counts = calloc(layout->node_count, sizeof *counts);
    bool placed = counts && layout_make_room(layout, rank_count)
                      ? deal_to_nodes(layout, map, request, rank_count, counts, error)
                      : error_no_memory(error);

    for (unsigned node = 0; placed && node < layout->node_count; node++) {
        const struct machine *machine = &layout->machines[node];

        if (node > 0 && counts[node] == counts[node - 1] && machine_is_like(machine, machine - 1))
            repeat_last_node(layout, counts[node]);
        else if (counts[node] > 0)
            placed = map->divide(layout, node, counts[node], request, error);
    }
    free(counts);
    return placed;
}

/* By bisection, since fewer ranks need no more cores. */
bool blocks_place_up_to(struct layout *layout, const struct block_map *map,
                        const struct request *request, size_t most, struct error *error)
{
    unsigned fitting = 1;
    unsigned failing = smaller(smaller(most, count_room(layout, request)), MOST_RANKS);

    if (blocks_place(layout, map, request, failing, error))
        return true;
    while (fitting + 1 < failing) {
        unsigned middle = (fitting + failing) / 2;

        *(blocks_place(layout, map, request, middle, error) ? &fitting : &failing) = middle;
    }
    return blocks_place(layout, map, request, fitting, error);
}
