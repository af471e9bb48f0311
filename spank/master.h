/* The host of a step's rank 0, which `torch` makes MASTER_ADDR. Only the controller knows it. */
#ifndef SPANK_MASTER_H
#define SPANK_MASTER_H

#include <stdint.h>
#include <sys/types.h>

/* `variables` are the step's. The caller frees the name; NULL if the controller does not say. */
char *master_find(char *const *variables, uid_t user, uint32_t own_job_id, uint32_t step_id);

#endif
