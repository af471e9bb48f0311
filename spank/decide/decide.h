/* What was asked + what is there -> what srun does. Nothing in this folder calls Slurm, opens a
 * file, prints or keeps state: spank/srun/srun.c carries the decision out.
 *
 * Slurm has no hook between allocating and choosing each task's node. So where its choice would not
 * be the map's, srun is started again with options that make it so:
 *
 *   in a job       probe, plan, and replace this srun with an inner one
 *   stand-alone    replace it with an outer srun that asks for a job of the right size;
 *                  before that launches: probe, plan, and run an inner srun as its child
 *
 * In all other cases this srun launches, and only hands the nodes a ticket. */
#ifndef SPANK_DECIDE_DECIDE_H
#define SPANK_DECIDE_DECIDE_H

#include "spank/decide/asked.h"
#include "spank/decide/decision.h"

/* The caller clears the decision. */
struct decision decide(const struct asked *asked, const struct facts *facts);

#endif
