/* What the launcher is to run for one command of a spawn. */
#ifndef COMM_MPI_SPAWN_COMMAND_H
#define COMM_MPI_SPAWN_COMMAND_H

#include "comm/mpi/objects.h"

/* Adds to the program's two lists. It fails for a command that is not there, for which a launcher
 * would end the whole job. The arguments and the info may be NULL. */
bool spawn_command_prepare(struct boot_program *program, const char *command,
                           char *const *arguments, const struct info *info, struct error *error);

#endif
