/* Running Slurm's commands, within a time limit, so that `lama` links nothing of Slurm's. */
#ifndef AFFINITY_CLI_SLURM_COMMAND_H
#define AFFINITY_CLI_SLURM_COMMAND_H

#include "common/error.h"
#include "common/words.h"

#include <sys/types.h>

struct slurm_command {
    pid_t process;
    int output;
};

/* The command gets no input. One that has started must be finished. */
bool slurm_command_start(struct slurm_command *command, const struct words *arguments,
                         char *const *variables, struct error *error);

/* Its output with its messages, which the caller frees. If it fails, the error is only the cause,
 * in the command's own words. */
char *slurm_command_finish(struct slurm_command *command, unsigned seconds, struct error *error);

/* The output of `scontrol show WHAT [NAME]`, with hidden partitions too. The caller frees it. */
char *scontrol_show(const char *what, const char *name, struct error *error);

/* Moves `*output` past its next record, which it cuts up into `fields` for variables_get(). A
 * record starts with a line that starts with `key`. False after the last. */
bool scontrol_next_record(char **output, const char *key, struct words *fields);

/* Our variables, without those that a job sets for srun. */
void slurm_variables_outside_job(struct words *variables);

#endif
