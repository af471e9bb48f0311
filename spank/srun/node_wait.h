/* Waiting for nodes that the controller has not heard from, as for some seconds after it restarts.
 * Plain srun waits for those. A step that names its nodes, as ours do, would fail at once. */
#ifndef SPANK_SRUN_NODE_WAIT_H
#define SPANK_SRUN_NODE_WAIT_H

#include "common/error.h"
#include "spank/decide/command_line.h"

/* Whether any of the nodes is not responding, and yet not down. */
bool nodes_are_silent(const struct words *names);

/* Returns when none is, or at once under --immediate. False if a signal ends the wait. */
bool nodes_wait(const struct words *names, const struct command_line *line, struct error *error);

#endif
