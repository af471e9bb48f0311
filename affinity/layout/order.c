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
