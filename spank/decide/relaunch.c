#include "spank/decide/relaunch.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

void relaunch_begin(struct relaunch *relaunch, const struct command_line *line)
{
    *relaunch = (struct relaunch){.line = line};
    words_add_all(&relaunch->variables, line->variables);
}

void relaunch_drop_typed(struct relaunch *relaunch, enum srun_option id)
{
    relaunch->dropped |= 1ULL << id;
}

void relaunch_drop(struct relaunch *relaunch, enum srun_option id)
{
    relaunch_drop_typed(relaunch, id);
    for (const char *const *name = srun_option_variables(id); *name; name++)
        variables_set(&relaunch->variables, *name, NULL);
}

void relaunch_add(struct relaunch *relaunch, enum srun_option id, const char *value)
{
    words_add_format(&relaunch->added, "--%s%s%s", srun_option_name(id), value ? "=" : "",
                     value ? value : "");
}

void relaunch_add_number(struct relaunch *relaunch, enum srun_option id, unsigned number)
{
    words_add_format(&relaunch->added, "--%s=%u", srun_option_name(id), number);
}

void relaunch_show(struct relaunch *relaunch, const char *name, const char *value)
{
    char *carrier = text_format(RESTORE_PREFIX "%s", name);

    if (carrier)
        variables_set(&relaunch->variables, carrier, value ? value : "");
    relaunch->variables.incomplete |= !carrier;
    free(carrier);
}

void relaunch_hide_change(struct relaunch *relaunch, enum srun_option id)
{
    const char *typed = command_line_typed(relaunch->line, id);

    for (const char *const *name = srun_option_variables(id); *name; name++) {
        const char *value = variables_get(relaunch->line->variables, *name);

        if (typed && text_after(*name, "SLURM_")) {
            value = *typed ? typed : "1";
            typed = NULL;
        }
        relaunch_show(relaunch, *name, value);
    }
}

void relaunch_give_ticket(struct words *variables, const struct ticket *ticket)
{
    char *text = ticket_encode(ticket);

    variables->incomplete |= !text;
    variables_set(variables, TICKET_VARIABLE, text);
    variables_set(variables, ORIGIN_VARIABLE, ORIGIN_INNER);
    free(text);
}

void relaunch_give_digests(struct relaunch *relaunch, const struct layout *layout,
                           struct digest_scope scope)
{
    char *text = digests_format(layout, scope);

    relaunch->variables.incomplete |= !text;
    variables_set(&relaunch->variables, DIGESTS_VARIABLE, text);
    free(text);
}

struct invocation relaunch_finish(struct relaunch *relaunch)
{
    const struct command_line *line = relaunch->line;
    struct invocation invocation = {.variables = relaunch->variables};
    struct words *arguments = &invocation.arguments;

    words_add(arguments, line->program);
    for (size_t i = 0; i < line->option_count; i++)
        if (!relaunch_has_dropped(relaunch, line->options[i].id))
            words_add(arguments, line->options[i].word);
    words_add_all(arguments, relaunch->added.items);
    if (relaunch->nodelist) {
        invocation_add_file(&invocation, relaunch->nodelist);
        words_add_format(arguments, "--%s=", srun_option_name(SRUN_NODELIST));
    }
    if (line->command[0] && line->command[0][0] == '-')
        words_add(arguments, "--");
    words_add_all(arguments, line->command);

    arguments->incomplete |= relaunch->added.incomplete;
    words_clear(&relaunch->added);
    *relaunch = (struct relaunch){0};
    return invocation;
}

void relaunch_clear(struct relaunch *relaunch)
{
    words_clear(&relaunch->added);
    words_clear(&relaunch->variables);
    free(relaunch->nodelist);
}
