#include "affinity/layout/order.h"

#include "affinity/bounds.h"

#include <stdlib.h>

static unsigned anchor_of(const struct rank *rank)
{
    return rank->anchor;
}

static unsigned node_of(const struct rank *rank)
{
    return rank->node;
}

/* A counting sort: stable, and linear in the number of ranks. */
static bool sort_ranks(const struct rank *from, struct rank *to, unsigned count,
                       unsigned (*key_of)(const struct rank *), unsigned key_count)
{
    unsigned *starts = calloc(key_count + 1, sizeof *starts);

    if (!starts)
        return false;
    for (unsigned i = 0; i < count; i++)
        starts[key_of(&from[i]) + 1]++;
    for (unsigned key = 1; key < key_count; key++)
        starts[key] += starts[key - 1];
    for (unsigned i = 0; i < count; i++)
        to[starts[key_of(&from[i])]++] = from[i];
    free(starts);
    return true;
}

bool order_sequentially(struct layout *layout)
{
    unsigned count = layout->rank_count;
    struct rank *by_anchor = calloc(count, sizeof *by_anchor);
    bool sorted = by_anchor &&
                  sort_ranks(layout->ranks, by_anchor, count, anchor_of, MOST_NODE_THREADS) &&
                  sort_ranks(by_anchor, layout->ranks, count, node_of, layout->node_count);

    free(by_anchor);
    return sorted;
}

bool order_by_places(struct layout *layout, const unsigned *places, struct error *error)
{
    unsigned count = layout->rank_count;
    struct rank *ranks = calloc(count + 1, sizeof *ranks);
    bool *is_taken = calloc(count + 1, sizeof *is_taken);
    bool ordered = (ranks && is_taken) || error_no_memory(error);

    for (unsigned rank = 0; ordered && rank < count; rank++) {
        ordered = (places[rank] < count && !is_taken[places[rank]]) ||
                  error_malformed(error, "the order of the ranks is damaged");
        if (ordered) {
            is_taken[places[rank]] = true;
            ranks[rank] = layout->ranks[places[rank]];
        }
    }
    free(is_taken);
    free(ordered ? layout->ranks : ranks);
    layout->ranks = ordered ? ranks : layout->ranks;
    return ordered;
}
