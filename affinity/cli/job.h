/* A running job's nodes, as srun and its plugin describe them. */
#ifndef AFFINITY_CLI_JOB_H
#define AFFINITY_CLI_JOB_H

#include "affinity/cli/real_nodes.h"
#include "affinity/cli/slurm_command.h"

/* How long srun may take to ask the nodes. */
enum {
    JOB_DESCRIBE_SECONDS = 60
};

/* For a step with these options in the user's own job. `id` is as the user wrote it, and a count
 * is 0 where the job is to say. */
bool job_load_nodes(struct real_nodes *nodes, const char *id, const struct options *options,
                    unsigned node_count, unsigned rank_count, struct error *error);

/* Adds the srun command that describes a step with these options, and the variable that it needs.
 */
void job_add_describing_srun(struct words *arguments, const struct words *options,
                             struct words *variables);

/* Waits for that command. The job points into the result, which the caller frees, as it does the
 * job's nodes. */
char *job_finish_describing(struct slurm_command *command, unsigned seconds,
                            struct described_job *job, struct error *error);

#endif
