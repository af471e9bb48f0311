/* Which launcher a command line is for. */
#ifndef AFFINITY_TRANSLATE_LAUNCHERS_H
#define AFFINITY_TRANSLATE_LAUNCHERS_H

#include "affinity/translate/old_job.h"

/* By its name, for --launcher. */
const struct old_launcher *launchers_find(const char *name, struct error *error);

/* Fills the job, whose `given` is set, from a command line that ends in NULL. Without a `chosen`
 * launcher, the command's name and its options decide, and srun is `local_srun`. Returns the
 * launcher, or NULL. Clear the job either way. */
const struct old_launcher *launchers_place(struct old_job *job, char *const *words,
                                           const struct old_launcher *chosen,
                                           const struct old_launcher *local_srun,
                                           struct error *error);

#endif
