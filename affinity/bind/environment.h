/* The variables that tell a task, its network libraries and OpenMP where it was placed. Those of
 * its GPUs depend on the launcher too, and come after these (gpu_variables.h). */
#ifndef AFFINITY_BIND_ENVIRONMENT_H
#define AFFINITY_BIND_ENVIRONMENT_H

#include "affinity/layout/layout.h"
#include "common/words.h"

/* Results, which no task may inherit from another. NULL ends the list. */
extern const char *const environment_results[];

/* Adds NAME=VALUE to `changes` for each variable to set, and NAME= for each to remove. `layout` is
 * that of this node alone, and `variables` are what the task has so far. If there is something to
 * warn of, it sets `warning` and returns false; the changes hold all the same. */
bool environment_describe(struct words *changes, const struct layout *layout, unsigned rank,
                          const struct request *request, char *const *variables,
                          struct error *warning);

#endif
