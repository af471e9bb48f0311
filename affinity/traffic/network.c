#include "affinity/traffic/network.h"

#include "affinity/traffic/allocate.h"

#include <math.h>

/* Each kind fills what it needs. */
struct network {
    struct grid torus;
    unsigned width;  /* nodes on a switch or a router */
    unsigned groups; /* of a dragonfly */
    const struct switches *real;
    unsigned (*count_hops)(const struct network *network, unsigned from, unsigned to);
};

static unsigned count_torus_hops(const struct network *network, unsigned from, unsigned to)
{
    return grid_distance(&network->torus, from, to, true);
}

/* The smallest whose longest side is at most twice its shortest. */
static bool make_torus(struct network *network, struct network_load *load,
                       const struct network_settings *settings, unsigned node_count,
                       struct error *error)
{
    struct grid *torus = &network->torus;

    *torus = settings->torus;
    for (unsigned size = node_count; settings->torus.dimension_count == 0; size++) {
        *torus = grid_most_even(size, 3);
        if (torus->extents[2] <= 2 * torus->extents[0])
            break;
    }
    for (unsigned i = 0; i < torus->dimension_count; i++)
        load->links += torus->extents[i] > 1 ? grid_size(torus) : 0;
    network->count_hops = count_torus_hops;
    snprintf(load->shape, sizeof load->shape, "%s", grid_format(torus).text);
    return grid_size(torus) >= node_count ||
           error_unmet(error, "--torus=%s has %u nodes, and the job needs %u. Make it larger",
                       load->shape, grid_size(torus), node_count);
}

/* Up to the switch that both have above them, and down again. */
static unsigned count_tree_hops(const struct network *network, unsigned from, unsigned to)
{
    unsigned hops = 0;

    for (; from != to; hops += 2) {
        from /= network->width;
        to /= network->width;
    }
    return hops;
}

/* A single switch has all its ports for nodes. In a tree, half of them lead up. */
static void make_fat_tree(struct network *network, struct network_load *load, unsigned radix,
                          unsigned node_count)
{
    network->width = node_count <= radix ? radix : radix / 2;
    network->count_hops = count_tree_hops;

    unsigned stages = node_count > 1 ? count_tree_hops(network, 0, node_count - 1) / 2 : 1;
    load->links = (double)node_count * stages;
    snprintf(load->shape, sizeof load->shape, "radix %u, %u stage%s", radix, stages,
             text_plural(stages));
}

/* A group's global links go to the next group, the one after that, and so on, `width` a router. */
static unsigned find_gateway(const struct network *network, unsigned group, unsigned other)
{
    return (other + network->groups - group - 1) % network->groups / network->width;
}

static unsigned count_dragonfly_hops(const struct network *network, unsigned from, unsigned to)
{
    unsigned routers = 2 * network->width;
    unsigned from_router = from / network->width;
    unsigned to_router = to / network->width;
    unsigned from_group = from_router / routers;
    unsigned to_group = to_router / routers;

    if (from_group == to_group)
        return 2U + (from_router != to_router);
    return 3U + (from_router % routers != find_gateway(network, from_group, to_group)) +
           (to_router % routers != find_gateway(network, to_group, from_group));
}

static double measure_dragonfly(double width)
{
    return 2 * width * width * (2 * width * width + 1);
}

/* With p nodes and p global links on each of a group's 2p routers. Only groups in use have links.
 */
static bool make_dragonfly(struct network *network, struct network_load *load, unsigned width,
                           unsigned node_count, struct error *error)
{
    for (network->width = width ? width : 1;
         !width && measure_dragonfly(network->width) < node_count;)
        network->width++;

    unsigned routers = 2 * network->width;
    double used_groups = ceil((double)node_count / (routers * network->width));
    network->groups = routers * network->width + 1;
    network->count_hops = count_dragonfly_hops;
    load->links = node_count + used_groups * (routers * (routers - 1) + used_groups - 1) / 2;
    snprintf(load->shape, sizeof load->shape, "a=%u h=%u p=%u", routers, network->width,
             network->width);
    return measure_dragonfly(network->width) >= node_count ||
           error_unmet(error, "--dragonfly=%u has %.0f nodes, and the job needs %u. Make it larger",
                       width, measure_dragonfly(width), node_count);
}

static unsigned count_real_hops(const struct network *network, unsigned from, unsigned to)
{
    return 2 + 2 * switches_count_apart(network->real, from, to);
}

/* Slurm does not say how many links a switch has upwards, so they count as in a fat tree. */
static void make_real(struct network *network, struct network_load *load,
                      const struct switches *real)
{
    unsigned leaves = switches_count(real, 0);
    unsigned stages = 1;

    while (stages <= real->level_count && switches_count(real, stages - 1) > 1)
        stages++;
    network->real = real;
    network->count_hops = count_real_hops;
    load->links = (double)real->node_count * stages;
    snprintf(load->shape, sizeof load->shape, "%u lea%s, %u stage%s", leaves,
             leaves == 1 ? "f" : "ves", stages, text_plural(stages));
}

static bool make_network(struct network *network, struct network_load *load, enum network_kind kind,
                         const struct network_settings *settings, unsigned node_count,
                         struct error *error)
{
    *load = (struct network_load){0};
    if (kind == NETWORK_TORUS)
        return make_torus(network, load, settings, node_count, error);
    if (kind == NETWORK_DRAGONFLY)
        return make_dragonfly(network, load, settings->dragonfly, node_count, error);
    if (kind == NETWORK_FAT_TREE)
        make_fat_tree(network, load, settings->radix, node_count);
    else
        make_real(network, load, settings->real);
    return true;
}

bool network_list_switches(struct switches *switches, enum network_kind kind,
                           const struct network_settings *settings, unsigned node_count,
                           struct error *error)
{
    struct network network = {0};

    if (!make_network(&network, &(struct network_load){0}, kind, settings, node_count, error))
        return false;
    for (size_t size = network.width, level = 0;
         size < node_count && (kind == NETWORK_FAT_TREE || level < 2); level++) {
        unsigned *numbers = allocate(node_count, sizeof *numbers);

        for (unsigned node = 0; node < node_count; node++)
            numbers[node] = (unsigned)(node / size);
        switches_add_level(switches, node_count, numbers);
        size *= kind == NETWORK_FAT_TREE ? network.width : 2 * network.width;
    }
    return true;
}

/* A flow's messages are taken to be equally long. */
static double count_packets(const struct flow *flow, unsigned packet_bytes)
{
    double messages = fmax(flow->messages, 1);

    return messages * ceil(flow->bytes / messages / packet_bytes);
}

bool network_load(struct network_load *load, enum network_kind kind,
                  const struct network_settings *settings, const struct traffic *traffic,
                  const unsigned *nodes, unsigned node_count, struct error *error)
{
    struct network network = {0};
    double packets = 0;
    double byte_hops = 0;

    if (!make_network(&network, load, kind, settings, node_count, error))
        return false;
    for (size_t i = 0; i < traffic->flow_count; i++) {
        const struct flow *flow = &traffic->flows[i];

        if (nodes[flow->source] == nodes[flow->destination])
            continue;

        unsigned hops = network.count_hops(&network, nodes[flow->source], nodes[flow->destination]);
        packets += count_packets(flow, settings->packet_bytes);
        load->packet_hops += hops * count_packets(flow, settings->packet_bytes);
        byte_hops += hops * flow->bytes;
    }
    load->average_hops = packets > 0 ? load->packet_hops / packets : 0;
    load->utilisation =
        traffic->seconds > 0
            ? byte_hops / (settings->bytes_a_second * traffic->seconds * fmax(load->links, 1))
            : NAN;
    return true;
}
