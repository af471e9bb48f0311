/* The nodes of Slurm's partitions, as the controller has them, in its order. */
#ifndef AFFINITY_CLI_CLUSTER_H
#define AFFINITY_CLI_CLUSTER_H

#include "common/error.h"

struct cluster_node {
    char *name;
    char *partitions; /* with commas */
    /* All that Slurm knows of its hardware: "Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 ..." */
    char *hardware;
    unsigned gpu_count;
    bool takes_jobs; /* it is neither down nor drained */
};

/* Starts as {0}. */
struct cluster {
    struct cluster_node *nodes;
    unsigned count;
};

/* Clear the cluster either way. */
bool cluster_load(struct cluster *cluster, struct error *error);

bool cluster_node_is_in(const struct cluster_node *node, const char *partition);

/* Whether it has nodes. The error lists the partitions that do. */
bool cluster_check_partition(const struct cluster *cluster, const char *partition,
                             struct error *error);

void cluster_clear(struct cluster *cluster);

#endif
