#include "affinity/request/options.h"

#include "affinity/bounds.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const struct option_definition option_definitions[OPTION_COUNT] = {
    [OPTION_MAP] = {"map", "MAP",
                    "order in which to visit the hardware: nbsch, socket, gpu, even, ...",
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
    [OPTION_SPARE] = {"spare", "CORES", "leave so many cores of each object unused: 1:L3",
                      grammar_parse_spare},
    [OPTION_PART] = {"part", "I/N", "use only one of N equal parts of each node: 0/4 to 3/4",
                     grammar_parse_part},
    [OPTION_ROLES] = {"roles", "ROLES",
                      "other options for some ranks: '0-3 map=node bind=numa; 4 bind=2c'", NULL},
    [OPTION_MEMBIND] = {"membind", "POLICY",
                        "memory policy: local, preferred, interleave, hbm or none",
                        grammar_parse_membind},
    [OPTION_GPU] = {"gpu", "CHOICE", "give each rank GPUs: nearest, 2 or all; each with ,keep-all",
                    grammar_parse_gpu},
    [OPTION_NIC] = {"nic", "PATTERN",
                    "give each rank network devices: nearest, 'hsn*', 'hsn*,2', ...",
                    grammar_parse_nic},
    [OPTION_OMP] = {"omp", NULL, "set OpenMP's threads and places from the binding",
                    grammar_parse_omp},
    [OPTION_TORCH] = {"torch", NULL, "set the variables that torch.distributed starts from",
                      grammar_parse_torch},
    [OPTION_MPI] = {"mpi", NULL, "run a program that was built for MPICH on LAMA's MPI library",
                    grammar_parse_mpi},
    [OPTION_RECORD] = {"record", "FILE", "record what the ranks send each other, under any MPI",
                       grammar_parse_record},
    [OPTION_TIMELINE] = {"timeline", NULL, "also record when each rank computes, waits and sends",
                         grammar_parse_timeline},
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

void options_spell_for_srun(const struct options *options, struct words *words)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_definition *option = &option_definitions[id];

        if (options->values[id])
            words_add_format(words, "--lama-%s%s%s", option->name, option->argument ? "=" : "",
                             option->argument ? options->values[id] : "");
    }
}

bool options_are_empty(const struct options *options)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (options->values[id])
            return false;
    return true;
}

bool options_place(const struct options *options)
{
    struct options rest = *options;

    rest.values[OPTION_REPORT] = rest.values[OPTION_TORCH] = rest.values[OPTION_MPI] = NULL;
    rest.values[OPTION_RECORD] = rest.values[OPTION_TIMELINE] = NULL;
    return !options_are_empty(&rest);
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

/* Puts the option before the error, and returns false. */
static bool blame(const char *prefix, enum option_id id, const char *value, struct error *error)
{
    return error_failed(error_format(error, error->kind, "%s%s=%s: %s", prefix,
                                     option_definitions[id].name, text_quote(value).text,
                                     error->text));
}

static bool parse_value(enum option_id id, const char *value, struct request *request,
                        struct error *error)
{
    const struct option_definition *option = &option_definitions[id];

    if (strnlen(value, MOST_VALUE_LENGTH + 1) > MOST_VALUE_LENGTH)
        return error_malformed(error, "%s%s: the value is longer than the limit of %d characters",
                               request->prefix, option->name, MOST_VALUE_LENGTH);
    return !option->parse || option->parse(value, request, error) ||
           blame(request->prefix, id, value, error);
}

static bool check_together(const struct options *options, const struct request *request,
                           struct error *error)
{
    static const enum option_id placing[] = {OPTION_MAP,  OPTION_MPPR,   OPTION_BIND, OPTION_ORDER,
                                             OPTION_CPUS, OPTION_SPARE,  OPTION_PART, OPTION_ROLES,
                                             OPTION_GRID, OPTION_TRAFFIC};
    const char *prefix = request->prefix;

    for (size_t i = 0; request->rankfile && i < ARRAY_LENGTH(placing); i++)
        if (options->values[placing[i]])
            return error_malformed(error, "%srankfile places every rank itself. Leave out %s%s",
                                   prefix, prefix, option_definitions[placing[i]].name);
    if (request->traffic && options->values[OPTION_GRID])
        return error_malformed(error, "%sgrid and %straffic both order the ranks. Leave one out",
                               prefix, prefix);
    if (request_reorders(request) && options->values[OPTION_ROLES])
        return error_malformed(error, "%s%s would move ranks out of their %sroles. Leave one out",
                               prefix, request->traffic ? "traffic" : "grid", prefix);
    for (enum level level = LEVEL_BOARD; level < LEVEL_COUNT; level++)
        if (request->limits[level] && request->map.kind != MAP_LEVELS)
            return error_malformed(error,
                                   "%smap=%s gives every rank cores of its own, and takes no "
                                   "limit but one on nodes. Leave %u:%s out of %smppr",
                                   prefix, request->map.kind == MAP_GPU ? "gpu" : "even",
                                   request->limits[level], level_token(level), prefix);
    return true;
}

/* All but the roles. Clear the request either way. */
static bool parse_plain(const struct options *options, const char *prefix, struct request *request,
                        struct error *error)
{
    *request = (struct request){.prefix = prefix, .bind_width = 1};

    bool parsed = grammar_parse_map("core", request, error);
    for (enum option_id id = 0; parsed && id < OPTION_COUNT; id++)
        parsed = !options->values[id] || parse_value(id, options->values[id], request, error);
    request_default_level(request);
    request->keeps_all_gpus |= request->torch;
    return parsed && check_together(options, request, error);
}

static bool agree(const struct options *options)
{
    struct request request;
    struct error ignored;
    bool parsed = parse_plain(options, "", &request, &ignored);

    request_clear(&request);
    return parsed;
}

void options_fill(struct options *options, const struct options *weaker)
{
    bool is_sound = agree(options);

    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (options->values[id] || !weaker->values[id])
            continue;
        options->values[id] = weaker->values[id];
        if (is_sound && !agree(options))
            options->values[id] = NULL;
    }
}

static bool suits_a_role(enum option_id id)
{
    return id != OPTION_ROLES && id != OPTION_TORCH && id != OPTION_MPI && id != OPTION_RANKFILE &&
           id != OPTION_GRID && id != OPTION_TRAFFIC && id != OPTION_REPORT &&
           id != OPTION_RECORD && id != OPTION_TIMELINE;
}

static bool read_role_option(char *value, struct options *own, struct error *error)
{
    const char *name = strsep(&value, "=");
    enum option_id id;

    if (!option_find(name, &id) || !suits_a_role(id)) {
        error_malformed(error,
                        "'%s' is no option of a role. Put a ; before the next role's "
                        "ranks. The options are",
                        text_quote(name).text);
        for (id = 0; id < OPTION_COUNT; id++)
            if (suits_a_role(id))
                error_append(error, "%s %s", id ? "," : "", option_definitions[id].name);
        return false;
    }
    if (own->values[id])
        return error_malformed(error, "%s is set twice. Remove one", option_definitions[id].name);
    if (!value && option_definitions[id].argument)
        return error_malformed(error, "%s needs a value, without blanks: %s=%s", name, name,
                               option_definitions[id].argument);
    own->values[id] = value ? value : "yes";
    return true;
}

/* Lays the role's words, which it cuts up, over the main options. With the value "none", a role
 * does without an option that those have. */
static bool read_role_options(char *words, struct options main, struct options *own,
                              struct error *error)
{
    for (char *word; (word = strsep(&words, " \t\r\n"));)
        if (*word && !read_role_option(word, own, error))
            return false;
    if (options_are_empty(own))
        return error_malformed(error, "it has no options. Write them after the ranks, and put the "
                                      "whole value in quotes, as in '0-3 map=node bind=numa'");
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (own->values[id] && id != OPTION_BIND && text_is_word(own->values[id], "none"))
            own->values[id] = main.values[id] = NULL;
    main.values[OPTION_ROLES] = NULL;
    options_fill(own, &main);
    return true;
}

/* Adds the role in `text`, which it cuts up. */
static bool add_role(char *text, const struct options *main, struct request *request,
                     struct error *error)
{
    struct request *role = &request->roles[request->role_count++];
    size_t length = strspn(text, "0123456789-:, \t");
    char *list = strndup(text, length);
    hwloc_bitmap_t ranks = list ? cpulist_parse_ranks(list, error) : NULL;
    struct options own = {0};
    bool added = (list || error_no_memory(error)) && ranks &&
                 read_role_options(text + length, *main, &own, error) &&
                 parse_plain(&own, "", role, error);

    free(list);
    role->ranks = ranks;
    role->prefix = request->prefix;
    for (const struct request *earlier = request->roles; added && earlier < role; earlier++) {
        if (hwloc_bitmap_intersects(earlier->ranks, ranks)) {
            hwloc_bitmap_and(ranks, ranks, earlier->ranks);
            return error_malformed(error, "rank %d is in an earlier role too. Name it once",
                                   hwloc_bitmap_first(ranks));
        }
    }
    return added;
}

static bool parse_roles(const struct options *options, struct request *request, struct error *error)
{
    char *copy = strdup(options->values[OPTION_ROLES]);
    bool parsed = (copy && (request->roles = calloc(MOST_ROLES, sizeof *request->roles))) ||
                  error_no_memory(error);

    for (char *rest = copy; parsed && rest;) {
        char *text = text_trim(strsep(&rest, ";"));
        unsigned number = request->role_count + 1;

        if (*text && number > MOST_ROLES)
            parsed =
                error_malformed(error, "there are more roles than the limit of %d", MOST_ROLES);
        else if (*text && !add_role(text, options, request, error))
            parsed = error_failed(
                error_format(error, error->kind, "in role %u, %s", number, error->text));
    }
    free(copy);
    if (parsed && request->role_count == 0)
        parsed =
            error_malformed(error, "write ranks and their options, as in '0-3 map=node bind=numa'");
    return parsed || blame(request->prefix, OPTION_ROLES, options->values[OPTION_ROLES], error);
}

bool options_parse(const struct options *options, const char *prefix, struct request *request,
                   struct error *error)
{
    if (parse_plain(options, prefix, request, error) &&
        (!options->values[OPTION_ROLES] || parse_roles(options, request, error)))
        return true;
    request_clear(request);
    return false;
}

bool options_check(const struct options *options, const char *prefix, struct error *error)
{
    struct request request;

    if (!options_parse(options, prefix, &request, error))
        return false;
    request_clear(&request);
    return true;
}
