/* A launch as a step of the job that we are in. */
#include "comm/wrappers/launch.h"

#include "common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Under any other kind of PMI, or none, the ranks could not find each other. */
static const char *choose_pmi(void)
{
    const char *asked = getenv("SLURM_MPI_TYPE");

    if (asked && text_after(asked, "pmix"))
        return asked;
#ifdef HAVE_PMI2
    return "pmi2"; /* which every Slurm has */
#else
    return "pmix";
#endif
}

static bool add_binding(const char *binding, struct words *command, struct error *error)
{
    static const char *const names[][2] = {
        {"none", "none"},  {"hwthread", "threads"}, {"core", "cores"},
        {"numa", "ldoms"}, {"socket", "sockets"},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (strcmp(binding, names[i][0]) == 0) {
            words_add_format(command, "--cpu-bind=%s", names[i][1]);
            return true;
        }
    return error_unmet(
        error,
        "srun has nothing for -bind-to '%s'. Bind to none, hwthread, core, numa or socket, "
        "or have `lama translate` turn the line into one for srun",
        text_quote(binding).text);
}

/* In a file that only srun has, as a large job's list is too long for an argument. */
static bool add_hosts(const struct words *hosts, struct words *command, struct error *error)
{
    int file = memfd_create("hosts", 0);

    for (size_t i = 0; i < hosts->count; i++)
        if (file < 0 || dprintf(file, "%s\n", hosts->items[i]) < 0)
            return error_unmet(error, "cannot write the list of hosts for srun: %s",
                               strerror(errno));
    words_add_format(command, "--nodelist=/proc/self/fd/%d", file);
    words_add_format(command, "--ntasks=%zu", hosts->count);
    words_add(command, "--distribution=arbitrary");
    unsetenv("SLURM_JOB_NUM_NODES");
    unsetenv("SLURM_NNODES");
    return true;
}

static void add_size(const struct launch *launch, struct words *command)
{
    const char *job_nodes = getenv("SLURM_JOB_NUM_NODES");
    unsigned count = launch_count_ranks(launch), nodes = 1;
    unsigned block = launch->per_node ? launch->per_node : 1;

    if (job_nodes)
        text_to_number(job_nodes, MOST_RANKS, &nodes);
    if (count || launch->per_node)
        words_add_format(command, "--ntasks=%zu", count ? count : (size_t)nodes * block);
    if (count && (count - 1) / block + 1 < nodes)
        words_add_format(command, "--nodes=%u", (count - 1) / block + 1);
    if (launch->per_node)
        words_add_format(command, "--distribution=plane=%u", block);
}

/* srun would take the settings of the step that we are in for those of the new one, and wait for
 * its CPUs. */
static void leave_step(struct words *command)
{
    static const char *const variables[] = {
        "SLURM_CPU_BIND",
        "SLURM_CPU_BIND_LIST",
        "SLURM_CPU_BIND_TYPE",
        "SLURM_CPU_BIND_VERBOSE",
        "PMI_FD",
        "PMI_PORT",
        "MPI_LOCALNRANKS",
    };

    for (size_t i = 0; i < ARRAY_LENGTH(variables); i++)
        unsetenv(variables[i]);
    words_add(command, "--overlap");
}

static bool add_layout(const struct launch *launch, struct words *command, struct error *error)
{
    struct words hosts = {0};
    bool is_added = launch_list_hosts(launch, &hosts, error);

    if (hosts.count > 0 || launch->per_node)
        unsetenv("SLURM_NTASKS_PER_NODE");
    if (hosts.count > 0)
        is_added = is_added && add_hosts(&hosts, command, error);
    else
        add_size(launch, command);
    words_clear(&hosts);
    return is_added;
}

bool srun_write_options(const struct launch *launch, struct words *command, struct error *error)
{
    if (launch->needs_hydra)
        return error_unmet(
            error,
            "in a Slurm job it starts the ranks with srun, and cannot pass on '%s'. "
            "Leave that out, or run mpiexec.hydra with `lama exec --mpi --` before the program",
            text_quote(launch->needs_hydra).text);

    /* As under any mpiexec, the ranks get all variables, rank 0 the input, and one failure ends
     * them all. */
    words_add_all(command,
                  (char *[]){"srun", "--export=ALL", "--input=0", "--kill-on-bad-exit=1", NULL});
    words_add_format(command, "--mpi=%s", choose_pmi());
    if (getenv("SLURM_STEP_ID"))
        leave_step(command);
    if (launch->labels)
        words_add(command, "--label");
    if (launch->oversubscribes)
        words_add(command, "--overcommit");
    return (!launch->binding || add_binding(launch->binding, command, error)) &&
           add_layout(launch, command, error);
}
