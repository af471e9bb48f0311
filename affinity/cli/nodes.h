/* The nodes that a command line describes, with --node, --allowed, --nodes and --hosts. */
#ifndef AFFINITY_CLI_NODES_H
#define AFFINITY_CLI_NODES_H

#include "affinity/cli/arguments.h"
#include "affinity/machine/machine.h"
#include "common/words.h"

#define NODES_HELP                                                                                 \
    "  --node=TOPOLOGY    an hwloc synthetic string or XML file (default: this machine);\n"        \
    "                     repeat it for unequal nodes\n"                                           \
    "  --allowed=LIST     the CPUs that the job owns on the --node before it\n"                    \
    "  --nodes=N          N copies of a single node\n"                                             \
    "  --hosts=NAMES      the nodes' names, with commas or blanks (default: node0, node1, ...)"

extern const struct option nodes_options[];

struct described_node;

/* Starts as {0}. */
struct nodes {
    struct described_node *described;
    unsigned described_count;
    unsigned copies;
    const char *hosts;

    /* Once they are loaded. */
    struct machine *machines;
    unsigned count;
    struct words names;
};

/* Takes one of the options, whose value is in optarg. */
bool nodes_take_option(struct nodes *nodes, int option, struct error *error);

bool nodes_load(struct nodes *nodes, bool with_devices, struct error *error);

void nodes_clear(struct nodes *nodes);

#endif
