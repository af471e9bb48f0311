#include "spank/srun/step_ticket.h"

#include "affinity/bounds.h"
#include "common/text.h"
#include "spank/plugin.h"

#include <stdlib.h>
#include <string.h>

static unsigned at_most(unsigned number, unsigned most)
{
    return number < most ? number : most;
}

struct ticket step_ticket_make(const struct choice *choice, const struct options *site_default,
                               const struct command_line *line, const struct wishes *wishes)
{
    struct ticket ticket = {
        .kind = options_place(&choice->options) ? TICKET_REQUEST : TICKET_REPORT,
        .options = choice->options,
        .cpus_per_task = at_most(wishes->cpus_per_task, MOST_RANKS),
        .threads_per_core = at_most(wishes->threads_per_core, MOST_RANKS),
        .bound_gpus = wishes->binds_gpus
                          ? at_most(wishes->gpus_per_task ? wishes->gpus_per_task : 1, MOST_RANKS)
                          : 0,
    };

    if (!site_default || choice->default_is_off || wishes->binds_cpus)
        return ticket;

    /* Slurm's own options are on the command line too, and so beat the default. */
    struct options weakest = *site_default;
    if (wishes->cpus_per_task)
        weakest.values[OPTION_BIND] = NULL;
    if (wishes->threads_per_core)
        weakest.values[OPTION_SMT] = NULL;
    if (command_line_get(line, SRUN_MEM_BIND))
        weakest.values[OPTION_MEMBIND] = NULL;
    options_fill(&ticket.options, &weakest);
    if (ticket.kind == TICKET_REPORT && options_place(site_default))
        ticket.kind = TICKET_DEFAULT;
    return ticket;
}

/* Nodes cannot ask each other whether a default fits. But if all have equally many CPUs, it fails
 * on the node with the most tasks if it fails anywhere, and that one can speak for the step.
 * Returns 1 + its number, or 0 if each node must speak for itself. */
static unsigned choose_warning_node(void)
{
    const char *cpus = getenv("SLURM_JOB_CPUS_PER_NODE");
    const char *runs = getenv("SLURM_TASKS_PER_NODE"); /* as in "4(x2),3" */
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

void step_ticket_export(const struct ticket *ticket, unsigned task_count)
{
    struct ticket final = *ticket;
    struct error error;

    /* A lone task without -c is often a threaded program, which wants all the job's CPUs. */
    if (final.kind == TICKET_DEFAULT && task_count == 1 && !final.cpus_per_task)
        final.kind = TICKET_REPORT;
    if (final.kind == TICKET_REPORT && !final.options.values[OPTION_REPORT])
        return;
    if (final.kind == TICKET_DEFAULT)
        final.warning_node = choose_warning_node();

    char *text = ticket_encode(&final);
    if (!text || setenv(TICKET_VARIABLE, text, 1) != 0) {
        error_no_memory(&error);
        client_refuse(&error);
    }
    free(text);
}
