#include "spank/decide/heterogeneous.h"

#include "common/text.h"
#include "spank/decide/component_nodes.h"
#include "spank/decide/decide.h"
#include "spank/decide/relaunch.h"
#include "spank/decide/srun_options.h"
#include "spank/het_group.h"

#include <stdlib.h>
#include <string.h>

/* The components, and each one's own decision. */
struct joining {
    const struct components *components;
    struct decision *decisions;
    struct invocation *whole;
};

static void join_arguments(const struct joining *joining)
{
    struct invocation *whole = joining->whole;

    for (size_t i = 0; i < joining->components->count; i++) {
        const struct asked *asked = &joining->components->list[i].asked;
        struct invocation *own = &joining->decisions[i].invocation;

        words_add(&whole->arguments, i == 0 ? asked->line.program : ":");
        for (size_t at = 1; at < own->arguments.count; at++) {
            if (own->file_count > 0 && own->files[0].argument == at)
                invocation_add_file(whole, strdup(own->files[0].text));
            words_add(&whole->arguments, own->arguments.items[at]);
        }
        whole->arguments.incomplete |= own->arguments.incomplete || own->variables.incomplete;
    }
}

/* The tasks get the variable back as the user had it. Both functions free the name. */
static void restore_for_all(const struct joining *joining, char *name)
{
    char *carrier = name ? text_format(RESTORE_PREFIX "%s", name) : NULL;
    const char *former = name ? variables_get(joining->components->variables, name) : NULL;

    joining->whole->variables.incomplete |= !carrier;
    if (carrier)
        variables_set(&joining->whole->variables, carrier, former ? former : "");
    free(carrier);
    free(name);
}

static void set_for_srun(const struct joining *joining, char *name, const char *value)
{
    if (name)
        variables_set(&joining->whole->variables, name, value);
    restore_for_all(joining, name);
}

/* srun reads a variable for every component, unless it has a group in its name. So where one
 * component must do without, only the others get it, under such names. */
static void drop_variable(const struct joining *joining, const char *name)
{
    variables_set(&joining->whole->variables, name, NULL);
    for (size_t i = 0; i < joining->components->count; i++) {
        unsigned group = joining->components->list[i].asked.het_group;

        set_for_srun(joining, text_format("%s_PACK_GROUP_%u", name, group), NULL);
        set_for_srun(joining, text_format("%s_HET_GROUP_%u", name, group),
                     variables_get(joining->decisions[i].invocation.variables.items, name));
    }
}

static void join_variables_of(const struct joining *joining, size_t index)
{
    const struct component *component = &joining->components->list[index];
    const struct words *own = &joining->decisions[index].invocation.variables;
    struct words *variables = &joining->whole->variables;

    for (size_t i = 0; i < component->variables.count; i++) {
        const char *variable = component->variables.items[i];
        char *name = strndup(variable, strcspn(variable, "="));

        variables->incomplete |= !name;
        if (name && !variables_get(own->items, name))
            drop_variable(joining, name);
        free(name);
    }
    for (size_t i = 0; i < own->count; i++) {
        const char *restored = text_after(own->items[i], RESTORE_PREFIX);

        if (text_after(own->items[i], VARIABLE_PREFIX))
            het_group_add_variable(variables, component->asked.het_group, own->items[i]);
        /* What srun sets for one component, it shows to all. */
        if (restored)
            restore_for_all(joining, strndup(restored, strcspn(restored, "=")));
    }
    het_group_add_place(variables, component->asked.het_group, component->facts.job.id,
                        &component->facts.own_nodes);
}

/* A stand-alone srun sets these for the job that it has made. */
static void add_jobs_variables(struct words *variables, char *const *of_step)
{
    static const char *const names[] = {
        "SLURM_HET_SIZE=", "SLURM_PACK_SIZE=", "SLURM_CLUSTER_NAME=",
        "SLURM_JOB_NAME=", "SLURM_JOB_GROUP=", "SLURM_SUBMIT_"};

    for (; of_step && *of_step; of_step++) {
        char *value = strdup(*of_step);
        char *name = strsep(&value, "=");
        bool is_of_job = name && (strstr(name, "_HET_GROUP_") || strstr(name, "_PACK_GROUP_"));

        for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
            is_of_job |= text_after(*of_step, names[i]) != NULL;
        variables->incomplete |= !name;
        if (name && is_of_job && !text_after(name, VARIABLE_PREFIX))
            variables_set(variables, name, value);
        free(name);
    }
}

/* An outer srun's origin lists how many options each component has gained. */
static void join_outer_origins(const struct joining *joining)
{
    struct words counts = {0};
    bool yields = false;

    for (size_t i = 0; i < joining->components->count; i++) {
        struct srun_origin origin = srun_origin_parse(
            variables_get(joining->decisions[i].invocation.variables.items, ORIGIN_VARIABLE), 0);

        yields |= origin.yields;
        words_add_format(&counts, "%u", origin.added_options);
    }

    char *list = words_join(&counts, " ");
    joining->whole->variables.incomplete |= !list;
    words_add_format(&joining->whole->variables, ORIGIN_VARIABLE "=%s %s",
                     yields ? ORIGIN_YIELDING_OUTER : ORIGIN_OUTER, list ? list : "");
    free(list);
    words_clear(&counts);
}

static void join(const struct joining *joining)
{
    const struct facts *facts = &joining->components->list[0].facts;

    join_arguments(joining);
    words_add_all(&joining->whole->variables, joining->components->variables);
    if (!facts->job.id) {
        join_outer_origins(joining);
        return;
    }
    add_jobs_variables(&joining->whole->variables, facts->own_step.variables);
    for (size_t i = 0; i < joining->components->count; i++)
        join_variables_of(joining, i);
    words_add(&joining->whole->variables, ORIGIN_VARIABLE "=" ORIGIN_INNER);
}

/* Until one of them is no srun to start, which then stands for the whole. */
static void decide_each(const struct components *components, struct decision *decisions,
                        struct decision *whole)
{
    for (size_t i = 0; i < components->count; i++) {
        const struct component *component = &components->list[i];
        struct decision *own = &decisions[i];

        *own = decide(&component->asked, &component->facts);
        if (own->action == ACTION_REFUSE && components->count > 1)
            error_format(&own->error, own->error.kind, "component %u: %s",
                         component->asked.het_group, own->error.text);
        if (own->action != ACTION_START_AGAIN && own->action != ACTION_RUN_INNER) {
            decision_clear(whole);
            *whole = *own;
            whole->component = i;
            *own = (struct decision){0};
            return;
        }
        whole->action = own->action;
        words_add_all(&whole->nodes, own->nodes.items);
        words_add_all(&whole->notes, own->notes.items);
        words_add_all(&whole->warnings, own->warnings.items);
    }
    join(&(struct joining){components, decisions, &whole->invocation});
}

/* Ranks that record would wait for the others in MPI_Finalize. */
static bool check_all_record(const struct components *components, struct error *error)
{
    size_t recording = 0;
    size_t timing = 0;

    for (size_t i = 0; i < components->count; i++) {
        struct choice choice;

        if (!asked_choose(&components->list[i].asked, &choice, error))
            return false;
        recording += choice.options.values[OPTION_RECORD] != NULL;
        timing += choice.options.values[OPTION_TIMELINE] != NULL;
    }
    return ((recording == 0 || recording == components->count) &&
            (timing == 0 || timing == components->count)) ||
           error_malformed(error, "all the ranks of a step record together. Give " OPTION_PREFIX
                                  "record, and any " OPTION_PREFIX "timeline, to every component");
}

/* False where the decision is made already. A site's default alone leaves such a step to Slurm, and
 * so does a report where srun cannot start again. */
static bool has_work(const struct components *components, struct decision *decision)
{
    const struct component *first = components->list;
    bool has_options = false;
    bool only_reports = true;

    for (const struct component *component = first; component < first + components->count;
         component++) {
        struct choice choice;

        if (first->asked.origin.is_inner ||
            srun_options_read(&component->asked.line).launches_no_ranks) {
            decision->action = ACTION_STAND_ASIDE;
            return false;
        }
        if (!asked_choose(&component->asked, &choice, &decision->error))
            return false;
        has_options |= !options_are_empty(&choice.options);
        choice.options.values[OPTION_REPORT] = NULL;
        only_reports &= options_are_empty(&choice.options);
    }

    bool can_start_again =
        first->asked.site.relaunch && !first->facts.is_debugged && !first->facts.leaves_cluster;
    if (!has_options || (only_reports && !can_start_again)) {
        decision->action = ACTION_STAND_ASIDE;
        return false;
    }
    return can_start_again ||
           error_unmet(
               &decision->error,
               "a heterogeneous step with --lama options starts srun a second time, which %s. "
               "Start each component's program with 'lama exec' instead",
               first->asked.site.relaunch ? "neither a debugger nor --clusters can follow"
                                          : "this site does not allow");
}

struct decision heterogeneous_decide(struct components *components)
{
    struct decision whole = {.action = ACTION_REFUSE};

    if (!components->list[0].asked.is_component)
        return decide(&components->list[0].asked, &components->list[0].facts);
    if (!has_work(components, &whole) || !check_all_record(components, &whole.error) ||
        (components->share_one_job && !component_nodes_divide(components, &whole)))
        return whole;

    struct decision *decisions = calloc(components->count, sizeof *decisions);
    if (decisions)
        decide_each(components, decisions, &whole);
    else
        error_no_memory(&whole.error);
    for (size_t i = 0; decisions && i < components->count; i++)
        decision_clear(&decisions[i]);
    free(decisions);
    return whole;
}
