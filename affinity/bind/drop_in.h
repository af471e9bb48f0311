/* The option `mpi`: the variables that put LAMA's MPI library under a task's programs. The work is
 * done by liblama-audit.so, which the dynamic linker loads into each. */
#ifndef AFFINITY_BIND_DROP_IN_H
#define AFFINITY_BIND_DROP_IN_H

#include "affinity/bind/libraries.h"

/* Adds to `changes`. It fails if the library is not on this node, or cannot get under an MPI
 * program. If the program is only suspect, the warning gets a text. */
bool drop_in_describe(struct words *changes, const struct task_start *task, struct error *warning,
                      struct error *error);

#endif
