/* How the components of a heterogeneous step get tickets of their own. srun sends all its nodes the
 * same variables. So each of ours is there once for each component, with its group in the name, and
 * one more says where that component runs. */
#ifndef SPANK_HET_GROUP_H
#define SPANK_HET_GROUP_H

#include "common/words.h"

#include <stdint.h>

enum {
    MOST_HET_GROUPS = 128 /* Slurm's own limit */
};

/* Adds a component's variable, given as NAME=VALUE with VARIABLE_PREFIX. */
void het_group_add_variable(struct words *variables, unsigned group, const char *variable);

/* Says that it runs in this job; and on these nodes, if it shares the job with other components. */
void het_group_add_place(struct words *variables, unsigned group, uint32_t job_id,
                         const struct words *nodes);

/* Adds to `own`, under their usual names, the variables of the component that runs here, if any. */
void het_group_find_own(struct words *own, char *const *variables, uint32_t job_id,
                        const char *node);

/* Where the lowest group runs. False if the step is not heterogeneous. */
bool het_group_find_first(char *const *variables, uint32_t *job_id, bool *shares_job);

#endif
