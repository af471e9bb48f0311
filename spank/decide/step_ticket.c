#include "spank/decide/step_ticket.h"

#include "affinity/bounds.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

static unsigned at_most(unsigned number, unsigned most)
{
    return number < most ? number : most;
}

static bool shares_all_gpus(const struct options *options)
{
    const char *choice = options->values[OPTION_GPU];

    return choice && strncasecmp(text_skip_blanks(choice), "all", strlen("all")) == 0;
}

/* Slurm's own options are on the command line too, and so beat the default. */
static void add_default(struct ticket *ticket, const struct options *site_default,
                        const struct command_line *line, const struct srun_options *srun)
{
    const char *const *own = ticket->options.values;
    struct options weakest = *site_default;

    if (srun->cpus_per_task)
        weakest.values[OPTION_BIND] = NULL;
    if (srun->threads_per_core)
        weakest.values[OPTION_SMT] = NULL;
    if (command_line_get(line, SRUN_MEM_BIND))
        weakest.values[OPTION_MEMBIND] = NULL;
    /* Those of the user's options that may say which ranks get which GPUs say it alone. */
    if (shares_all_gpus(&weakest) && (own[OPTION_GPU] || own[OPTION_ROLES] ||
                                      (own[OPTION_MAP] && text_is_word(own[OPTION_MAP], "gpu"))))
        weakest.values[OPTION_GPU] = NULL;
    ticket->gpus_are_optional = shares_all_gpus(&weakest);
    options_fill(&ticket->options, &weakest);
    if (ticket->kind == TICKET_REPORT && options_place(site_default))
        ticket->kind = TICKET_DEFAULT;
}

bool step_keeps_cpus(const struct choice *choice, const struct srun_options *srun)
{
    return srun->binds_cpus && !options_choose_cpus(&choice->options);
}

struct ticket step_ticket_make(const struct choice *choice, const struct options *site_default,
                               const struct command_line *line, const struct srun_options *srun)
{
    struct ticket ticket = {
        .kind = options_place(&choice->options) ? TICKET_REQUEST : TICKET_REPORT,
        .options = choice->options,
        .cpus_per_task = at_most(srun->cpus_per_task, MOST_RANKS),
        .threads_per_core = at_most(srun->threads_per_core, MOST_RANKS),
        .gpu_bind = srun->gpu_bind,
        .slurm_binds_gpus = srun->gpu_bind.kind != GPU_BIND_NONE,
        .keeps_slurms_layout = srun->keeps_slurms_layout,
        .keeps_cpus = step_keeps_cpus(choice, srun),
    };
    const char **membind = &ticket.options.values[OPTION_MEMBIND];

    ticket.gpu_bind.count = at_most(ticket.gpu_bind.count, MOST_RANKS);
    if (site_default && !choice->default_is_off && !srun->binds_cpus)
        add_default(&ticket, site_default, line, srun);
    /* Slurm would bind to the memory near the CPUs from which we then move the task. */
    if (srun->near_memory && !ticket.keeps_cpus && (!*membind || text_is_word(*membind, "none")))
        *membind = srun->near_memory;
    return ticket;
}

/* Nodes cannot ask each other whether a default fits. But if all have equally many CPUs, it fails
 * on the node with the most tasks if it fails anywhere, and that one can speak for the step. */
unsigned step_ticket_choose_warning_node(char *const *variables)
{
    const char *cpus = variables_get(variables, "SLURM_JOB_CPUS_PER_NODE");
    const char *runs = variables_get(variables, "SLURM_TASKS_PER_NODE"); /* as in "4(x2),3" */
    unsigned most_tasks = 0;
    unsigned chosen = 0;

    if (!cpus || !runs || strchr(cpus, ','))
        return 0;
    for (unsigned node = 1, tasks, repeat; text_scan_run(&runs, MOST_RANKS, &tasks, &repeat);
         node += repeat) {
        if (tasks > most_tasks) {
            most_tasks = tasks;
            chosen = node;
        }
    }
    return chosen;
}
