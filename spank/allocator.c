/* The plugin in sbatch and salloc: checks the options, which Slurm passes on to the job's sruns,
 * and keeps those of a heterogeneous job's components apart. */
#include "common/file.h"
#include "common/text.h"
#include "spank/plugin.h"
#include "spank/ticket.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AGAIN_VARIABLE VARIABLE_PREFIX "AGAIN"

/* SPANK's hooks get no context of their own. */
static struct words variables; /* as the user had them, and then with the components' options */
static off_t input_start;      /* negative if the standard input cannot be read twice */
static struct given first;
static unsigned component_count;

void allocator_start(void)
{
    /* A job that submits another must not hand on its own components' options. */
    if (!getenv(AGAIN_VARIABLE))
        client_unset_variables(JOB_OPTIONS_VARIABLE);
    unsetenv(AGAIN_VARIABLE);
    words_add_all(&variables, environ);
    input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
}

/* SPANK calls back alike for a typed option and for its variable, but passes on the latter's very
 * text. */
bool allocator_repeats_option(const char *value)
{
    for (char **variable = environ; component_count > 0 && *variable; variable++)
        if (value == strchrnul(*variable, '=') + 1)
            return true;
    return false;
}

/* Whether an argument is a script's file or --wrap, so that sbatch has not read its standard input.
 */
static bool has_script_elsewhere(const struct words *arguments)
{
    for (size_t i = 1; i < arguments->count; i++) {
        int descriptor = open(arguments->items[i], O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        char start[2] = "";
        bool is_script =
            pread(descriptor, start, sizeof start, 0) > 0 && memcmp(start, "#!", 2) == 0;

        if (descriptor >= 0)
            close(descriptor);
        if (is_script || text_after(arguments->items[i], "--wr"))
            return true;
    }
    return false;
}

/* sbatch has fixed the job's variables once it has read the first component. Returns only on
 * failure. */
static void start_sbatch_again(struct error *error)
{
    struct words arguments = {0};
    char path[PATH_MAX];

    if (!file_read_own_arguments(&arguments, error))
        return;
    words_add(&variables, AGAIN_VARIABLE "=1");
    if (lseek(STDIN_FILENO, input_start, SEEK_SET) < 0 && !has_script_elsewhere(&arguments))
        error_unmet(error,
                    "for the --lama options of component %u, sbatch must read the script twice. "
                    "Give it the path of a "
                    "file, or put these options on the component of srun",
                    component_count);
    else if (variables.incomplete)
        error_no_memory(error);
    else if (!realpath("/proc/self/exe", path) ||
             execve(path, arguments.items, variables.items) != 0)
        error_unmet(error, "cannot start sbatch again: %s", strerror(errno));
    words_clear(&arguments);
}

static bool export_component(const struct given *given, struct error *error)
{
    struct words own = {0};
    bool is_new = false;

    given_export(&first, 0, &own);
    given_export(given, component_count, &own);

    bool exported = !own.incomplete;
    for (size_t i = 0; exported && i < own.count; i++) {
        char *value = own.items[i];
        const char *name = strsep(&value, "=");

        is_new |= !getenv(name);
        variables_set(&variables, name, value);
        exported = setenv(name, value, 1) == 0;
    }
    words_clear(&own);
    if (!exported)
        return error_no_memory(error);
    if (!is_new || text_after(program_invocation_short_name, "salloc"))
        return true;
    start_sbatch_again(error);
    return false;
}

void allocator_after_options(const struct given *given, const char *site_path)
{
    struct site site;
    struct options options;
    struct error error;

    if (!site_load(&site, given->preset ? site_path : NULL, &error))
        client_warn_of_site(&error);
    if (!given_expand(given, &site, &options, &error))
        client_refuse(&error);
    site_clear(&site);
    if (component_count == 0)
        first = *given;
    else if ((given->preset || !options_are_empty(&given->options)) &&
             !export_component(given, &error))
        client_refuse(&error);
    component_count++;
}
