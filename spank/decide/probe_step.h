/* The command lines of probes. The controller knows neither NUMA domains nor caches, so asking the
 * nodes for their topology and CPUs takes a step of its own, whose tasks end in the plugin. */
#ifndef SPANK_DECIDE_PROBE_STEP_H
#define SPANK_DECIDE_PROBE_STEP_H

#include "spank/decide/facts.h"
#include "spank/decide/relaunch.h"

/* Asks these nodes for all that the job has there. It waits for no other step, and holds neither
 * memory nor GPUs. `line` is the user's. */
struct invocation probe_step_for_nodes(const struct command_line *line, const struct job *job,
                                       const struct words *names, bool with_devices);

/* Asks for the nodes, tasks and CPUs that Slurm would give this step. Like the step, it waits until
 * those are free. */
struct invocation probe_step_like(const struct relaunch *step, bool with_devices);

#endif
