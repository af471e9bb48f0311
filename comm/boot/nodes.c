/* The first process of each node publishes who is there. The lowest process that no list has named
 * so far is then the first of another node, so reading them all takes one fetch a node. */
#include "comm/boot/boot.h"

#include <limits.h>
#include <stdlib.h>

static bool is_on_this_node(struct boot *boot, unsigned process)
{
    size_t length;
    void *address = boot->fetch(boot, BOOT_NODE, process, &length);

    free(address);
    return address != NULL;
}

bool boot_has_one_node(struct boot *boot)
{
    for (unsigned other = boot->process_count; !boot->waits_on_node && other-- > 0;)
        if (other != boot->process && !is_on_this_node(boot, other))
            return false;
    return true;
}

bool boot_publish_node(struct boot *boot)
{
    size_t count = 0;

    for (unsigned other = boot->process; other-- > 0;)
        if (is_on_this_node(boot, other))
            return true;

    unsigned *members = calloc(boot->process_count, sizeof *members);
    for (unsigned other = boot->process; members && other < boot->process_count; other++)
        if (is_on_this_node(boot, other))
            members[count++] = other;

    bool is_published =
        members && boot->publish(boot, BOOT_MEMBERS, members, count * sizeof *members);
    free(members);
    return is_published;
}

bool boot_read_nodes(struct boot *boot, unsigned *nodes)
{
    for (unsigned process = 0; process < boot->process_count; process++)
        nodes[process] = UINT_MAX;
    for (unsigned first = 0; first < boot->process_count; first++) {
        size_t length = 0;

        if (nodes[first] != UINT_MAX)
            continue;

        unsigned *members = boot->fetch(boot, BOOT_MEMBERS, first, &length);
        if (!members)
            return false;
        for (size_t i = 0; i < length / sizeof *members; i++)
            if (members[i] < boot->process_count)
                nodes[members[i]] = first;
        free(members);
    }
    return true;
}
