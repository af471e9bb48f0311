/* For `lama exec`: which lines of a rankfile are those of the host that this task runs on. */
#ifndef AFFINITY_CLI_OWN_HOST_H
#define AFFINITY_CLI_OWN_HOST_H

#include "affinity/cli/launcher.h"
#include "affinity/request/rankfile.h"

/* Leaves only those lines, with +n0 for their host, and sets `index` to this rank's among them.
 * Fails unless they are as many as the launcher has started here. `name` is the node's. */
bool own_host_keep_entries(struct rankfile *rankfile, const struct launch *launch, const char *name,
                           unsigned *index, struct error *error);

#endif
