#include "spank/decide/components.h"

#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

/* As srun does, which leaves the job's id that of the whole. */
static void lay_groups_variables_over(struct words *own, char *const *variables, unsigned group)
{
    char suffix[sizeof "_HET_GROUP_4294967295="];

    snprintf(suffix, sizeof suffix, "_HET_GROUP_%u=", group);
    /* Otherwise the first component's -c would be every other's width. */
    if (variables_get(variables, "SLURM_CPUS_PER_TASK_HET_GROUP_0"))
        variables_set(own, "SLURM_CPUS_PER_TASK", NULL);
    for (; variables && *variables; variables++) {
        const char *end = strstr(*variables, suffix);

        if (!end || end > strchr(*variables, '=') || text_after(*variables, "SLURM_JOB_ID_") ||
            text_after(*variables, "SLURM_JOBID_"))
            continue;

        char *name = strndup(*variables, (size_t)(end - *variables));
        own->incomplete |= !name;
        if (name)
            variables_set(own, name, end + strlen(suffix));
        free(name);
    }
}

/* Finds the component's group, and whether its words stand for a further one. */
static bool find_group(struct components *components, struct asked *asked, bool *has_more,
                       struct error *error)
{
    const char *list = command_line_typed(&asked->line, SRUN_HET_GROUP);

    asked->het_group = components->colons;
    *has_more = false;
    if (!list)
        return true;

    char *bare = strndup(list + (*list == '['), strcspn(list + (*list == '['), "]"));
    hwloc_bitmap_t groups = bare ? cpulist_parse(bare, error) : NULL;
    free(bare);
    if (!groups)
        return error_malformed(error, "cannot read --het-group=%s", text_quote(list).text);
    asked->het_group = (unsigned)hwloc_bitmap_next(groups, (int)components->next_group - 1);
    *has_more = (int)asked->het_group < hwloc_bitmap_last(groups);
    hwloc_bitmap_free(groups);
    return true;
}

/* srun keeps these from one component to the next. */
static bool inherit_options(struct command_line *line, const struct command_line *earlier)
{
    static const enum srun_option kept[] = {SRUN_EXACT, SRUN_EXCLUDE, SRUN_JOB_ID, SRUN_OVERLAP};

    for (size_t i = 0; i < ARRAY_LENGTH(kept); i++) {
        const char *value = command_line_typed(earlier, kept[i]);

        if (value && !command_line_typed(line, kept[i]) &&
            !command_line_add(line, kept[i], *value ? value : NULL))
            return false;
    }
    return true;
}

/* Copies the component's words, and returns the index of the colon or the NULL that ends them. */
static size_t take_words(struct component *component, const struct components *components,
                         size_t option_words)
{
    char *const *arguments = components->arguments;
    size_t end = components->start + 1;

    words_add(&component->arguments, arguments[0]);
    for (; arguments[end] &&
           (end < components->start + option_words || strcmp(arguments[end], ":") != 0);
         end++)
        words_add(&component->arguments, arguments[end]);
    return end;
}

static bool take_variables(struct component *component, const struct components *components)
{
    words_add_all(&component->variables, components->variables);
    if (component->asked.is_component)
        lay_groups_variables_over(&component->variables, components->variables,
                                  component->asked.het_group);
    if (components->share_one_job)
        variables_set(&component->variables, "SLURM_JOB_NUM_NODES", NULL);
    component->asked.line.variables = component->variables.items;
    return !component->variables.incomplete;
}

static bool read_component(struct components *components, struct component *component,
                           size_t option_words, struct error *error)
{
    struct asked *asked = &component->asked;
    size_t end = take_words(component, components, option_words);
    bool has_colon = components->arguments[end] || components->colons > 0;
    bool has_more_groups;

    if (option_words < 1 || option_words > component->arguments.count)
        return error_unmet(error, "cannot find the command among srun's arguments");
    if (component->arguments.incomplete ||
        !command_line_parse(&asked->line, component->arguments.items, option_words,
                            components->variables))
        return error_no_memory(error);
    if (!find_group(components, asked, &has_more_groups, error))
        return false;
    asked->origin = srun_origin_parse(components->origin, asked->het_group);
    asked->is_component = has_colon || command_line_get(&asked->line, SRUN_HET_GROUP);
    components->share_one_job = has_colon && variables_get(components->variables, "SLURM_JOB_ID") &&
                                !variables_get(components->variables, "SLURM_HET_SIZE");
    components->is_complete = !has_more_groups && !components->arguments[end];
    components->next_group = has_more_groups ? asked->het_group + 1 : 0;
    components->start = has_more_groups ? components->start : end;
    components->colons += !has_more_groups;
    return (take_variables(component, components) &&
            (component == components->list || asked->origin.is_outer ||
             inherit_options(&asked->line, &component[-1].asked.line))) ||
           error_no_memory(error);
}

bool components_add(struct components *components, size_t option_words, const struct given *given,
                    const struct site *site, struct error *error)
{
    struct component *list = reallocarray(components->list, components->count + 1, sizeof *list);

    if (!list)
        return error_no_memory(error);
    components->list = list;
    list[components->count] = (struct component){.asked = {.given = *given, .site = *site}};
    return read_component(components, &list[components->count++], option_words, error);
}

void components_clear(struct components *components)
{
    for (size_t i = 0; i < components->count; i++) {
        command_line_clear(&components->list[i].asked.line);
        words_clear(&components->list[i].arguments);
        words_clear(&components->list[i].variables);
        words_clear(&components->list[i].facts.own_nodes);
    }
    free(components->list);
}
