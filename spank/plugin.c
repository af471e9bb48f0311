#include "spank/plugin.h"

#include "affinity/bind/record.h"
#include "affinity/bounds.h"
#include "common/text.h"
#include "spank/srun/recording.h"

#include <stdlib.h>
#include <string.h>

SPANK_PLUGIN(lama, 1)

#define STRING(value) #value
#define EXPANDED_STRING(value) STRING(value)

/* `lama check` reads this from the file, as only Slurm's programs can load the plugin. */
__attribute__((used)) static const char built_for[] =
    "LAMA plugin for Slurm number " EXPANDED_STRING(SLURM_VERSION_NUMBER);

/* The value with which SPANK reports --lama=PRESET; the other options report their ids. */
enum {
    PRESET_OPTION = OPTION_COUNT
};

/* Callbacks get no context of their own. */
static struct given given;

static const char *find_site_path(int argument_count, char **arguments)
{
    for (int i = 0; i < argument_count; i++) {
        const char *path = text_after(arguments[i], "config=");

        if (path)
            return path;
    }
    return NULL;
}

/* Only keeps the text: options can repeat, the last one wins, and they are checked together. The
 * node ignores its copy of them, since srun sends what they came to (ticket.h). */
static int take_option(int id, const char *argument, int remote)
{
    if (remote || allocator_repeats_option(argument))
        return 0;

    bool is_flag = id != PRESET_OPTION && !option_definitions[id].argument;
    const char **value = id == PRESET_OPTION ? &given.preset : &given.options.values[id];
    free((void *)*value);
    if (id == OPTION_RECORD && spank_context() == S_CTX_LOCAL)
        *value = record_make_absolute(argument); /* the tasks may start in another folder */
    else
        *value = strndup(is_flag ? "yes" : argument, MOST_VALUE_LENGTH + 1);
    return *value ? 0 : -1;
}

static void register_option(spank_t spank, int id, const char *name, const char *argument,
                            const char *help)
{
    /* Slurm copies the strings, and only its declaration lacks the const. */
    struct spank_option option = {
        .name = (char *)name,
        .arginfo = (char *)argument,
        .usage = (char *)help,
        .has_arg = argument != NULL,
        .val = id,
        .cb = take_option,
    };

    if (spank_option_register(spank, &option) != ESPANK_SUCCESS)
        slurm_error("lama: cannot register --%s", name);
}

static void register_options(spank_t spank)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_definition *option = &option_definitions[id];
        char name[SPANK_OPTION_MAXLEN];

        snprintf(name, sizeof name, "lama-%s", option->name);
        register_option(spank, (int)id, name, option->argument, option->help);
    }
    register_option(spank, PRESET_OPTION, "lama", "PRESET",
                    "a set of these options that the site has named, or off");
}

int slurm_spank_init(spank_t spank, int argument_count, char **arguments)
{
    spank_context_t context = spank_context();

    (void)argument_count;
    (void)arguments;
    if (context == S_CTX_LOCAL)
        srun_start();
    if (context == S_CTX_ALLOCATOR)
        allocator_start();
    if (context == S_CTX_LOCAL || context == S_CTX_ALLOCATOR || context == S_CTX_REMOTE)
        register_options(spank);
    return 0;
}

int slurm_spank_init_post_opt(spank_t spank, int argument_count, char **arguments)
{
    if (spank_context() == S_CTX_REMOTE)
        node_start(spank);
    else if (spank_context() == S_CTX_LOCAL)
        srun_after_options(&given, find_site_path(argument_count, arguments));
    else if (spank_context() == S_CTX_ALLOCATOR)
        allocator_after_options(&given, find_site_path(argument_count, arguments));
    /* The hook runs again for each component of a heterogeneous step or job, and keeps the texts.
     */
    given = (struct given){0};
    return 0;
}

int slurm_spank_local_user_init(spank_t spank, int argument_count, char **arguments)
{
    (void)argument_count;
    (void)arguments;
    srun_before_launch(spank);
    return 0;
}

/* The first hook after Slurm has put slurmstepd into the step's cgroups, and the last before it
 * forks the tasks. It must not call the controller: from 24.11 at the latest, slurmstepd holds its
 * authentication lock here, and dies of a second attempt to take it. */
int slurm_spank_user_init(spank_t spank, int argument_count, char **arguments)
{
    node_prepare(spank, find_site_path(argument_count, arguments));
    return 0;
}

int slurm_spank_task_post_fork(spank_t spank, int argument_count, char **arguments)
{
    (void)argument_count;
    (void)arguments;
    node_confine_task(spank);
    return 0;
}

int slurm_spank_task_init(spank_t spank, int argument_count, char **arguments)
{
    (void)argument_count;
    (void)arguments;
    node_start_task(spank);
    return 0;
}

int slurm_spank_task_exit(spank_t spank, int argument_count, char **arguments)
{
    (void)argument_count;
    (void)arguments;
    node_release_task(spank);
    return 0;
}

int slurm_spank_exit(spank_t spank, int argument_count, char **arguments)
{
    (void)argument_count;
    (void)arguments;
    if (spank_remote(spank))
        node_finish();
    else
        recording_check();
    return 0;
}
