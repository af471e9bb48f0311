/* The nodes that a stand-alone srun's job could get, as slurm.conf describes them. */
#ifndef SPANK_SRUN_SUPPLY_H
#define SPANK_SRUN_SUPPLY_H

#include "spank/srun/command_line.h"

struct supplied_node {
    unsigned cores;
    unsigned threads_per_core;
    unsigned sockets;
    unsigned gpus;
    bool is_required; /* by -w */
};

struct supply {
    struct supplied_node
        *nodes; /* the required ones first, then the largest; the caller frees them */
    unsigned count;
    unsigned required_count;
};

/* Takes the partition, -w and -x into account, but no feature or state. It is empty if the
 * controller will not say; srun itself will then meet the same fault, and name it. */
struct supply supply_load(const struct command_line *line);

#endif
