/* The plugin is one file that three kinds of program load. plugin.c sends each of SPANK's hooks to
 * the code for its context; docs/internals.md follows a step through them. */
#ifndef SPANK_PLUGIN_H
#define SPANK_PLUGIN_H

#include "spank/choice.h"
#include "spank/compat.h"

/* sbatch and salloc. The second runs for each component, and may end the program or start it again.
 */
void allocator_start(void);
void allocator_after_options(const struct given *given, const char *site_path);

/* Whether a value comes from the variable in which Slurm has put an earlier component's option. */
bool allocator_repeats_option(const char *value);

/* srun. Any of these may end the program, or replace it with another srun. */
void srun_start(void);
void srun_after_options(const struct given *given, const char *site_path);
void srun_before_launch(spank_t spank);

/* slurmstepd. These never fail: that would drain the node. They leave errors for the tasks. */
void node_start(spank_t spank);
void node_prepare(spank_t spank, const char *site_path);
void node_confine_task(spank_t spank);
void node_release_task(spank_t spank);
void node_finish(void);

/* In the task's own process, as the user, just before exec. It ends a task that must not run. */
void node_start_task(spank_t spank);

/* For the user's own programs only: prints the error and exits. Failing the hook would add two
 * messages of Slurm's, and would go unheeded if plugstack.conf says `optional`. */
_Noreturn void client_refuse(const struct error *error);

/* Prints the error, and returns the status to exit with. */
int client_complain(const struct error *error);

/* Removes the variables whose names start so from this program's own. */
void client_unset_variables(const char *prefix);

/* A fault in the site file is only a warning, as it must stop nobody's job. */
void client_warn_of_site(const struct error *error);

#endif
