/* How far packets go on three kinds of network, by shortest paths (docs/traffic.md, "Networks"). */
#ifndef AFFINITY_TRAFFIC_NETWORK_H
#define AFFINITY_TRAFFIC_NETWORK_H

#include "affinity/request/grid.h"
#include "affinity/traffic/traffic.h"

enum network_kind {
    NETWORK_TORUS,
    NETWORK_FAT_TREE,
    NETWORK_DRAGONFLY,
    NETWORK_COUNT
};

struct network_settings {
    unsigned packet_bytes;
    double bytes_a_second;
    struct grid torus; /* without dimensions for the smallest that holds the job */
    unsigned radix;
    unsigned dragonfly; /* nodes on a router; 0 for the fewest that will do */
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

#endif
