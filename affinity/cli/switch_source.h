/* Where the network above the nodes comes from. */
#ifndef AFFINITY_CLI_SWITCH_SOURCE_H
#define AFFINITY_CLI_SWITCH_SOURCE_H

#include "affinity/traffic/switches.h"

/* `source` is the value of --topology. For NULL, Slurm is asked, and a cluster that has no topology
 * is no error. Clear the switches either way. */
bool switches_load(struct switches *switches, const char *source, const struct words *names,
                   struct error *error);

/* Whether the source is one of the networks of network.h. */
bool switch_source_is_model(const char *source);

#endif
