/* How a node checks that its layout is the one that srun planned. srun sends eight hex digits for
 * each node, made from the node's name, its ranks and their CPUs. They are a set, so it does not
 * matter in which order Slurm numbers the step's nodes. */
#ifndef SPANK_DIGEST_H
#define SPANK_DIGEST_H

#include "affinity/layout/layout.h"

enum {
    MOST_PLANNED_NODES = 16000 /* their digests must fit the 128 KiB that exec allows a variable */
};

/* The ranks always count. */
struct digest_scope {
    bool has_host;   /* not where Slurm may choose among nodes that are alike */
    bool lacks_cpus; /* where they depend on GPUs or cores that Slurm has yet to choose */
};

/* The caller frees the text; NULL without memory. */
char *digests_format(const struct layout *layout, struct digest_scope scope);

/* For the layout of one node, whose tasks have these ranks in the step. */
bool digests_hold(const char *digests, struct digest_scope scope, const struct layout *layout,
                  const unsigned *ranks);

#endif
