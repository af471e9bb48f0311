#include "spank/choice.h"

#include "common/text.h"

static bool is_off(const struct given *given)
{
    return given->preset && text_is_word(given->preset, PRESET_OFF);
}

struct name {
    char text[sizeof JOB_OPTIONS_VARIABLE "_oversubscribe_HET_GROUP_4294967295"];
};

/* OPTION_COUNT stands for the preset. */
static struct name name_variable(enum option_id id, unsigned het_group)
{
    struct name name;

    snprintf(name.text, sizeof name.text, JOB_OPTIONS_VARIABLE "_%s_HET_GROUP_%u",
             id < OPTION_COUNT ? option_definitions[id].name : "preset", het_group);
    return name;
}

void given_export(const struct given *given, unsigned het_group, struct words *variables)
{
    variables_set(variables, JOB_OPTIONS_VARIABLE, "1");
    variables_set(variables, name_variable(OPTION_COUNT, het_group).text, given->preset);
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        variables_set(variables, name_variable(id, het_group).text, given->options.values[id]);
}

struct given given_import(char *const *variables, unsigned het_group)
{
    struct given given = {
        .preset = variables_get(variables, name_variable(OPTION_COUNT, het_group).text)};

    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        given.options.values[id] = variables_get(variables, name_variable(id, het_group).text);
    return given;
}

bool given_expand(const struct given *given, const struct site *site, struct options *options,
                  struct error *error)
{
    *options = given->options;
    if (given->preset && !is_off(given)) {
        const struct options *preset = site_find_preset(site, given->preset, error);

        if (!preset)
            return error_malformed(error, "--lama=%s: %s", text_quote(given->preset).text,
                                   error->text);
        options_fill(options, preset);
    }
    return options_check(options, OPTION_PREFIX, error);
}

bool choice_make(struct choice *choice, const struct given *step, const struct given *job,
                 const struct site *site, struct error *error)
{
    struct options job_options;

    choice->default_is_off = is_off(step) || is_off(job);
    if (!given_expand(step, site, &choice->options, error))
        return false;
    if (is_off(step))
        return true;
    if (!given_expand(job, site, &job_options, error))
        return false;
    options_fill(&choice->options, &job_options);
    return true;
}
