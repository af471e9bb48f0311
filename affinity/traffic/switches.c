#include "affinity/traffic/switches.h"

#include "affinity/traffic/allocate.h"

#include <string.h>

static int compare_nodes(const void *left_pointer, const void *right_pointer, void *numbers)
{
    unsigned left = *(const unsigned *)left_pointer;
    unsigned right = *(const unsigned *)right_pointer;
    const unsigned *of_node = numbers;

    if (of_node[left] != of_node[right])
        return of_node[left] > of_node[right] ? 1 : -1;
    return (int)left - (int)right;
}

/* A switch with several above it counts under that of its first node, so that the levels nest. */
void switches_add_level(struct switches *switches, unsigned node_count, unsigned *numbers)
{
    const unsigned *below =
        switches->level_count ? switches->above[switches->level_count - 1] : NULL;
    unsigned *nodes = allocate(node_count, sizeof *nodes);
    unsigned *level = allocate(node_count, sizeof *level);

    for (unsigned node = 0; node < node_count; node++) {
        nodes[node] = node;
        numbers[node] = numbers[below ? below[node] : node];
    }
    qsort_r(nodes, node_count, sizeof *nodes, compare_nodes, numbers);
    for (unsigned i = 0; i < node_count; i++)
        level[nodes[i]] =
            i > 0 && numbers[nodes[i]] == numbers[nodes[i - 1]] ? level[nodes[i - 1]] : nodes[i];
    free(nodes);
    free(numbers);
    switches->node_count = node_count;
    if (below && memcmp(below, level, node_count * sizeof *level) == 0) {
        free(level);
        return;
    }
    switches->above = grow(switches->above, switches->level_count, sizeof *switches->above);
    switches->above[switches->level_count++] = level;
}

unsigned switches_count_apart(const struct switches *switches, unsigned node, unsigned other)
{
    unsigned level = 0;

    while (level < switches->level_count &&
           switches->above[level][node] != switches->above[level][other])
        level++;
    return level;
}

unsigned switches_count(const struct switches *switches, unsigned level)
{
    unsigned count = 0;

    for (unsigned node = 0; node < switches->node_count; node++)
        count += switches->above[level][node] == node;
    return count;
}

struct leaving switches_measure(const struct switches *switches, const struct traffic *traffic,
                                const struct location *locations, const unsigned *places)
{
    struct leaving leaving = {0};

    for (const struct flow *flow = traffic->flows; flow < traffic->flows + traffic->flow_count;
         flow++) {
        unsigned from = location_node(&locations[places ? places[flow->source] : flow->source]);
        unsigned to =
            location_node(&locations[places ? places[flow->destination] : flow->destination]);
        unsigned apart = switches_count_apart(switches, from, to);

        leaving.node += from != to ? flow->bytes : 0;
        leaving.leaf += apart > 0 ? flow->bytes : 0;
        leaving.levels += apart * flow->bytes;
    }
    return leaving;
}

void switches_clear(struct switches *switches)
{
    for (unsigned level = 0; level < switches->level_count; level++)
        free(switches->above[level]);
    free(switches->above);
    *switches = (struct switches){0};
}
