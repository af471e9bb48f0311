/* This node's layout, from the ticket and the node's own hardware. */
#ifndef SPANK_NODE_PLACEMENT_H
#define SPANK_NODE_PLACEMENT_H

#include "spank/node/step.h"

/* In slurmstepd. Where srun has planned too, it fails unless both agree. */
bool placement_compute(struct step *step, struct error *error);

/* For a step that keeps the user's --cpu-bind, Slurm's binding is the layout. slurmstepd makes room
 * for it before it forks the tasks, and notes each task's while it holds them. Then each task makes
 * the layout for itself. */
bool placement_expect_affinities(struct step *step, struct error *error);
bool placement_note_affinity(struct step *step, unsigned task, pid_t process, struct error *error);
bool placement_adopt_affinities(struct step *step, struct error *error);

#endif
