#include "affinity/request/options.h"

#include "affinity/bounds.h"
#include "common/text.h"

#include <string.h>
#include <strings.h>

const struct option_definition option_definitions[OPTION_COUNT] = {
    [OPTION_MAP] = {"map", "MAP", "order in which to visit the hardware: nbsch, socket, ...",
                    grammar_parse_map},
    [OPTION_MPPR] = {"mppr", "LIMITS", "most ranks per resource: 1:c,2:s", grammar_parse_mppr},
    [OPTION_BIND] = {"bind", "WIDTH", "what each rank is bound to: 3c, socket, none, ...",
                     grammar_parse_bind},
    [OPTION_ORDER] = {"order", "ORDER", "how ranks are numbered: natural or sequential",
                      grammar_parse_order},
    [OPTION_OVERSUBSCRIBE] = {"oversubscribe", NULL, "go on when the limits are reached",
                              grammar_parse_oversubscribe},
    [OPTION_SMT] = {"smt", "K", "use K hardware threads of each core", grammar_parse_smt},
    [OPTION_CPUS] = {"cpus", "LIST", "use only these CPUs: 0-63:2, performance, efficiency",
                     grammar_parse_cpus},
    [OPTION_MEMBIND] = {"membind", "POLICY", "memory policy: local, preferred, interleave or none",
                        grammar_parse_membind},
    [OPTION_REPORT] = {"report", NULL, "print each rank's real binding", grammar_parse_report},
};

bool option_find(const char *name, enum option_id *id)
{
    for (*id = 0; *id < OPTION_COUNT; ++*id)
        if (strcasecmp(name, option_definitions[*id].name) == 0)
            return true;
    return false;
}

void options_fill(struct options *options, const struct options *weaker)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (!options->values[id])
            options->values[id] = weaker->values[id];
}

bool options_place(const struct options *options)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (options->values[id] && id != OPTION_REPORT)
            return true;
    return false;
}

static bool parse_value(enum option_id id, const char *value, struct request *request,
                        struct error *error)
{
    const struct option_definition *option = &option_definitions[id];

    if (strnlen(value, MOST_VALUE_LENGTH + 1) > MOST_VALUE_LENGTH)
        return error_malformed(error, "%s%s: the value is longer than the limit of %d characters",
                               request->prefix, option->name, MOST_VALUE_LENGTH);
    if (option->parse(value, request, error))
        return true;
    error_format(error, error->kind, "%s%s=%s: %s", request->prefix, option->name,
                 text_quote(value).text, error->text);
    return false;
}

bool options_parse(const struct options *options, const char *prefix, struct request *request,
                   struct error *error)
{
    static const struct options defaults = {.values[OPTION_MAP] = "core"};
    struct options complete = *options;

    options_fill(&complete, &defaults);
    *request = (struct request){.prefix = prefix, .bind_width = 1};
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (complete.values[id] && !parse_value(id, complete.values[id], request, error)) {
            request_clear(request);
            return false;
        }
    }
    if (!options->values[OPTION_BIND])
        request->bind_level = request->map.levels[0] == LEVEL_THREAD ? LEVEL_THREAD : LEVEL_CORE;
    return true;
}

bool options_check(const struct options *options, const char *prefix, struct error *error)
{
    struct request request;

    if (!options_parse(options, prefix, &request, error))
        return false;
    request_clear(&request);
    return true;
}
