#include "affinity/translate/fragments.h"

#include "affinity/layout/engine.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SPARE_CORES = 4,
    MOST_PARTS = 16,
    MOST_MAP_LEVELS = 5 /* beside the node */
};

static const char *const level_words[LEVEL_COUNT] = {
    [LEVEL_NODE] = "node",  [LEVEL_NUMA] = "numa",       [LEVEL_SOCKET] = "socket",
    [LEVEL_L3] = "l3cache", [LEVEL_L2] = "l2cache",      [LEVEL_L1] = "l1cache",
    [LEVEL_CORE] = "core",  [LEVEL_THREAD] = "hwthread",
};

struct fragment fragment_with(struct fragment fragment, enum option_id id, const char *value)
{
    fragment.options.values[id] = value;
    fragment.length++;
    for (const char *comma = value; (comma = strchr(comma, ',')); comma++)
        fragment.length++;
    return fragment;
}

struct fragment fragment_join(struct fragment fragment, const struct fragment *other)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (other->options.values[id])
            fragment.options.values[id] = other->options.values[id];
    fragment.length += other->length;
    return fragment;
}

static bool add(struct fragments *fragments, struct fragment fragment, struct error *error)
{
    struct fragment *items = reallocarray(fragments->items, fragments->count + 1, sizeof *items);

    if (!items)
        return error_no_memory(error);
    fragments->items = items;
    items[fragments->count++] = fragment;
    return true;
}

/* Adds one option, whose value is the last of the texts. */
static bool add_option(struct fragments *fragments, enum option_id id, struct error *error)
{
    const struct words *texts = &fragments->texts;

    if (texts->incomplete)
        return error_no_memory(error);
    return add(fragments, fragment_with((struct fragment){0}, id, texts->items[texts->count - 1]),
               error);
}

/* Of the levels inside the node that coincide, only the most familiar. Cores and threads are first.
 */
static unsigned list_levels(const struct topology *topology, enum level levels[LEVEL_COUNT])
{
    static const enum level outer[] = {LEVEL_SOCKET, LEVEL_NUMA, LEVEL_L3, LEVEL_L2, LEVEL_L1};
    unsigned count = 0;

    levels[count++] = LEVEL_CORE;
    levels[count++] = LEVEL_THREAD;
    for (size_t i = 0; i < ARRAY_LENGTH(outer); i++) {
        bool is_new = topology->object_counts[outer[i]] > 1;

        for (unsigned earlier = 0; earlier < count; earlier++)
            is_new &= topology->object_counts[levels[earlier]] != topology->object_counts[outer[i]];
        if (is_new)
            levels[count++] = outer[i];
    }
    return count;
}

/* With strides where they save entries. The caller frees it; NULL without memory. */
static char *format_with_strides(hwloc_const_bitmap_t cpus)
{
    struct text_builder list;

    if (!text_begin(&list))
        return NULL;
    for (int first = hwloc_bitmap_first(cpus), last; first >= 0;
         first = hwloc_bitmap_next(cpus, last)) {
        int stride = hwloc_bitmap_next(cpus, first) - first;

        for (last = first; stride > 0 && hwloc_bitmap_next(cpus, last) == last + stride;)
            last += stride;
        if (stride > 1 && last == first + stride)
            last = first;
        fprintf(list.stream, "%s%d", first == hwloc_bitmap_first(cpus) ? "" : ",", first);
        if (last > first)
            fprintf(list.stream, "-%d", last);
        if (last > first && stride > 1)
            fprintf(list.stream, ":%d", stride);
    }
    return text_end(&list);
}

/* All that might drop the right cores, with those first that hold on other nodes too. */
static bool guess_filters(struct fragments *guesses, const struct topology *topology,
                          hwloc_const_bitmap_t used, struct error *error)
{
    enum level levels[LEVEL_COUNT];
    unsigned level_count = list_levels(topology, levels);
    char *list = format_with_strides(used);
    bool guessed = (list || error_no_memory(error)) && add(guesses, (struct fragment){0}, error);

    levels[level_count++] = LEVEL_NODE;
    for (unsigned count = 1; count <= MOST_SPARE_CORES; count++) {
        for (unsigned i = 2; guessed && i < level_count; i++) {
            words_add_format(&guesses->texts, "%u:%s", count, level_token(levels[i]));
            guessed = add_option(guesses, OPTION_SPARE, error);
        }
    }
    words_add(&guesses->texts, list ? list : "");
    free(list);
    guessed = guessed && add_option(guesses, OPTION_CPUS, error);
    words_add_format(&guesses->texts, "%d-%d", hwloc_bitmap_first(used), hwloc_bitmap_last(used));
    guessed = guessed && add_option(guesses, OPTION_CPUS, error);
    for (unsigned count = 2; count <= MOST_PARTS; count++) {
        for (unsigned part = 0; guessed && part < count; part++) {
            words_add_format(&guesses->texts, "%u/%u", part, count);
            guessed = add_option(guesses, OPTION_PART, error);
        }
    }
    return guessed;
}

static unsigned count_threads_per_core(const struct topology *topology, hwloc_const_bitmap_t cpus)
{
    unsigned most = 0;

    for (struct span core = {0};
         topology_next_object(topology, LEVEL_CORE, topology_rows(topology), &core);) {
        unsigned count = 0;

        for (unsigned row = core.first; row < core.first + core.count; row++)
            count += hwloc_bitmap_isset(cpus, topology->threads[row].os_index) != 0;
        most = count > most ? count : most;
    }
    return most;
}

struct sieve {
    struct fragments *filters;
    struct sets *remaining;
    const struct machine *machine;
    hwloc_bitmap_t used; /* on that machine */
};

/* A part must be used up, or it would be no more than a roundabout way to name some CPUs. */
static bool is_useful(const struct sieve *sieve, const struct fragment *filter,
                      hwloc_const_bitmap_t left)
{
    for (unsigned i = 0; i < sieve->filters->count; i++)
        if (sieve->filters->items[i].length <= filter->length &&
            hwloc_bitmap_isequal(sieve->remaining->items[i], left))
            return false;
    return filter->options.values[OPTION_PART] ? hwloc_bitmap_isequal(sieve->used, left)
                                               : hwloc_bitmap_isincluded(sieve->used, left);
}

/* What a filter leaves is what the engine gives to a rank that it does not bind. */
static bool sift(struct sieve *sieve, struct fragment filter, struct error *error)
{
    struct options options = fragment_with(filter, OPTION_BIND, "none").options;
    struct request request;
    struct error ignored;
    bool sifted = true;

    if (!options_parse(&options, "", &request, &ignored))
        return true;

    struct layout *layout = layout_create(&request, sieve->machine, 1, 1, &ignored);
    if (layout && is_useful(sieve, &filter, layout_binding(layout, 0)->cpus)) {
        hwloc_bitmap_t left = sets_add(sieve->remaining, error);

        sifted = left && add(sieve->filters, filter, error) &&
                 (hwloc_bitmap_copy(left, layout_binding(layout, 0)->cpus) == 0 ||
                  error_no_memory(error));
    }
    layout_destroy(layout);
    request_clear(&request);
    return sifted;
}

bool fragments_list_filters(struct fragments *filters, struct sets *remaining,
                            const struct layout *layout, struct error *error)
{
    struct sieve sieve = {filters, remaining, layout->machines, hwloc_bitmap_alloc()};
    const struct topology *topology = sieve.machine->topology;
    hwloc_bitmap_t used = hwloc_bitmap_alloc();
    struct fragments guesses = {0};
    bool listed = sieve.used && used;

    for (unsigned rank = 0; listed && rank < layout->rank_count; rank++) {
        hwloc_const_bitmap_t cpus = layout_binding(layout, rank)->cpus;

        listed =
            hwloc_bitmap_or(used, used, cpus) == 0 &&
            (layout->ranks[rank].node > 0 || hwloc_bitmap_or(sieve.used, sieve.used, cpus) == 0);
    }
    listed = listed ? guess_filters(&guesses, topology, used, error) : error_no_memory(error);
    filters->texts = guesses.texts;
    if (listed)
        words_add_format(&filters->texts, "%u", count_threads_per_core(topology, used));
    listed = listed && (!filters->texts.incomplete || error_no_memory(error));
    for (unsigned i = 0; listed && i < guesses.count; i++)
        listed = sift(&sieve, guesses.items[i], error) &&
                 sift(&sieve,
                      fragment_with(guesses.items[i], OPTION_SMT,
                                    filters->texts.items[filters->texts.count - 1]),
                      error);
    free(guesses.items);
    hwloc_bitmap_free(sieve.used);
    hwloc_bitmap_free(used);
    return listed;
}

/* How many of the objects each rank has, whole; 0 unless that is the same for all. */
static unsigned find_width(const struct layout *layout, const struct sets *objects)
{
    unsigned common = 0;

    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        hwloc_const_bitmap_t cpus = layout_binding(layout, rank)->cpus;
        unsigned width = 0;

        for (unsigned i = 0; i < objects->count; i++) {
            if (hwloc_bitmap_isincluded(objects->items[i], cpus))
                width++;
            else if (hwloc_bitmap_intersects(objects->items[i], cpus))
                return 0;
        }
        if (rank > 0 && width != common)
            return 0;
        common = width;
    }
    return common;
}

bool fragments_list_bindings(struct fragments *bindings, const struct layout *layout,
                             hwloc_const_bitmap_t remaining, struct error *error)
{
    const struct topology *topology = layout->machines->topology;
    enum level levels[LEVEL_COUNT];
    unsigned level_count = list_levels(topology, levels);
    unsigned widths[LEVEL_COUNT] = {0};
    bool listed = add(bindings, (struct fragment){0}, error);

    levels[level_count++] = LEVEL_NODE;
    for (unsigned i = 0; listed && i < level_count; i++) {
        struct sets objects = {0};

        listed = sets_add_objects(&objects, topology, levels[i], remaining, error);
        widths[levels[i]] = listed ? find_width(layout, &objects) : 0;
        sets_clear(&objects);
    }
    /* One whole object reads best. */
    for (enum level level = 0; listed && level < LEVEL_COUNT; level++) {
        if (widths[level] == 1) {
            words_add(&bindings->texts, level == LEVEL_NODE ? "none" : level_words[level]);
            listed = add_option(bindings, OPTION_BIND, error);
        }
    }
    for (unsigned i = 0; listed && i < level_count; i++) {
        if (widths[levels[i]] > 1) {
            words_add_format(&bindings->texts, "%u%s", widths[levels[i]], level_token(levels[i]));
            listed = add_option(bindings, OPTION_BIND, error);
        }
    }
    return listed;
}

/* The most ranks that touch one of the objects; but 1 where a rank has several of them. */
static unsigned find_limit(const struct layout *layout, const struct sets *objects)
{
    unsigned most = 0;
    unsigned first_rank_count = 0;

    for (unsigned i = 0; i < objects->count; i++) {
        unsigned count = 0;

        first_rank_count +=
            hwloc_bitmap_intersects(objects->items[i], layout_binding(layout, 0)->cpus) != 0;
        for (unsigned rank = 0; rank < layout->rank_count; rank++)
            count +=
                hwloc_bitmap_intersects(objects->items[i], layout_binding(layout, rank)->cpus) != 0;
        most = count > most ? count : most;
    }
    return first_rank_count > 1 ? 1 : most;
}

bool fragments_list_limits(struct fragments *limits, const struct layout *layout,
                           unsigned node_count, struct error *error)
{
    const struct machine *machine = layout->machines;
    enum level levels[LEVEL_COUNT];
    unsigned level_count = list_levels(machine->topology, levels);
    bool listed = add(limits, (struct fragment){0}, error);

    for (unsigned i = 0; listed && i < level_count; i++) {
        struct sets objects = {0};

        listed =
            sets_add_objects(&objects, machine->topology, levels[i], machine->allowed_cpus, error);

        unsigned limit = listed ? find_limit(layout, &objects) : 0;
        if (limit > 0 && limit < layout->rank_count && (levels[i] != LEVEL_THREAD || limit > 1)) {
            words_add_format(&limits->texts, "%u:%s", limit, level_token(levels[i]));
            listed = add_option(limits, OPTION_MPPR, error);
        }
        sets_clear(&objects);
    }
    for (size_t count = limits->texts.count, first = 0; first < count; first++) {
        for (size_t second = first + 1; listed && second < count; second++) {
            words_add_format(&limits->texts, "%s,%s", limits->texts.items[first],
                             limits->texts.items[second]);
            listed = add_option(limits, OPTION_MPPR, error);
        }
    }
    for (unsigned i = 0, count = limits->count; listed && node_count > 1 && i < count; i++) {
        const char *inner = limits->items[i].options.values[OPTION_MPPR];

        words_add_format(&limits->texts, "%s%s%u:n", inner ? inner : "", inner ? "," : "",
                         layout->rank_count);
        listed = add_option(limits, OPTION_MPPR, error);
    }
    return listed;
}

bool fragments_list_word_maps(struct fragments *maps, const struct topology *topology,
                              unsigned node_count, struct error *error)
{
    enum level levels[LEVEL_COUNT];
    unsigned level_count = list_levels(topology, levels);
    bool listed = add(maps, (struct fragment){0}, error);

    if (node_count > 1)
        levels[level_count++] = LEVEL_NODE;
    /* The cores' map is the default. */
    for (unsigned i = 1; listed && i < level_count; i++)
        listed = add(maps, fragment_with((struct fragment){0}, OPTION_MAP, level_words[levels[i]]),
                     error);
    return listed;
}

/* Takes `number` as `length` digits, each an index into the levels. It stands for a map if they all
 * differ, and the cores and threads are among them. */
static void add_map(struct words *maps, const struct topology *topology, unsigned number,
                    unsigned length)
{
    enum level levels[LEVEL_COUNT];
    unsigned level_count = list_levels(topology, levels);
    bool has_smt = topology->thread_count > topology->object_counts[LEVEL_CORE];
    bool is_named[LEVEL_COUNT] = {false};
    char map[MOST_MAP_LEVELS * sizeof " L3"];
    char *end = map;

    for (unsigned i = 0; i < length; i++, number /= level_count) {
        enum level level = levels[number % level_count];

        if (is_named[level] || (level == LEVEL_THREAD && !has_smt && i + 1 < length))
            return;
        is_named[level] = true;
        end = stpcpy(stpcpy(end, i > 0 ? " " : ""), level_token(level));
    }
    if (is_named[LEVEL_CORE] && is_named[LEVEL_THREAD])
        words_add(maps, map);
}

bool fragments_list_inner_maps(struct words *maps, const struct topology *topology,
                               struct error *error)
{
    enum level levels[LEVEL_COUNT];
    unsigned level_count = list_levels(topology, levels);

    for (unsigned length = 1, end = level_count; length <= MOST_MAP_LEVELS;
         length++, end *= level_count)
        for (unsigned number = 0; number < end; number++)
            add_map(maps, topology, number, length);
    /* Groups of threads are cut differently where no core is named. */
    words_add(maps, level_token(LEVEL_THREAD));
    return !maps->incomplete || error_no_memory(error);
}

void fragments_clear(struct fragments *fragments)
{
    free(fragments->items);
    words_clear(&fragments->texts);
    *fragments = (struct fragments){0};
}
