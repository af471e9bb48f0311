/* Who else the launcher has put on this node. Nothing here takes time or memory for the others. */
#include "comm/boot/boot.h"

#include "common/text.h"

#include <limits.h>
#include <stdlib.h>

/* Of a mapping: so many processes on each of some nodes. */
struct block {
    unsigned first_node;
    unsigned node_count;
    unsigned each;
};

static int compare(const void *left, const void *right)
{
    unsigned first = *(const unsigned *)left;
    unsigned second = *(const unsigned *)right;

    return (first > second) - (first < second);
}

bool boot_is_neighbour(const struct boot *boot, unsigned process)
{
    return boot->neighbours &&
           bsearch(&process, boot->neighbours, boot->neighbour_count, sizeof process, compare);
}

static bool add(struct boot *boot, unsigned process)
{
    unsigned *grown = reallocarray(boot->neighbours, boot->neighbour_count + 1, sizeof process);

    if (grown) {
        boot->neighbours = grown;
        grown[boot->neighbour_count++] = process;
    }
    return grown != NULL;
}

bool boot_be_alone(struct boot *boot)
{
    boot->neighbour_count = 0;
    return add(boot, boot->process);
}

bool boot_read_neighbours(struct boot *boot, const char *list)
{
    boot->neighbour_count = 0;
    for (unsigned process; list && text_scan_number(&list, boot->process_count - 1, &process);
         list += *list == ',')
        if (!add(boot, process))
            return false;
    if (boot->neighbour_count == 0 || !list || *list)
        return false;
    qsort(boot->neighbours, boot->neighbour_count, sizeof *boot->neighbours, compare);
    return boot_is_neighbour(boot, boot->process);
}

/* Reads ",(first node,nodes,processes on each)". */
static bool scan_block(const char **cursor, struct block *block)
{
    unsigned *numbers[] = {&block->first_node, &block->node_count, &block->each};
    const char *at = text_after(*cursor, ",(");

    for (int i = 0; i < 3; i++)
        if (!at || !text_scan_number(&at, INT_MAX, numbers[i]) || *at++ != ",,)"[i])
            return false;
    *cursor = at;
    return block->node_count > 0 && block->each > 0;
}

/* A mapping such as "(vector,(0,2,4))" repeats until all have a node. */
static bool scan_next_block(const char *blocks, const char **cursor, struct block *block)
{
    if (**cursor == ')')
        *cursor = blocks;
    return scan_block(cursor, block);
}

static bool find_own_node(const struct boot *boot, const char *blocks, unsigned *node)
{
    const char *at = blocks;
    struct block block;

    for (uint64_t rest = boot->process; scan_next_block(blocks, &at, &block);
         rest -= (uint64_t)block.node_count * block.each) {
        if (rest / block.each < block.node_count) {
            *node = block.first_node + (unsigned)(rest / block.each);
            return true;
        }
    }
    return false;
}

bool boot_read_mapping(struct boot *boot, const char *mapping)
{
    const char *blocks = mapping ? text_after(mapping, "(vector") : NULL;
    const char *at = blocks;
    struct block block;
    unsigned node;

    boot->neighbour_count = 0;
    if (!blocks || !find_own_node(boot, blocks, &node))
        return false;
    for (uint64_t start = 0; start < boot->process_count;
         start += (uint64_t)block.node_count * block.each) {
        if (!scan_next_block(blocks, &at, &block))
            return false;
        if (node - block.first_node >= block.node_count)
            continue;

        uint64_t first = start + (uint64_t)(node - block.first_node) * block.each;
        for (uint64_t other = first; other < first + block.each && other < boot->process_count;
             other++)
            if (!add(boot, (unsigned)other))
                return false;
    }
    return true;
}
