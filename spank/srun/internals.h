/* What srun knows and its command line does not show. SPANK has no call for any of it, so this
 * reads what srun exports for debuggers and for Slurm's own plugins. */
#ifndef SPANK_SRUN_INTERNALS_H
#define SPANK_SRUN_INTERNALS_H

#include "spank/decide/command_line.h"

/* Whether a parallel debugger has started this srun, and waits for its table of tasks (MPIR). */
bool srun_is_debugged(void);

/* Whether --clusters may send the step to another cluster than that of slurm.conf. */
bool srun_leaves_cluster(const struct command_line *line);

/* Adds the options that a cli_filter plugin has set, and the number of tasks that a --multi-prog
 * file implies, as if the user had typed them. False without memory. */
bool srun_add_unseen_options(struct command_line *line);

#endif
