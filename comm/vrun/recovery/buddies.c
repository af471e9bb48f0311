#include "comm/vrun/recovery/buddies.h"

#include <stdlib.h>

struct place {
    unsigned node;
    unsigned process;
};

static int compare(const void *left, const void *right)
{
    const struct place *first = left;
    const struct place *second = right;

    return first->node != second->node ? (first->node > second->node ? 1 : -1)
                                       : (first->process > second->process ? 1 : -1);
}

/* The processes stand in a circle, node by node. A buddy is as far ahead as the largest node is
 * long, so a node's records go to one or two others. */
bool buddies_choose(const unsigned *nodes, unsigned count, unsigned *buddies)
{
    struct place *circle = calloc(count, sizeof *circle);
    unsigned largest = 0;
    unsigned largest_end = 0;

    if (!circle)
        return false;
    for (unsigned process = 0; process < count; process++)
        circle[process] = (struct place){nodes[process], process};
    qsort(circle, count, sizeof *circle, compare);
    for (unsigned start = 0, end = 1; end <= count; end++) {
        if (end < count && circle[end].node == circle[start].node)
            continue;
        largest_end = end - start > largest ? end : largest_end;
        largest = end - start > largest ? end - start : largest;
        start = end;
    }
    for (unsigned i = 0; i < count; i++) {
        unsigned ahead = (i + (largest == count ? 1 : largest)) % count;

        if (largest < count && circle[ahead].node == circle[i].node)
            ahead = (largest_end + i % (count - largest)) % count;
        buddies[circle[i].process] = circle[ahead].process;
    }
    free(circle);
    return true;
}
