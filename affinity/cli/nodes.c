#include "affinity/cli/nodes.h"

#include "affinity/machine/discovery.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

#define NAME_SIZE sizeof "node4294967295"

struct described_node {
    struct discovery own; /* empty if an earlier node has the same source */
    const struct discovery *discovery;
    hwloc_bitmap_t allowed_cpus;
};

static bool discover(struct nodes *nodes, const struct node_argument *arguments, unsigned index,
                     struct error *error)
{
    struct described_node *node = &nodes->described[index];
    const char *source = arguments[index].source;

    for (unsigned i = 0; i < index; i++) {
        if (strcmp(arguments[i].source, source) == 0) {
            node->discovery = nodes->described[i].discovery;
            return true;
        }
    }
    node->discovery = &node->own;
    if (discovery_run_isolated(source, &node->own, error))
        return true;
    if (source)
        error_format(error, error->kind, "--node=%s: %s", text_quote(source).text, error->text);
    return false;
}

static bool restrict_cpus(struct described_node *node, const char *allowed, struct error *error)
{
    node->allowed_cpus = allowed ? cpulist_parse(allowed, error) : hwloc_bitmap_alloc_full();
    if (!node->allowed_cpus && allowed) {
        error_format(error, error->kind, "--allowed=%s: %s", text_quote(allowed).text, error->text);
        return false;
    }
    if (!node->allowed_cpus || hwloc_bitmap_and(node->allowed_cpus, node->allowed_cpus,
                                                node->discovery->allowed_cpus) != 0)
        return error_no_memory(error);
    return true;
}

bool nodes_load(struct nodes *nodes, const struct node_argument *arguments, unsigned argument_count,
                unsigned copies, struct error *error)
{
    *nodes = (struct nodes){.count = copies ? copies : argument_count};
    if (argument_count > 1 && nodes->count != argument_count)
        return error_malformed(error,
                               "--nodes=%u copies a single node, and --node is given %u "
                               "times. Leave --nodes out",
                               copies, argument_count);

    nodes->described = calloc(argument_count, sizeof *nodes->described);
    nodes->machines = calloc(nodes->count, sizeof *nodes->machines);
    nodes->names = calloc(nodes->count, NAME_SIZE);
    if (!nodes->described || !nodes->machines || !nodes->names)
        return error_no_memory(error);
    nodes->described_count = argument_count;

    for (unsigned i = 0; i < argument_count; i++)
        if (!discover(nodes, arguments, i, error) ||
            !restrict_cpus(&nodes->described[i], arguments[i].allowed, error))
            return false;
    for (unsigned i = 0; i < nodes->count; i++) {
        const struct described_node *node = &nodes->described[i < argument_count ? i : 0];
        char *name = &nodes->names[i * NAME_SIZE];

        snprintf(name, NAME_SIZE, "node%u", i);
        nodes->machines[i] = (struct machine){
            .name = name,
            .topology = node->discovery->topology,
            .allowed_cpus = node->allowed_cpus,
        };
    }
    return true;
}

void nodes_clear(struct nodes *nodes)
{
    for (unsigned i = 0; i < nodes->described_count; i++) {
        discovery_clear(&nodes->described[i].own);
        hwloc_bitmap_free(nodes->described[i].allowed_cpus);
    }
    free(nodes->described);
    free(nodes->machines);
    free(nodes->names);
    *nodes = (struct nodes){0};
}
