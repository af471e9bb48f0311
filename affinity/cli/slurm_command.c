#include "affinity/cli/slurm_command.h"

#include "common/file.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_OUTPUT (1024 * MEBIBYTE)
#define OUR_MARK "error: lama: "

enum {
    SCONTROL_SECONDS = 30
};

static int spawn(pid_t *process, char *const *arguments, char *const *variables, int output)
{
    posix_spawn_file_actions_t actions;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

    int fault = posix_spawnp(process, arguments[0], &actions, NULL, arguments, variables);
    posix_spawn_file_actions_destroy(&actions);
    return fault;
}

bool slurm_command_start(struct slurm_command *command, const struct words *arguments,
                         char *const *variables, struct error *error)
{
    int ends[2];

    if (arguments->incomplete)
        return error_no_memory(error);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_unmet(error, "cannot run %s: %s", arguments->items[0], strerror(errno));

    int fault = spawn(&command->process, arguments->items, variables, ends[1]);
    close(ends[1]);
    command->output = ends[0];
    if (!fault)
        return true;
    close(ends[0]);
    return error_unmet(error, "cannot run %s: %s. Put Slurm's commands on the PATH",
                       arguments->items[0], strerror(fault));
}

/* The plugin's own message is on one line, and has quoted whatever is foreign in it. */
static void take_cause(char *output, struct error *error)
{
    char *ours = strstr(output, OUR_MARK);

    if (ours) {
        ours += strlen(OUR_MARK);
        error_unmet(error, "%s", strsep(&ours, "\n"));
        return;
    }
    for (char *end = output; (end = strchr(end, '\n'));)
        *end = ' ';
    error_unmet(error, "%s", text_quote(text_trim(output)).text);
}

char *slurm_command_finish(struct slurm_command *command, unsigned seconds, struct error *error)
{
    char *output = file_read_descriptor(command->output, MOST_OUTPUT, seconds, NULL);
    int status = 0;

    close(command->output);
    if (!output)
        kill(command->process, SIGKILL);
    waitpid(command->process, &status, 0);
    if (output && status == 0)
        return output;
    if (output)
        take_cause(output, error);
    else
        error_unmet(error, "there was no answer within %u seconds", seconds);
    free(output);
    return NULL;
}

char *scontrol_show(const char *what, const char *name, struct error *error)
{
    const char *const words[] = {"scontrol", "--all", "show", what, name};
    struct words arguments = {0};
    struct slurm_command command;

    for (size_t i = 0; i < ARRAY_LENGTH(words) && words[i]; i++)
        words_add(&arguments, words[i]);

    bool started = slurm_command_start(&command, &arguments, environ, error);
    char *output = started ? slurm_command_finish(&command, SCONTROL_SECONDS, error) : NULL;
    if (started && !output)
        error_unmet(error, "'scontrol show %s' failed: %s", what, error->text);
    words_clear(&arguments);
    return output;
}

/* Such a field has the rest of its line, which may look like other fields. */
static bool is_free_text(const char *field)
{
    return text_after(field, "JobName=") || text_after(field, "Command=") ||
           text_after(field, "Comment=") || text_after(field, "AdminComment=") ||
           text_after(field, "Extra=") || text_after(field, "Reason=");
}

static void add_fields(struct words *fields, char *line)
{
    for (const char *field; (field = strsep(&line, " ")) && !is_free_text(field);)
        if (*field)
            words_add(fields, field);
}

bool scontrol_next_record(char **output, const char *key, struct words *fields)
{
    words_clear(fields);
    while (*output && !text_after(*output, key))
        strsep(output, "\n");
    if (!*output)
        return false;
    do
        add_fields(fields, strsep(output, "\n"));
    while (*output && !text_after(*output, key));
    return true;
}

static bool locates_slurm(const char *variable)
{
    return text_after(variable, "SLURM_CONF") || text_after(variable, "SLURM_JWT=") ||
           text_after(variable, "SLURM_SACK_") || text_after(variable, "SLURM_CLUSTERS=");
}

void slurm_variables_outside_job(struct words *variables)
{
    for (char **variable = environ; *variable; variable++)
        if (locates_slurm(*variable) ||
            !(text_after(*variable, "SLURM") || text_after(*variable, "_SLURM") ||
              text_after(*variable, "SRUN_")))
            words_add(variables, *variable);
}
