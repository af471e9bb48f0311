/* The nodes that a command line describes, with --node, --allowed, --nodes and --hosts; or that it
 * takes from Slurm, with --job or --partition. */
#ifndef AFFINITY_CLI_NODES_H
#define AFFINITY_CLI_NODES_H

#include "affinity/cli/arguments.h"
#include "affinity/cli/real_nodes.h"
#include "affinity/machine/machine.h"
#include "affinity/traffic/switches.h"
#include "common/words.h"

#define NODES_HELP                                                                                 \
    "  --node=TOPOLOGY    an hwloc synthetic string or XML file (default: this machine);\n"        \
    "                     repeat it for unequal nodes\n"                                           \
    "  --allowed=LIST     the CPUs that the job owns on the --node before it\n"                    \
    "  --nodes=N          N copies of a single node\n"                                             \
    "  --hosts=NAMES      the nodes' names, with commas or blanks (default: node0, node1, ...)\n"  \
    "  --job=ID           the nodes, CPUs and GPUs of your running job in Slurm\n"                 \
    "  --partition=NAME   whole nodes of this partition, as 'lama describe' has stored them\n"     \
    "  --topology=SOURCE  the switches above the nodes, for an order: a topology.conf, slurm,\n"   \
    "                     fat-tree[:RADIX], dragonfly[:P] or none (default: slurm, for its nodes)"

enum {
    NODES_NODE = FIRST_NODE_OPTION,
    NODES_ALLOWED,
    NODES_NODES,
    NODES_HOSTS,
    NODES_JOB,
    NODES_PARTITION,
    NODES_TOPOLOGY
};

extern const struct option nodes_options[];

struct described_node;

/* Starts as {0}. */
struct nodes {
    struct described_node *described;
    unsigned described_count;
    unsigned copies;
    const char *hosts;
    const char *job;
    const char *partition;
    const char *topology;

    /* Once they are loaded. */
    struct machine *machines;
    unsigned count;
    struct words names;
    bool has_host_names;    /* the names are those of real hosts */
    struct real_nodes real; /* with --job or --partition */
    struct switches switches;
};

/* Takes one of the options, whose value is in optarg. */
bool nodes_take_option(struct nodes *nodes, int option, struct error *error);

/* Prints the notes too. */
bool nodes_load(struct nodes *nodes, bool with_devices, struct error *error);

/* Loads them for a step, whose request was made of these options. A job or a partition then
 * completes the request as srun would, and a job also a `rank_count` of 0. The request must not
 * outlive the nodes. Leaves the notes in `real` to the caller. */
bool nodes_load_for_step(struct nodes *nodes, const struct options *options,
                         struct request *request, unsigned *rank_count, bool with_devices,
                         struct error *error);

/* For nodes that have their names. */
bool nodes_load_switches(struct nodes *nodes, struct error *error);

/* Prints the notes on standard error, and removes them. */
void nodes_print_notes(struct nodes *nodes);

void nodes_clear(struct nodes *nodes);

#endif
