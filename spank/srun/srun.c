/* The plugin in srun: gathers what was asked, lets spank/decide decide, and carries that out. */
#include "affinity/bind/environment.h"
#include "common/file.h"
#include "common/text.h"
#include "spank/decide/heterogeneous.h"
#include "spank/decide/relaunch.h"
#include "spank/decide/srun_options.h"
#include "spank/master.h"
#include "spank/plugin.h"
#include "spank/srun/child.h"
#include "spank/srun/internals.h"
#include "spank/srun/look_up.h"
#include "spank/srun/node_wait.h"
#include "spank/srun/own_job.h"
#include "spank/srun/recording.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* SPANK's hooks get no context of their own. These last as long as srun does. */
static struct words arguments;
static struct words variables; /* as the user had them: srun soon changes its own */
static struct site site;
static struct components components;

void srun_start(void)
{
    const char *origin = getenv(ORIGIN_VARIABLE);

    components.origin = origin ? strdup(origin) : NULL;
    for (char **variable = environ; *variable; variable++)
        if (!text_after(*variable, VARIABLE_PREFIX))
            words_add(&variables, *variable);
    if (srun_origin_parse(origin, 0).yields)
        own_job_yield();

    /* What we did not set for this very srun is not meant for it; nor is a task's placement. */
    if (!origin)
        client_unset_variables(VARIABLE_PREFIX);
    unsetenv(ORIGIN_VARIABLE);
    for (const char *const *name = environment_results; *name; name++)
        unsetenv(*name);
}

static bool read_arguments(struct error *error)
{
    bool is_read = file_read_own_arguments(&arguments, error);

    components.arguments = arguments.items;
    components.variables = variables.items;
    return is_read && (!variables.incomplete || error_no_memory(error));
}

/* When our hook is called, optind is still where srun's getopt left it. */
static bool read_component(const struct given *given, struct error *error)
{
    if ((!arguments.items && !read_arguments(error)) ||
        !components_add(&components, (size_t)optind, given, &site, error))
        return false;

    struct component *component = &components.list[components.count - 1];
    struct asked *asked = &component->asked;
    if (!asked->origin.is_outer && (asked_concerns_us(asked) || asked->is_component) &&
        !srun_add_unseen_options(&asked->line))
        return error_no_memory(error);
    component->facts.is_debugged = srun_is_debugged();
    component->facts.leaves_cluster = srun_leaves_cluster(&asked->line);
    return true;
}

/* Decides again with each fact that was missing. A look-up that fails is a refusal. */
static struct decision decide_with_facts(void)
{
    struct decision decision = heterogeneous_decide(&components);

    while (decision.action == ACTION_LOOK_UP) {
        struct component *component = &components.list[decision.component];

        if (!look_up(&component->facts, &decision, &component->asked, &decision.error)) {
            decision.action = ACTION_REFUSE;
            break;
        }
        decision_clear(&decision);
        decision = heterogeneous_decide(&components);
    }
    return decision;
}

/* False for a refusal. It does not return where another srun takes over. */
static bool carry_out(struct decision *decision, const struct component *first, struct error *error)
{
    switch (decision->action) {
    case ACTION_STAND_ASIDE:
    case ACTION_CREATE_STEP:
        return true;
    case ACTION_SEND_TICKET:
        return setenv(TICKET_VARIABLE, decision->text, 1) == 0 || error_no_memory(error);
    case ACTION_START_AGAIN:
        return nodes_wait(&decision->nodes, &first->asked.line, error) &&
               child_replace(&decision->invocation, error);
    case ACTION_RUN_INNER:
        return own_job_run_inner(first->facts.own_step.job_id, &decision->invocation, error);
    case ACTION_DESCRIBE:
        exit(fputs(decision->text, stdout) >= 0 && fflush(stdout) == 0 ? EXIT_SUCCESS
                                                                       : EXIT_FAILURE);
    default:
        return false;
    }
}

static void decide_and_act(void)
{
    const struct component *first = components.list;
    struct decision decision = decide_with_facts();

    for (size_t i = 0; i < decision.warnings.count; i++)
        slurm_spank_log("lama: warning: %s", decision.warnings.items[i]);
    for (size_t i = 0; i < decision.notes.count; i++)
        slurm_info("lama: %s", decision.notes.items[i]);
    if (!carry_out(&decision, first, &decision.error)) {
        if (first->facts.own_step.variables && !srun_options_read(&first->asked.line).job_id)
            own_job_give_up(first->facts.own_step.job_id, &decision.error);
        client_refuse(&decision.error);
    }
    decision_clear(&decision);
}

void srun_after_options(const struct given *given, const char *site_path)
{
    struct srun_origin origin = srun_origin_parse(components.origin, 0);
    struct error error;

    if (origin.is_inner)
        return;
    if (components.count == 0 && !site_load(&site, site_path, &error) && !origin.is_outer)
        client_warn_of_site(&error);
    if (read_component(given, &error)) {
        if (components.is_complete)
            decide_and_act();
    } else if (asked_concerns_us(&(struct asked){.given = *given, .site = site})) {
        client_refuse(&error);
    }
}

/* This spares each node a call to the controller. */
static void announce_master(uint32_t job_id, uint32_t step_id)
{
    const char *ticket = getenv(TICKET_VARIABLE);
    char *host = ticket && strstr(ticket, ";torch=")
                     ? master_find(environ, getuid(), job_id, step_id)
                     : NULL;

    if (host)
        setenv(MASTER_VARIABLE, host, 1);
    free(host);
}

/* For a heterogeneous step the hook runs once, and SPANK tells of any one component. */
void srun_before_launch(spank_t spank)
{
    struct own_step own = {.variables = environ};
    uint32_t step_id = 0;

    spank_get_item(spank, S_JOB_ID, &own.job_id);
    spank_get_item(spank, S_JOB_STEPID, &step_id);
    spank_get_item(spank, S_JOB_NNODES, &own.node_count);
    spank_get_item(spank, S_JOB_TOTAL_TASK_COUNT, &own.task_count);
    if (components.is_complete && components.list->asked.is_component) {
        own.node_count = own.task_count = 0;
        text_to_number(getenv("SLURM_JOB_ID") ? getenv("SLURM_JOB_ID") : "", UINT32_MAX,
                       &own.job_id);
    }
    for (size_t i = 0; i < components.count; i++)
        components.list[i].facts.own_step = own;
    if (components.is_complete)
        decide_and_act();
    announce_master(own.job_id, step_id);
    recording_expect();
}
