/* Whole nodes of a partition, from the descriptions that `lama describe` has stored. */
#ifndef AFFINITY_CLI_PARTITION_H
#define AFFINITY_CLI_PARTITION_H

#include "affinity/cli/real_nodes.h"

/* Adds a node for each name. Unless those are the names of hosts, it takes the partition's most
 * common type; or, if there are too few of that, its first nodes. The terms are the site's default
 * for the partition. */
bool partition_load_nodes(struct real_nodes *nodes, const char *name, const struct words *names,
                          bool are_hosts, struct error *error);

#endif
