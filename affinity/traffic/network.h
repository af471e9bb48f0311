/* How far packets go on several kinds of network, by shortest paths (docs/traffic.md, "Networks").
 */
#ifndef AFFINITY_TRAFFIC_NETWORK_H
#define AFFINITY_TRAFFIC_NETWORK_H

#include "affinity/request/grid.h"
#include "affinity/traffic/switches.h"

enum network_kind {
    NETWORK_TORUS,
    NETWORK_FAT_TREE,
    NETWORK_DRAGONFLY,
    NETWORK_REAL, /* the switches that Slurm knows */
    NETWORK_COUNT
};

enum {
    LEAST_RADIX = 4,
    USUAL_RADIX = 48,
    MOST_PORTS = 4096
};

struct network_settings {
    unsigned packet_bytes;
    double bytes_a_second;
    struct grid torus; /* without dimensions for the smallest that holds the job */
    unsigned radix;
    unsigned dragonfly; /* nodes on a router; 0 for the fewest that will do */
    const struct switches *real;
};

struct network_load {
    char shape[300];
    double links;
    double packet_hops;
    double average_hops;
    double utilisation; /* NAN without the run's time */
};

/* `nodes` has each rank's node. Fails if a network of the given size is too small. */
bool network_load(struct network_load *load, enum network_kind kind,
                  const struct network_settings *settings, const struct traffic *traffic,
                  const unsigned *nodes, unsigned node_count, struct error *error);

/* Those of a fat tree; or a dragonfly's routers and groups. It fails likewise. */
bool network_list_switches(struct switches *switches, enum network_kind kind,
                           const struct network_settings *settings, unsigned node_count,
                           struct error *error);

#endif
