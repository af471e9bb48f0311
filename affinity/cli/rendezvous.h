/* Where the ranks that `lama exec --torch` starts meet: rank 0's host, and a port there. */
#ifndef AFFINITY_CLI_RENDEZVOUS_H
#define AFFINITY_CLI_RENDEZVOUS_H

#include "affinity/cli/launcher.h"

/* Adds torch's variables to `changes`. `local_rank` is what LOCAL_RANK is to be. */
bool rendezvous_describe(struct words *changes, const struct launch *launch, unsigned local_rank,
                         struct error *error);

#endif
