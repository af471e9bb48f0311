/* What would be observed of the same ranks under a request, as the engine places them. */
#ifndef AFFINITY_DOCTOR_SIMULATION_H
#define AFFINITY_DOCTOR_SIMULATION_H

#include "affinity/doctor/observation.h"
#include "affinity/request/options.h"

/* Whether the ranks are those of one srun or mpirun. Otherwise each launch stays on its nodes, and
 * those on one node get a part each. */
bool simulation_has_one_launch(const struct observations *observed);

/* A `rank_count` other than 0 replaces that of a single launch. Under `omp`, each rank starts a
 * thread for each of its CPUs. False if the engine refuses. Clear the result either way. */
bool simulation_run(struct observations *simulated, const struct observations *observed,
                    const struct options *options, unsigned rank_count);
void simulation_clear(struct observations *simulated);

#endif
