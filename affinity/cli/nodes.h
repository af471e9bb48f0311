/* The nodes that a command line describes with --node, --allowed and --nodes. */
#ifndef AFFINITY_CLI_NODES_H
#define AFFINITY_CLI_NODES_H

#include "affinity/machine/topology.h"

struct node_argument {
    const char *source;  /* --node; NULL for this machine */
    const char *allowed; /* --allowed, or NULL */
};

struct described_node;

struct nodes {
    struct machine *machines; /* named node0, node1, ... */
    unsigned count;
    struct described_node *described;
    unsigned described_count;
    char *names;
};

/* `copies` is the value of --nodes, or 0. Clear the nodes whether or not this succeeds. */
bool nodes_load(struct nodes *nodes, const struct node_argument *arguments, unsigned argument_count,
                unsigned copies, struct error *error);

void nodes_clear(struct nodes *nodes);

#endif
