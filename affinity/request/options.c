#include "affinity/request/options.h"

#include "affinity/bounds.h"
#include "common/text.h"

#include <string.h>
#include <strings.h>

const struct option_definition option_definitions[OPTION_COUNT] = {
    [OPTION_MAP] = {"map", "MAP", "order in which to visit the hardware: nbsch, socket, gpu, ...",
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
    [OPTION_MEMBIND] = {"membind", "POLICY",
                        "memory policy: local, preferred, interleave, hbm or none",
                        grammar_parse_membind},
    [OPTION_GPU] = {"gpu", "CHOICE", "give each rank a GPU: nearest, or nearest,keep-all",
                    grammar_parse_gpu},
    [OPTION_NIC] = {"nic", "PATTERN", "give each rank a network device: nearest, 'hsn*', ...",
                    grammar_parse_nic},
    [OPTION_OMP] = {"omp", NULL, "set OpenMP's threads and places from the binding",
                    grammar_parse_omp},
    [OPTION_RANKFILE] = {"rankfile", "FILE", "place every rank by hand, in Open MPI's format",
                         grammar_parse_rankfile},
    [OPTION_GRID] = {"grid", "EXTENTS", "keep the neighbours of a Cartesian grid together: 8x8x4",
                     grammar_parse_grid},
    [OPTION_TRAFFIC] = {"traffic", "FILE", "keep ranks together that talk much",
                        grammar_parse_traffic},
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
    struct error ignored;
    bool is_sound = options_check(options, "", &ignored);

    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (options->values[id] || !weaker->values[id])
            continue;
        options->values[id] = weaker->values[id];
        if (is_sound && !options_check(options, "", &ignored))
            options->values[id] = NULL;
    }
}

bool options_place(const struct options *options)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (options->values[id] && id != OPTION_REPORT)
            return true;
    return false;
}

bool options_choose_cpus(const struct options *options)
{
    struct options rest = *options;

    rest.values[OPTION_MEMBIND] = rest.values[OPTION_GPU] = NULL;
    rest.values[OPTION_NIC] = rest.values[OPTION_OMP] = NULL;
    return options_place(&rest);
}

bool options_choose_nodes(const struct options *options)
{
    return options->values[OPTION_RANKFILE] || options->values[OPTION_GRID] ||
           options->values[OPTION_TRAFFIC];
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

static bool check_together(const struct options *options, const struct request *request,
                           struct error *error)
{
    static const enum option_id placing[] = {OPTION_MAP,  OPTION_MPPR, OPTION_BIND,   OPTION_ORDER,
                                             OPTION_CPUS, OPTION_GRID, OPTION_TRAFFIC};
    const char *prefix = request->prefix;

    for (size_t i = 0; request->rankfile && i < ARRAY_LENGTH(placing); i++)
        if (options->values[placing[i]])
            return error_malformed(error, "%srankfile places every rank itself. Leave out %s%s",
                                   prefix, prefix, option_definitions[placing[i]].name);
    if (request->traffic && options->values[OPTION_GRID])
        return error_malformed(error, "%sgrid and %straffic both order the ranks. Leave one out",
                               prefix, prefix);
    for (enum level level = LEVEL_BOARD; request->map.by_gpu && level < LEVEL_COUNT; level++)
        if (request->limits[level])
            return error_malformed(error,
                                   "%smap=gpu gives every rank cores of its own, and takes no "
                                   "limit but one on nodes. Leave %u:%s out of %smppr",
                                   prefix, request->limits[level], level_token(level), prefix);
    return true;
}

bool options_parse(const struct options *options, const char *prefix, struct request *request,
                   struct error *error)
{
    *request = (struct request){.prefix = prefix, .bind_width = 1};

    bool parsed = grammar_parse_map("core", request, error);
    for (enum option_id id = 0; parsed && id < OPTION_COUNT; id++)
        parsed = !options->values[id] || parse_value(id, options->values[id], request, error);
    if (!parsed || !check_together(options, request, error)) {
        request_clear(request);
        return false;
    }
    request_default_level(request);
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
