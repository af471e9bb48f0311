#include "spank/decide/probe_step.h"

#include "common/text.h"
#include "spank/decide/nodelist.h"

/* The plugin ends a probe's tasks before they come to this. */
static char *const command[] = {"/bin/false", NULL};

/* Most of Slurm's variables are options, meant for the user's step. These say where Slurm is. */
static bool suits_the_probe(const char *variable)
{
    static const char *const kept[] = {
        "SLURM_CONF", "SLURM_WORKING_CLUSTER=", "SLURM_JWT=", "SLURM_SACK_", "SLURM_STEPMGR="};

    for (size_t i = 0; i < ARRAY_LENGTH(kept); i++)
        if (text_after(variable, kept[i]))
            return true;
    return !text_after(variable, "SLURM") && !text_after(variable, "_SLURM") &&
           !text_after(variable, "SRUN_");
}

static struct invocation finish(struct relaunch *relaunch, struct ticket ticket, bool with_devices)
{
    static const char *const fixed[] = {
        "--mpi=none",          "--input=none",  "--output=all",
        "--error=all",         "--prolog=none", "--epilog=none",
        "--export=NONE",       "--chdir=/",     "--job-name=lama-probe",
        "--quit-on-interrupt", "--quiet",
    };

    for (size_t i = 0; i < ARRAY_LENGTH(fixed); i++)
        words_add(&relaunch->added, fixed[i]);
    /* A node reads its PCI bus for any request that has to do with devices. */
    ticket.kind = TICKET_PROBE;
    ticket.options.values[OPTION_NIC] = with_devices ? "*" : NULL;
    relaunch_give_ticket(&relaunch->variables, &ticket);
    return relaunch_finish(relaunch);
}

struct invocation probe_step_for_nodes(const struct command_line *line, const struct job *job,
                                       const struct words *names, bool with_devices)
{
    struct command_line empty = {.program = line->program, .command = command};
    struct relaunch probe = {.line = &empty};

    nodelist_add(&probe, (const char *const *)names->items, names->count);
    relaunch_add_number(&probe, SRUN_JOB_ID, job->het_job_id ? job->het_job_id : job->id);
    if (job->het_job_id)
        relaunch_add_number(&probe, SRUN_HET_GROUP, job->het_group);
    relaunch_add_number(&probe, SRUN_NODES, (unsigned)names->count);
    relaunch_add_number(&probe, SRUN_NTASKS, (unsigned)names->count);
    relaunch_add_number(&probe, SRUN_NTASKS_PER_NODE, 1);
    relaunch_add(&probe, SRUN_OVERLAP, NULL);
    relaunch_add(&probe, SRUN_GRES, "none");
    for (char *const *variable = line->variables; variable && *variable; variable++)
        if (suits_the_probe(*variable))
            words_add(&probe.variables, *variable);
    return finish(&probe, (struct ticket){0}, with_devices);
}

struct invocation probe_step_like(const struct relaunch *step, bool with_devices)
{
    static const enum srun_option of_the_program[] = {SRUN_OTHER, SRUN_ASYNC, SRUN_MULTI_PROG};
    static const char *const its_variables[] = {"SLURM_LABELIO", "SLURM_BCAST", "SLURM_DEBUG"};
    struct command_line line = *step->line;
    struct relaunch probe = {.line = &line, .dropped = step->dropped};

    line.command = command;
    words_add_all(&probe.added, step->added.items);
    words_add_all(&probe.variables, step->variables.items);
    for (size_t i = 0; i < ARRAY_LENGTH(of_the_program); i++)
        relaunch_drop_typed(&probe, of_the_program[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(its_variables); i++)
        variables_set(&probe.variables, its_variables[i], NULL);
    return finish(&probe, (struct ticket){.probes_step = true}, with_devices);
}
