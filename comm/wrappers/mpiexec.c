/* lama-mpiexec: turns its command line into one of srun or of Hydra, and becomes that launcher.
 *
 * srun has one program, one folder and one set of variables for all tasks of a step. So it starts
 * this command again, with --task before the same line, and each task picks its own part of that.
 * Each word of that line travels behind a "+", as srun would take a colon for its own. */
#include "comm/wrappers/launch.h"
#include "common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: lama-mpiexec [OPTION]... PROGRAM [ARGUMENT]... [: [OPTION]... PROGRAM "
    "[ARGUMENT]...]...\n"
    "Start an MPI job on LAMA's library: with srun in a Slurm job, and otherwise with MPICH's "
    "Hydra.\n"
    "\nFor the program that follows:\n"
    "  -n, -np COUNT       so many ranks\n"
    "  -host HOSTS         on these hosts, each as NAME or NAME:COUNT, with commas between\n"
    "  -wdir FOLDER        in this folder\n"
    "  -path FOLDERS       found in these folders, before those of PATH\n"
    "  -env NAME VALUE     with this variable\n"
    "\nFor all programs:\n"
    "  -hosts HOSTS        on these hosts\n"
    "  -f FILE             on the hosts in this file, one a line\n"
    "  -ppn COUNT          so many ranks on each host in turn\n"
    "  -genv NAME VALUE    with this variable\n"
    "  -bind-to LEVEL      bound to: none, hwthread, core, numa or socket\n"
    "  -l                  with the rank before each line of output\n"
    "  -oversubscribe      even if the job has fewer CPUs\n"
    "\nOutside a job, it takes most of Hydra's other options too. See lama-mpiexec(1).";

/* This command, and `lama` beside it. Tasks find both under the same names. */
struct commands {
    char *self;
    char *lama;
};

static bool find_commands(struct commands *commands, struct error *error)
{
    commands->self = realpath("/proc/self/exe", NULL);
    if (!commands->self)
        return error_unmet(error, "cannot find its own file through /proc: %s", strerror(errno));
    commands->lama = text_format("%.*s/lama", (int)(strrchr(commands->self, '/') - commands->self),
                                 commands->self);
    if (!commands->lama)
        return error_no_memory(error);
    return access(commands->lama, X_OK) == 0 ||
           error_unmet(error, "it needs '%s': %s. Install the lama command beside it",
                       text_quote(commands->lama).text, strerror(errno));
}

/* Returns only on a failure. */
static bool become(const struct words *command, const char *advice, struct error *error)
{
    if (command->incomplete)
        return error_no_memory(error);
    execvp(command->items[0], command->items);
    return error_unmet(error, "cannot run '%s': %s. %s", text_quote(command->items[0]).text,
                       strerror(errno), advice);
}

static bool set_variables(const struct words *variables, struct error *error)
{
    for (size_t i = 0; i < variables->count; i++)
        if (putenv(variables->items[i]) != 0)
            return error_no_memory(error);
    return true;
}

static bool enter(const char *directory, struct error *error)
{
    return chdir(directory) == 0 ||
           error_unmet(error, "cannot enter '%s': %s. Give -wdir a folder that every host has",
                       text_quote(directory).text, strerror(errno));
}

static bool run_task(const struct launch *launch, const char *lama, struct words *command,
                     struct error *error)
{
    const char *task = getenv("SLURM_PROCID");
    const struct component *component = launch->components;
    unsigned rank;

    if (!task || !text_to_number(task, MOST_RANKS, &rank))
        return error_malformed(error, "--task is only for the tasks of its own srun. Leave it out");
    for (; component < &launch->components[launch->component_count - 1] && rank >= component->count;
         component++)
        rank -= component->count;

    component_add_command(component, lama, command);
    return set_variables(&launch->variables, error) &&
           set_variables(&component->variables, error) &&
           (!component->directory || enter(component->directory, error)) &&
           become(command, "Install LAMA on every node", error);
}

static bool run_launcher(const struct launch *launch, const struct commands *commands, char **line,
                         struct words *command, struct error *error)
{
    static const char no_hydra[] = "Outside a Slurm job it needs MPICH's Hydra. Put that on PATH "
                                   "(Debian: mpich), or get a job with salloc";

    if (getenv("SLURM_JOB_ID")) {
        if (!srun_write_options(launch, command, error))
            return false;
        words_add_all(command, (char *[]){commands->self, "--task", NULL});
        for (char **word = line; *word; word++)
            words_add_format(command, "+%s", *word);
        return become(command, "Put Slurm's commands on PATH", error);
    }
    if (strcmp(program_invocation_short_name, "mpiexec.hydra") == 0)
        return error_unmet(error, "mpiexec.hydra is only a link to this command. %s", no_hydra);
    return hydra_write_command(launch, commands->lama, command, error) &&
           become(command, no_hydra, error);
}

static bool is_alone(char **line, const char *short_name, const char *name)
{
    return line[0] && !line[1] &&
           (strcmp(line[0], short_name) == 0 || strcmp(line[0], name) == 0 ||
            strcmp(line[0], name + 1) == 0);
}

int main(int count, char **arguments)
{
    char **line = arguments + (count > 0);
    bool is_task = line[0] && strcmp(line[0], "--task") == 0;
    struct commands commands = {0};
    struct words command = {0};
    struct error error = {0};
    struct launch launch;

    if (is_alone(line, "-h", "--help"))
        return puts(help) < 0;
    if (is_alone(line, "-V", "--version"))
        return puts("lama-mpiexec (LAMA MPI) " PACKAGE_VERSION) < 0;

    for (char **word = line; is_task && *word; word++)
        *word += **word == '+';
    if (launch_read(&launch, line + is_task, &error) && find_commands(&commands, &error)) {
        if (is_task)
            run_task(&launch, commands.lama, &command, &error);
        else
            run_launcher(&launch, &commands, line, &command, &error);
    }
    fprintf(stderr, "lama-mpiexec: %s\n", error.text);
    clearenv(); /* which may point into the launch */
    words_clear(&command);
    launch_clear(&launch);
    free(commands.lama);
    free(commands.self);
    return (int)error.kind;
}
