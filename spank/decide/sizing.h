/* What a stand-alone srun must ask Slurm for, so that its job suits the request. Left alone, Slurm
 * counts hardware threads and packs nodes: -N2 -n16 on nodes with SMT gets 7 cores and 1.
 * docs/guide.md has the rules. */
#ifndef SPANK_DECIDE_SIZING_H
#define SPANK_DECIDE_SIZING_H

#include "spank/decide/facts.h"
#include "spank/decide/relaunch.h"
#include "spank/decide/srun_options.h"

/* Adds options to `relaunch`, or none if the user's will do. Fails only for a request that no job
 * of this size could meet, which should not wait in the queue to be told so. */
bool sizing_apply(struct relaunch *relaunch, const struct srun_options *srun,
                  const struct request *request, const struct partition *partition,
                  struct error *error);

#endif
