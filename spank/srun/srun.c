/* The plugin in srun: gathers what was asked, lets spank/decide decide, and carries that out. */
#include "affinity/bind/environment.h"
#include "common/file.h"
#include "common/text.h"
#include "spank/decide/decide.h"
#include "spank/decide/relaunch.h"
#include "spank/decide/srun_options.h"
#include "spank/plugin.h"
#include "spank/srun/child.h"
#include "spank/srun/internals.h"
#include "spank/srun/look_up.h"
#include "spank/srun/node_wait.h"
#include "spank/srun/own_job.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* SPANK's hooks get no context of their own. These last as long as srun does. */
static struct words arguments;
static struct words variables; /* as the user had them: srun soon changes its own */
static struct asked asked = {.line.command = (char *const[]){NULL}};
static struct facts facts;

void srun_start(void)
{
    const char *role = getenv(ROLE_VARIABLE);
    struct words ours = {0};

    asked.role = srun_role_parse(role);
    for (char **variable = environ; *variable; variable++)
        words_add(text_after(*variable, VARIABLE_PREFIX) ? &ours : &variables, *variable);
    if (asked.role.yields)
        own_job_yield();

    /* What we did not set for this very srun is not meant for it; nor is a task's placement. */
    for (size_t i = 0; !role && i < ours.count; i++) {
        char *rest = ours.items[i];

        unsetenv(strsep(&rest, "="));
    }
    unsetenv(ROLE_VARIABLE);
    for (const char *const *name = environment_results; *name; name++)
        unsetenv(*name);
    words_clear(&ours);
}

/* When our hook is called, optind is still where srun's getopt left it. */
static bool read_command_line(struct error *error)
{
    size_t length;
    char *bytes = file_read("/proc/self/cmdline", 1024 * MEBIBYTE, &length);

    if (!bytes)
        return error_unmet(error, "cannot read srun's arguments: %s", strerror(errno));
    for (size_t at = 0; at < length; at += strlen(bytes + at) + 1)
        words_add(&arguments, bytes + at);
    free(bytes);
    if (arguments.incomplete || variables.incomplete)
        return error_no_memory(error);
    if (optind < 1 || (size_t)optind > arguments.count)
        return error_unmet(error, "cannot find the command among srun's arguments");
    return (command_line_parse(&asked.line, arguments.items, (size_t)optind, variables.items) &&
            (asked.role.is_outer || srun_add_unseen_options(&asked.line))) ||
           error_no_memory(error);
}

/* Decides again with each fact that was missing. A look-up that fails is a refusal. */
static struct decision decide_with_facts(void)
{
    struct decision decision = decide(&asked, &facts);

    while (decision.action == ACTION_LOOK_UP) {
        if (!look_up(&facts, &decision, &asked, &decision.error)) {
            decision.action = ACTION_REFUSE;
            break;
        }
        decision_clear(&decision);
        decision = decide(&asked, &facts);
    }
    return decision;
}

/* False for a refusal. It does not return where another srun takes over. */
static bool carry_out(struct decision *decision, struct error *error)
{
    switch (decision->action) {
    case ACTION_STAND_ASIDE:
    case ACTION_CREATE_STEP:
        return true;
    case ACTION_SEND_TICKET:
        return setenv(TICKET_VARIABLE, decision->text, 1) == 0 || error_no_memory(error);
    case ACTION_START_AGAIN:
        return nodes_wait(&decision->nodes, &asked.line, error) &&
               child_replace(&decision->invocation, error);
    case ACTION_RUN_INNER:
        return own_job_run_inner(facts.own_step.job_id, &decision->invocation, error);
    case ACTION_DESCRIBE:
        exit(fputs(decision->text, stdout) >= 0 && fflush(stdout) == 0 ? EXIT_SUCCESS
                                                                       : EXIT_FAILURE);
    default:
        return false;
    }
}

static void decide_and_act(void)
{
    struct decision decision = decide_with_facts();

    for (size_t i = 0; i < decision.warnings.count; i++)
        slurm_spank_log("lama: warning: %s", decision.warnings.items[i]);
    for (size_t i = 0; i < decision.notes.count; i++)
        slurm_info("lama: %s", decision.notes.items[i]);
    if (!carry_out(&decision, &decision.error)) {
        if (facts.own_step.variables && !srun_options_read(&asked.line).job_id)
            own_job_give_up(facts.own_step.job_id, &decision.error);
        client_refuse(&decision.error);
    }
    decision_clear(&decision);
}

static void gather_what_was_asked(const char *site_path)
{
    struct error error;

    if (!site_load(&asked.site, site_path, &error) && !asked.role.is_outer)
        client_warn_of_site(&error);
    if (asked_concerns_us(&asked) && !read_command_line(&error))
        client_refuse(&error);
    facts.is_debugged = srun_is_debugged();
    facts.leaves_cluster = srun_leaves_cluster(&asked.line);
}

/* The hook runs again for each further component of a heterogeneous step. */
void srun_after_options(const struct given *given, const char *site_path)
{
    static unsigned component;

    asked.given = *given;
    asked.has_more_components = component++ > 0;
    if (!asked.role.is_inner && !asked.has_more_components)
        gather_what_was_asked(site_path);
    decide_and_act();
}

void srun_before_launch(spank_t spank)
{
    facts.own_step.variables = environ;
    spank_get_item(spank, S_JOB_ID, &facts.own_step.job_id);
    spank_get_item(spank, S_JOB_NNODES, &facts.own_step.node_count);
    spank_get_item(spank, S_JOB_TOTAL_TASK_COUNT, &facts.own_step.task_count);
    decide_and_act();
}
