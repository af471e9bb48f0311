#include "spank/decide/asked.h"

#include "common/text.h"
#include "spank/decide/relaunch.h"

#include <slurm/spank.h>
#include <string.h>

struct srun_origin srun_origin_parse(const char *text, unsigned het_group)
{
    struct srun_origin origin = {0};

    if (!text)
        return origin;
    origin.is_inner = strcmp(text, ORIGIN_INNER) == 0;
    origin.yields = text_after(text, ORIGIN_YIELDING_OUTER) != NULL;
    origin.is_outer = origin.yields || text_after(text, ORIGIN_OUTER);
    text += strcspn(text, " ");
    for (unsigned group = 0; group <= het_group && *text++ == ' '; group++)
        if (!text_scan_number(&text, UINT8_MAX, &origin.added_options))
            break;
    return origin;
}

bool asked_concerns_us(const struct asked *asked)
{
    const struct given *given = &asked->given;

    for (unsigned i = 0; i < asked->site.section_count; i++)
        if (asked->site.sections[i].is_default)
            return true;
    return given->preset || !options_are_empty(&given->options);
}

/* SPANK reports the options of sbatch or salloc just like srun's own. */
bool asked_choose(const struct asked *asked, struct choice *choice, struct error *error)
{
    struct given step = {0};
    struct given job = {0};

    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        char name[SPANK_OPTION_MAXLEN];

        snprintf(name, sizeof name, "lama-%s", option_definitions[id].name);
        bool is_typed = command_line_has_long(&asked->line, name, strlen("lama"));
        (is_typed ? &step : &job)->options.values[id] = asked->given.options.values[id];
    }
    (command_line_has_long(&asked->line, "lama", strlen("lam")) ? &step : &job)->preset =
        asked->given.preset;
    if (variables_get(asked->line.variables, "SLURM_HET_SIZE")) {
        if (variables_get(asked->line.variables, JOB_OPTIONS_VARIABLE))
            job = given_import(asked->line.variables, asked->het_group);
        else if (asked->het_group > 0)
            job = (struct given){0};
    }
    return choice_make(choice, &step, &job, &asked->site, error);
}
