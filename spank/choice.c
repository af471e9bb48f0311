#include "spank/choice.h"

#include "common/text.h"

static bool is_off(const struct given *given)
{
    return given->preset && text_is_word(given->preset, PRESET_OFF);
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
