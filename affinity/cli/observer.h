/* The step that observes a job: `lama observe`, once on each of its nodes. */
#ifndef AFFINITY_CLI_OBSERVER_H
#define AFFINITY_CLI_OBSERVER_H

#include "affinity/doctor/census.h"
#include "affinity/doctor/observation.h"

#define OBSERVE_COMMAND "observe"

/* `id` is that of the user's own running job, as squeue shows it. Of the subject, only the steps
 * and the roots count, and the roots are on this host. Nodes without any of those are left out.
 * Clear the observations either way. */
bool observer_run(struct observations *observations, const char *id, const struct subject *subject,
                  double seconds, struct error *error);

#endif
