#include "spank/srun/internals.h"

#include "common/text.h"
#include "spank/compat.h"

#include <string.h>

struct slurm_opt;

/* As those of compat.h. */
extern int MPIR_being_debugged __attribute__((weak));
extern struct slurm_opt opt __attribute__((weak));
extern bool slurm_option_isset(struct slurm_opt *options, const char *name) __attribute__((weak));
extern char *slurm_option_get(struct slurm_opt *options, const char *name) __attribute__((weak));

bool srun_is_debugged(void)
{
    return &MPIR_being_debugged && MPIR_being_debugged;
}

/* In a job, the variable only repeats where the job was sent. */
bool srun_leaves_cluster(const struct command_line *line)
{
    const char *clusters = command_line_get(line, SRUN_JOB_ID)
                               ? command_line_typed(line, SRUN_CLUSTERS)
                               : command_line_get(line, SRUN_CLUSTERS);

    return clusters && !(&slurm_conf && slurm_conf.cluster_name &&
                         text_is_word(clusters, slurm_conf.cluster_name));
}

/* The text is Slurm's to free, and is left to the end of srun. */
static bool add_value(struct command_line *line, enum srun_option id)
{
    const char *seen = command_line_get(line, id);
    const char *value = slurm_option_get(&opt, srun_option_name(id));

    return !value || (seen && strcmp(seen, value) == 0) || command_line_add(line, id, value);
}

static bool add_filtered_options(struct command_line *line)
{
    /* A filter may change these, and srun writes them back as they would be typed. */
    static const enum srun_option counts[] = {SRUN_NTASKS,         SRUN_NODES,
                                              SRUN_CPUS_PER_TASK,  SRUN_NTASKS_PER_NODE,
                                              SRUN_NTASKS_PER_GPU, SRUN_THREADS_PER_CORE,
                                              SRUN_HINT,           SRUN_PARTITION,
                                              SRUN_GPUS,           SRUN_GPUS_PER_NODE,
                                              SRUN_GPUS_PER_TASK,  SRUN_GPU_BIND};
    /* These it writes in its own way, so they count only if we have not seen them. */
    static const enum srun_option others[] = {SRUN_CPU_BIND, SRUN_MEM_BIND, SRUN_DISTRIBUTION,
                                              SRUN_NODELIST, SRUN_EXCLUDE};
    bool added = true;

    for (size_t i = 0; i < ARRAY_LENGTH(counts); i++)
        if (slurm_option_isset(&opt, srun_option_name(counts[i])) &&
            (command_line_typed(line, counts[i]) || !command_line_get(line, counts[i])))
            added &= add_value(line, counts[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(others); i++)
        if (slurm_option_isset(&opt, srun_option_name(others[i])) &&
            !command_line_get(line, others[i]))
            added &= add_value(line, others[i]);
    if (slurm_option_isset(&opt, "exact") && !command_line_get(line, SRUN_EXACT))
        added &= command_line_add(line, SRUN_EXACT, NULL);
    return added;
}

bool srun_add_unseen_options(struct command_line *line)
{
    if (!&opt || !slurm_option_isset || !slurm_option_get || !&slurm_conf)
        return true;
    if (slurm_conf.cli_filter_plugins && !add_filtered_options(line))
        return false;
    return !command_line_get(line, SRUN_MULTI_PROG) || command_line_get(line, SRUN_NTASKS) ||
           command_line_get(line, SRUN_NTASKS_PER_NODE) || add_value(line, SRUN_NTASKS);
}
