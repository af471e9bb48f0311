/* OpenMP's thread count, places and binding, from a rank's CPUs. */
#ifndef AFFINITY_BIND_OPENMP_H
#define AFFINITY_BIND_OPENMP_H

#include "affinity/layout/layout.h"
#include "common/words.h"

/* As environment_describe(). It changes nothing that the user has set. */
bool openmp_describe(struct words *changes, const struct layout *layout, unsigned rank,
                     char *const *variables, struct error *warning);

/* Whether OMP_NUM_THREADS is set, and not by us. */
bool openmp_has_users_count(char *const *variables);

#endif
