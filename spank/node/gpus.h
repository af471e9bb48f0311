/* A step's GPUs on this node, and those of each task, which agree with the task's CPUs. */
#ifndef SPANK_NODE_GPUS_H
#define SPANK_NODE_GPUS_H

#include "spank/node/step.h"

/* Whether the request or Slurm's own options have to do with GPUs. */
bool gpus_matter(const struct step *step);

/* Asks which GPUs Slurm has given the step. It may call the controller. */
bool gpus_read_numbers(struct step *step, struct error *error);

/* Finds those on the discovered node, and gives them to the step's machine. */
bool gpus_find(struct step *step, struct error *error);

/* Fails if Slurm will lock each task to GPUs that suit the CPUs from which we would move it. */
bool gpus_check_can_follow(const struct step *step, struct error *error);

/* Whether the tasks' GPUs come first, and the map `gpu` must follow them; and that layout. */
bool gpus_lead(const struct step *step);
struct layout *gpus_place_beside(const struct step *step, struct error *error);

/* Once the step has its layout: settles each task's GPUs, and what to warn of. */
bool gpus_give_to_tasks(struct step *step, struct error *error);

/* As environment_describe(). */
void gpus_describe(struct words *changes, const struct step *step, unsigned task);

/* In a task: torch's LOCAL_RANK, which is the place of its GPU among those that it sees; or without
 * one its own number on the node. `is_placed` says whether the task has its place in the layout. */
unsigned gpus_find_local_rank(const struct step *step, unsigned task, bool is_placed);

#endif
