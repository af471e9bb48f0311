#include "affinity/explore/candidates.h"

#include "affinity/layout/engine.h"
#include "affinity/layout/selection.h"
#include "affinity/request/grammar.h"
#include "affinity/traffic/allocate.h"

#include <math.h>
#include <search.h>
#include <string.h>

struct hunt {
    struct request request;
    const struct described_step *step;
    const struct traffic *traffic;
    enum level levels[LEVEL_COUNT]; /* those that matter here */
    unsigned level_count;
    void *digests; /* a tree for tsearch() */
    struct candidates found;
};

static uint64_t mix(uint64_t digest, uint64_t value)
{
    digest = (digest ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return digest ^ digest >> 29;
}

static uint64_t digest_layout(const struct layout *layout)
{
    uint64_t *of_binding = allocate(layout->binding_count, sizeof *of_binding);
    uint64_t digest = 1;

    for (unsigned i = 0; i < layout->binding_count; i++)
        for (int cpu = -1; (cpu = hwloc_bitmap_next(layout->bindings[i].cpus, cpu)) >= 0;)
            of_binding[i] = mix(of_binding[i], (uint64_t)cpu + 1);
    for (unsigned rank = 0; rank < layout->rank_count; rank++)
        digest =
            mix(mix(digest, layout->ranks[rank].node), of_binding[layout->ranks[rank].binding]);
    free(of_binding);
    return digest;
}

static int compare_digests(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(uint64_t));
}

double candidates_predict_cost(struct crossing crossing)
{
    static const double weights[BOUNDARY_COUNT] = {0.70, 0.12, 0.08, 0.06, 0.02, 0.02};
    double cost = 0;

    for (unsigned boundary = 0; boundary < BOUNDARY_COUNT; boundary++)
        cost += weights[boundary] * crossing.shares[boundary];
    return cost;
}

static void add_candidate(struct hunt *hunt, const char *map, uint64_t digest,
                          const struct layout *layout)
{
    struct candidates *found = &hunt->found;
    struct candidate candidate = {.number = found->count, .digest = digest};

    snprintf(candidate.map, sizeof candidate.map, "%s", map);
    if (hunt->traffic) {
        struct location *locations = allocated(locations_make(layout));

        candidate.crossing = traffic_cross(hunt->traffic, locations, NULL);
        candidate.cost = round(candidates_predict_cost(candidate.crossing) * 1e9) / 1e9;
        free(locations);
    }
    found->list = allocated(reallocarray(found->list, found->count + 1, sizeof candidate));
    found->list[found->count++] = candidate;
    allocated(tsearch(memcpy(allocate(1, sizeof digest), &digest, sizeof digest), &hunt->digests,
                      compare_digests));
}

/* A map under which the ranks do not fit is passed over. */
static void try_map(struct hunt *hunt, const char *map)
{
    const struct described_step *step = hunt->step;
    struct error ignored;

    grammar_parse_map(map, &hunt->request, &ignored);
    request_default_level(&hunt->request);

    struct layout *layout =
        layout_create(&hunt->request, step->machines, step->node_count, step->rank_count, &ignored);
    uint64_t digest = layout ? digest_layout(layout) : 0;
    if (layout && !tfind(&digest, &hunt->digests, compare_digests))
        add_candidate(hunt, map, digest, layout);
    layout_destroy(layout);
}

/* Tries each way to go on with `left` more tokens. `used` has a bit for each level so far. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each token */
static void try_maps(struct hunt *hunt, char *map, unsigned used, unsigned left)
{
    unsigned missing = (unsigned)(!(used >> LEVEL_NODE & 1) + !(used >> LEVEL_THREAD & 1));
    char *end = strchr(map, '\0');

    if (left == 0 && missing == 0) {
        try_map(hunt, map);
        /* A map that starts with h binds to threads by default, which a b before it prevents. */
        if (*map == 'h' && !hunt->request.has_bind)
            try_map(hunt, map - 1);
    }
    for (unsigned i = 0; left > 0 && left >= missing && i < hunt->level_count; i++) {
        if (!(used >> hunt->levels[i] & 1)) {
            stpcpy(end, level_token(hunt->levels[i]));
            try_maps(hunt, map, used | 1U << hunt->levels[i], left - 1);
        }
    }
    *end = '\0';
}

static bool coincide(const struct hunt *hunt, enum level level, enum level other)
{
    const struct machine *machines = hunt->step->machines;
    bool do_coincide = true;

    for (unsigned node = 0; node < hunt->step->node_count && do_coincide; node++) {
        struct selection selection;

        if (node > 0 && machine_is_like(&machines[node], &machines[node - 1]))
            continue;
        if (!selection_make(&selection, &machines[node], &hunt->request))
            allocated(NULL);
        for (unsigned i = 0; i < selection.thread_count; i++)
            do_coincide &=
                selection.threads[i].objects[level] == selection.threads[i].objects[other];
        selection_clear(&selection);
    }
    return do_coincide;
}

/* Of levels with the same objects, a map needs only one. */
static void choose_levels(struct hunt *hunt)
{
    static const enum level preferred[] = {LEVEL_NODE, LEVEL_THREAD, LEVEL_CORE, LEVEL_SOCKET,
                                           LEVEL_NUMA, LEVEL_L3,     LEVEL_L2,   LEVEL_L1};

    for (size_t i = 0; i < ARRAY_LENGTH(preferred); i++) {
        bool is_new = true;

        for (unsigned kept = 0; preferred[i] != LEVEL_THREAD && kept < hunt->level_count; kept++)
            is_new = is_new && !coincide(hunt, preferred[i], hunt->levels[kept]);
        if (is_new)
            hunt->levels[hunt->level_count++] = preferred[i];
    }
}

static int compare_candidates(const void *left_pointer, const void *right_pointer)
{
    const struct candidate *left = left_pointer;
    const struct candidate *right = right_pointer;

    if (left->repeats_cost != right->repeats_cost)
        return left->repeats_cost - right->repeats_cost;
    if (left->cost != right->cost)
        return left->cost < right->cost ? -1 : 1;
    return (int)left->number - (int)right->number;
}

static void sort_by_cost(struct candidates *found)
{
    qsort(found->list, found->count, sizeof *found->list, compare_candidates);
    for (unsigned i = 1; i < found->count; i++)
        found->list[i].repeats_cost = found->list[i].cost == found->list[i - 1].cost;
    qsort(found->list, found->count, sizeof *found->list, compare_candidates);
}

struct candidates candidates_find(const struct request *request, const struct described_step *step,
                                  const struct traffic *traffic)
{
    static const char *const usual[] = {"core",    "socket", "node",     "numa",
                                        "l3cache", "scbnh",  "hwthread", "l2cache"};
    struct hunt hunt = {.request = *request, .step = step, .traffic = traffic};
    char map[sizeof hunt.found.list->map] = "b";

    /* Memory and devices only follow the CPUs. */
    hunt.request.memory_policy = MEMORY_NONE;
    hunt.request.gpu_count = hunt.request.nic_count = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(usual); i++)
        try_map(&hunt, usual[i]);
    choose_levels(&hunt);
    for (unsigned length = 2; length <= hunt.level_count; length++)
        try_maps(&hunt, map + 1, 0, length);
    if (traffic && hunt.found.count > 0)
        sort_by_cost(&hunt.found);
    tdestroy(hunt.digests, free);
    return hunt.found;
}
