/* Asks the controller about its nodes and partitions. */
#ifndef SPANK_SRUN_CLUSTER_H
#define SPANK_SRUN_CLUSTER_H

#include "spank/decide/command_line.h"
#include "spank/decide/facts.h"

/* Both stay empty if the controller will not say; srun itself will then meet the same fault, and
 * name it. False without memory. */
bool cluster_load(struct cluster *cluster, struct partition *partition,
                  const struct command_line *line);

#endif
