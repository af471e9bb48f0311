#include "affinity/request/grammar.h"

#include "affinity/bounds.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *const one_word_maps[LEVEL_COUNT] = {
    [LEVEL_NODE] = "nbsch",   [LEVEL_BOARD] = "nbsch", [LEVEL_NUMA] = "Nbnch",
    [LEVEL_SOCKET] = "sbnch", [LEVEL_L3] = "L3bnch",   [LEVEL_L2] = "L2bnch",
    [LEVEL_L1] = "L1bnch",    [LEVEL_CORE] = "csbnh",  [LEVEL_THREAD] = "hcsbn",
};

static const char *skip_separators(const char *text)
{
    return text + strspn(text, " \t,");
}

static void add_level_once(struct map *map, enum level level)
{
    if (!map_names(map, level))
        map->levels[map->length++] = level;
}

/* What people write who know Slurm's or Open MPI's words. */
static const char *find_hint(const char *text)
{
    static const char *const hints[][2] = {
        {"ppr:", "For a number of ranks on each object, use the option mppr, as in 1:s"},
        {"pe=",
         "For several cores a rank, use the option bind, as in 2c, beside a map such as scbnh"},
        {"cyclic", "To deal the ranks round the nodes, write node"},
        {"block", "To fill one node after the other, write core"},
        {"gpu", "Write gpu"},
        {"even", "Write even"},
        {"socket", "Write socket"},
        {"node", "Write node"},
        {"core", "Write core"},
        {"thread", "Write hwthread"},
        {"ldom", "Write numa"},
        {"numa", "Write numa"},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(hints); i++)
        if (strcasestr(text, hints[i][0]))
            return hints[i][1];
    return NULL;
}

/* Ends a message with the valid map that is nearest to `text`. */
static bool suggest_map(const char *text, struct error *error)
{
    struct map map = {0};
    enum level level;

    while (*text) {
        const char lower_case[] = {(char)tolower((unsigned char)*text), '\0'};

        if (level_scan_token(&text, &level)) {
            add_level_once(&map, level);
            continue;
        }
        if (level_from_text(lower_case, &level))
            add_level_once(&map, level);
        text++;
    }
    if (map.length == 0)
        add_level_once(&map, LEVEL_CORE);
    add_level_once(&map, LEVEL_NODE);
    add_level_once(&map, LEVEL_THREAD);

    error_append(error, ". Try ");
    for (unsigned i = 0; i < map.length; i++)
        error_append(error, "%s", level_token(map.levels[i]));
    error_append(error, ", or one word such as core, socket, node, gpu or even");
    return false;
}

static bool parse_tokens(const char *text, struct map *map, struct error *error)
{
    for (text = skip_separators(text); *text; text = skip_separators(text)) {
        enum level level;

        if (!level_scan_token(&text, &level))
            return error_malformed(error, "no token starts at '%s'; the tokens are " LEVEL_TOKENS,
                                   text_quote(text).text);
        if (map_names(map, level))
            return error_malformed(error, "the token %s is repeated", level_token(level));
        map->levels[map->length++] = level;
    }
    if (!map_names(map, LEVEL_NODE))
        return error_malformed(error, "the token n (node) is missing");
    if (!map_names(map, LEVEL_THREAD))
        return error_malformed(error, "the token h (hardware thread) is missing");
    return true;
}

bool grammar_parse_map(const char *text, struct request *request, struct error *error)
{
    enum level level = LEVEL_CORE;
    bool is_word = level_from_word(text, &level) || text_is_word(text, "slot");

    if (text_is_word(text, "gpu") || text_is_word(text, "even")) {
        request->map = (struct map){.kind = text_is_word(text, "gpu") ? MAP_GPU : MAP_EVEN};
        return true;
    }
    request->map = (struct map){.spelled_out = !is_word};
    if (parse_tokens(is_word ? one_word_maps[level] : text, &request->map, error))
        return true;
    return find_hint(text) ? error_malformed(error, "this is no map. %s", find_hint(text))
                           : suggest_map(text, error);
}

static bool parse_level(const char *text, enum level *level, struct error *error)
{
    if (level_from_text(text, level))
        return true;
    if (*text_skip_blanks(text))
        error_malformed(error, "'%s' is not a level", text_quote(text).text);
    else
        error_malformed(error, "the level is missing");
    error_append(error, " (one of " LEVEL_TOKENS ", or a word such as core)");
    return false;
}

static bool scan_count(const char **cursor, const char *what, unsigned *count, struct error *error)
{
    return (text_scan_number(cursor, MOST_RANKS, count) && *count > 0) ||
           error_malformed(error, "the %s must be a number from 1 to %d", what, MOST_RANKS);
}

static bool parse_count_and_level(const char *text, unsigned *count, enum level *level,
                                  struct error *error)
{
    if (!scan_count(&text, "count", count, error))
        return false;
    text = text_skip_blanks(text);
    if (*text != ':')
        return error_malformed(error, "a colon must follow the count");
    return parse_level(text + 1, level, error);
}

static bool parse_limit(const char *text, struct request *request, struct error *error)
{
    unsigned count;
    enum level level;

    if (!parse_count_and_level(text, &count, &level, error))
        return false;
    if (request->limits[level])
        return error_malformed(error, "the level %s is limited twice", level_token(level));
    request->limits[level] = count;
    return true;
}

/* A copy without blanks and without a trailing comma. */
static char *copy_without_filler(const char *text)
{
    char *copy = calloc(strlen(text) + 1, 1);
    size_t length = 0;

    if (!copy)
        return NULL;
    for (text = text_skip_blanks(text); *text; text = text_skip_blanks(text + 1))
        copy[length++] = *text;
    if (length > 0 && copy[length - 1] == ',')
        copy[length - 1] = '\0';
    return copy;
}

bool grammar_parse_mppr(const char *text, struct request *request, struct error *error)
{
    char *copy = copy_without_filler(text);
    bool parsed = true;

    if (!copy)
        return error_no_memory(error);
    for (char *rest = copy; rest && parsed;)
        parsed = parse_limit(strsep(&rest, ","), request, error);
    free(copy);
    if (!parsed)
        error_append(error, ". Write COUNT:LEVEL once per level, as in 1:c,2:s");
    return parsed;
}

static bool parse_width_and_level(const char *text, struct request *request, struct error *error)
{
    text = text_skip_blanks(text);
    if (isdigit((unsigned char)*text) && !scan_count(&text, "width", &request->bind_width, error))
        return false;
    if (!parse_level(text, &request->bind_level, error))
        return false;
    if (request->bind_width > 1 && request->bind_level <= LEVEL_BOARD)
        return error_malformed(error, "a rank cannot be bound to more than one %s",
                               level_noun(request->bind_level));
    return true;
}

bool grammar_parse_bind(const char *text, struct request *request, struct error *error)
{
    request->bind_width = 1;
    request->has_bind = true;
    if (parse_width_and_level(text_is_word(text, "none") ? "n" : text, request, error))
        return true;
    error_append(error, ". Write a width and a level, as in 3c, or none");
    return false;
}

bool grammar_parse_order(const char *text, struct request *request, struct error *error)
{
    request->sequential =
        text_is_word(text, "s") || text_is_word(text, "seq") || text_is_word(text, "sequential");
    return request->sequential || text_is_word(text, "n") || text_is_word(text, "natural") ||
           error_malformed(error, "there is no such order. Write natural or sequential");
}

bool grammar_parse_switch(const char *text, bool *on, struct error *error)
{
    static const char *const spellings[][2] = {
        {"no", "yes"}, {"false", "true"}, {"off", "on"}, {"0", "1"}};

    for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++) {
        if (text_is_word(text, spellings[i][0]) || text_is_word(text, spellings[i][1])) {
            *on = text_is_word(text, spellings[i][1]);
            return true;
        }
    }
    return error_malformed(error, "write yes or no");
}

bool grammar_parse_oversubscribe(const char *text, struct request *request, struct error *error)
{
    return grammar_parse_switch(text, &request->oversubscribe, error);
}

bool grammar_parse_report(const char *text, struct request *request, struct error *error)
{
    return grammar_parse_switch(text, &request->report, error);
}

bool grammar_parse_smt(const char *text, struct request *request, struct error *error)
{
    return (text_to_number(text, MOST_NODE_THREADS, &request->smt) && request->smt > 0) ||
           error_malformed(error, "give the number of threads to use of each core, from 1 to %d",
                           MOST_NODE_THREADS);
}

bool grammar_parse_cpus(const char *text, struct request *request, struct error *error)
{
    if (text_is_word(text, "performance"))
        request->cpu_kind = CPU_KIND_PERFORMANCE;
    else if (text_is_word(text, "efficiency"))
        request->cpu_kind = CPU_KIND_EFFICIENCY;
    else if (isalpha((unsigned char)*text_skip_blanks(text)))
        return error_malformed(error, "there is no such kind of CPU. Write performance, "
                                      "efficiency, or a list such as 0-3,8,16-30:2");
    else if (!(request->cpus = cpulist_parse(text, error)))
        return false;
    return true;
}

bool grammar_parse_spare(const char *text, struct request *request, struct error *error)
{
    if (parse_count_and_level(text_skip_blanks(text), &request->spare_count, &request->spare_level,
                              error))
        return true;
    error_append(error, ". Write one COUNT:LEVEL, as in 1:L3 for the first core of each L3 cache");
    return false;
}

bool grammar_parse_part(const char *text, struct request *request, struct error *error)
{
    text = text_skip_blanks(text);

    bool has_part = text_scan_number(&text, MOST_RANKS, &request->part);
    text = text_skip_blanks(text);
    if (!has_part || *text != '/' || !text_to_number(text + 1, MOST_RANKS, &request->part_count) ||
        request->part_count == 0)
        return error_malformed(error, "write I/N, as in 0/4 for the first of four parts");
    return request->part < request->part_count ||
           error_malformed(error, "parts are numbered from 0, so the last is %u/%u",
                           request->part_count - 1, request->part_count);
}

bool grammar_parse_membind(const char *text, struct request *request, struct error *error)
{
    static const char *const words[] = {
        [MEMORY_NONE] = "none",
        [MEMORY_LOCAL] = "local",
        [MEMORY_PREFERRED] = "preferred",
        [MEMORY_INTERLEAVE] = "interleave",
        [MEMORY_HBM] = "hbm",
    };

    for (enum memory_policy policy = 0; policy < ARRAY_LENGTH(words); policy++) {
        if (text_is_word(text, words[policy])) {
            request->memory_policy = policy;
            return true;
        }
    }
    return error_malformed(
        error, "there is no such policy. Write local, preferred, interleave, hbm or none");
}

static bool parse_device_count(const char *text, unsigned *count)
{
    *count = ALL_DEVICES;
    return text_is_word(text, "all") || (text_to_number(text, MOST_DEVICES, count) && *count > 0);
}

bool grammar_parse_gpu(const char *text, struct request *request, struct error *error)
{
    char *copy = copy_without_filler(text);
    char *rest = copy;

    if (!copy)
        return error_no_memory(error);

    const char *choice = strsep(&rest, ",");
    request->keeps_all_gpus = rest != NULL;

    bool parsed =
        parse_device_count(text_is_word(choice, "nearest") ? "1" : choice, &request->gpu_count) &&
        (!rest || text_is_word(rest, "keep-all"));
    free(copy);
    return parsed || error_malformed(
                         error, "there is no such choice. Write nearest, a number of GPUs, or all. "
                                "To hide none of the others, write nearest,keep-all or the like");
}

/* A comma within brackets is part of the pattern. */
bool grammar_parse_nic(const char *text, struct request *request, struct error *error)
{
    const char *comma = strrchr(text, ',');
    const char *end = comma && !strchr(comma, ']') ? comma : text + strlen(text);

    request->nic_count = 1;
    if (*end && !parse_device_count(end + 1, &request->nic_count))
        return error_malformed(error, "a number of devices from 1, or all, must follow the comma. "
                                      "For several names, write one pattern, such as 'hsn[01]'");
    snprintf(request->nic, sizeof request->nic, "%.*s", (int)(end - text), text);
    return (end > text && end - text <= MOST_PATTERN_LENGTH) ||
           error_malformed(error,
                           "write nearest, or a pattern of at most %d characters, such as 'hsn*'",
                           MOST_PATTERN_LENGTH);
}

bool grammar_parse_torch(const char *text, struct request *request, struct error *error)
{
    return grammar_parse_switch(text, &request->torch, error);
}

bool grammar_parse_mpi(const char *text, struct request *request, struct error *error)
{
    return grammar_parse_switch(text, &request->mpi, error);
}

bool grammar_parse_record(const char *text, struct request *request, struct error *error)
{
    request->record = text;
    return *text || error_malformed(error, "give the path of a file");
}

bool grammar_parse_timeline(const char *text, struct request *request, struct error *error)
{
    return grammar_parse_switch(text, &request->timeline, error);
}

bool grammar_parse_omp(const char *text, struct request *request, struct error *error)
{
    return grammar_parse_switch(text, &request->openmp, error);
}

bool grammar_parse_rankfile(const char *text, struct request *request, struct error *error)
{
    request->rankfile = text;
    return *text || error_malformed(error, "give the path of a file");
}

bool grammar_parse_grid(const char *text, struct request *request, struct error *error)
{
    return grid_parse(text, &request->grid, error);
}

bool grammar_parse_traffic(const char *text, struct request *request, struct error *error)
{
    request->traffic = text;
    return *text || error_malformed(error, "give the path of a file");
}
