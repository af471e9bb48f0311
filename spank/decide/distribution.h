/* Which of Slurm's distributions puts each rank on the node that a layout names.
 *
 * Only "arbitrary" always does. But before 24.05, pmi2 then tells MPICH that every rank is alone on
 * its node, and the controller's work grows with ranks times nodes. So we take block, cyclic or
 * plane where we are sure that the result is the same. */
#ifndef SPANK_DECIDE_DISTRIBUTION_H
#define SPANK_DECIDE_DISTRIBUTION_H

#include "affinity/layout/layout.h"

struct distribution {
    char text[sizeof "plane=4294967295"]; /* for --distribution */
    bool is_arbitrary;
};

/* `counts` holds the ranks on each node. `rank_size` is how many cores Slurm may reckon for a rank,
 * or 0 if that is not known. */
struct distribution distribution_choose(const struct layout *layout, const unsigned *counts,
                                        unsigned rank_size, bool may_use_block);

#endif
