/* What must hold for every layout, on seeded random machines and requests. LAMA_SEED and
 * LAMA_TRIALS choose others; a failure prints its trial's seed. */
#include "tests/unit/support.h"

#include "affinity/machine/encoding.h"
#include "affinity/request/cpulist.h"

enum {
    MOST_TRIAL_NODES = 3,
    MOST_TRIAL_THREADS = 512
};

struct trial {
    unsigned seed;
    unsigned node_count;
    struct discovery nodes[MOST_TRIAL_NODES];
    struct machine machines[MOST_TRIAL_NODES];
    struct request request;
    struct layout *layout; /* NULL if no rank fits */
};

static unsigned generator;

static unsigned below(unsigned bound)
{
    return (unsigned)rand_r(&generator) % bound;
}

#define check(trial, condition)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("LAMA_SEED=%u: %s", (trial)->seed, #condition);                               \
    } while (0)

static void shuffle(unsigned *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        unsigned other = below(i + 1);

        values[i] = values[other];
        values[other] = i;
    }
}

/* Any levels may be missing, and memory may hang anywhere. Part of it is allowed. */
static struct discovery generate_node(void)
{
    static const char *const levels[] = {"pack", "group", "l3", "l2", "l1d", "core"};
    unsigned memory_level = below(ARRAY_LENGTH(levels));
    struct words parts = {0};

    for (unsigned i = 0; i < ARRAY_LENGTH(levels); i++)
        if (below(4))
            words_add_format(&parts, "%s:%u%s", levels[i], 1 + below(i == 5 ? 4 : 2),
                             i == memory_level ? " [numa]" : "");
    words_add_format(&parts, "pu:%u", 1 + below(3));

    char *synthetic = join(&parts);
    struct discovery node = discover(synthetic);
    for (unsigned cpu = 0, sparse = below(2); sparse && cpu < node.topology->thread_count; cpu++)
        if (!below(3))
            hwloc_bitmap_clr(node.allowed_cpus, cpu);
    free(synthetic);
    words_clear(&parts);
    return node;
}

static struct request generate_request(void)
{
    struct request request = {.prefix = "--", .bind_level = below(LEVEL_COUNT), .bind_width = 1};
    unsigned order[LEVEL_COUNT] = {0};

    shuffle(order, LEVEL_COUNT);
    for (unsigned i = 0; i < LEVEL_COUNT; i++) {
        if (order[i] == LEVEL_NODE || order[i] == LEVEL_THREAD || below(2))
            request.map.levels[request.map.length++] = order[i];
        request.limits[i] = below(5) ? 0 : 1 + below(i < LEVEL_L2 ? 6 : 2);
    }
    if (request.bind_level > LEVEL_BOARD && !below(3))
        request.bind_width = 2 + below(2);
    request.sequential = below(2);
    request.oversubscribe = !below(4);
    request.smt = below(3);
    return request;
}

/* With as many ranks as fit, or some number below that; or any number, if oversubscribed. */
static void generate_layout(struct trial *trial)
{
    struct error error;
    unsigned rank_count = 1 + below(100);

    for (trial->layout = NULL; !trial->layout && rank_count > 0; rank_count = rank_count * 3 / 4)
        trial->layout =
            layout_create(&trial->request, trial->machines, trial->node_count, rank_count, &error);
}

static unsigned read_setting(const char *name, unsigned value)
{
    const char *text = getenv(name);

    assert_true(!text || text_to_number(text, UINT32_MAX, &value));
    return value;
}

static void for_all_trials(void (*property)(struct trial *trial))
{
    unsigned trial_count = read_setting("LAMA_TRIALS", 1500);
    unsigned checked = 0;

    for (unsigned i = 0; i < trial_count; i++) {
        struct trial trial = {.seed = read_setting("LAMA_SEED", 1) + i};

        generator = trial.seed * 2654435761U;
        trial.node_count = 1 + below(MOST_TRIAL_NODES);
        for (unsigned node = 0; node < trial.node_count; node++) {
            trial.nodes[node] = generate_node();

            const struct discovery *shape = &trial.nodes[below(3) ? node : 0];
            trial.machines[node] =
                (struct machine){"n", shape->topology, shape->allowed_cpus, NULL, 0};
        }
        trial.request = generate_request();
        generate_layout(&trial);
        if (trial.layout) {
            property(&trial);
            checked++;
        }
        layout_destroy(trial.layout);
        for (unsigned node = 0; node < trial.node_count; node++)
            discovery_clear(&trial.nodes[node]);
    }
    assert_true(2 * checked > trial_count);
}

static hwloc_const_bitmap_t cpus_of(const struct layout *layout, unsigned rank)
{
    return layout_binding(layout, rank)->cpus;
}

static void check_masks(struct trial *trial)
{
    const struct layout *layout = trial->layout;

    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        hwloc_const_bitmap_t cpus = cpus_of(layout, rank);
        unsigned node = layout->ranks[rank].node;

        check(trial, !hwloc_bitmap_iszero(cpus));
        check(trial, hwloc_bitmap_isincluded(cpus, trial->machines[node].allowed_cpus));
        check(trial,
              topology_count_objects(trial->machines[node].topology, trial->request.bind_level,
                                     cpus) == trial->request.bind_width);
        for (unsigned other = 0; other < rank; other++)
            check(trial, layout->ranks[other].node != node ||
                             hwloc_bitmap_isequal(cpus, cpus_of(layout, other)) ||
                             !hwloc_bitmap_intersects(cpus, cpus_of(layout, other)));
    }
}

/* From the masks alone. Outside the bind level, an object has the ranks that touch it. Inside, a
 * mask does not show the anchor, but it can hold only so many ranks as its objects allow. */
static void check_limit(struct trial *trial, unsigned node, enum level level)
{
    const struct topology *topology = trial->machines[node].topology;
    const struct layout *layout = trial->layout;
    bool is_inside = topology->depths[level] > topology->depths[trial->request.bind_level];
    unsigned limit = trial->request.limits[level];
    unsigned touching[MOST_TRIAL_THREADS] = {0};

    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        hwloc_const_bitmap_t cpus = cpus_of(layout, rank);
        unsigned most = is_inside ? limit * topology_count_objects(topology, level, cpus) : limit;
        int last = NO_OBJECT;

        for (unsigned i = 0; layout->ranks[rank].node == node && i < topology->thread_count; i++) {
            int object = topology->threads[i].objects[level];

            if (object != last && hwloc_bitmap_isset(cpus, topology->threads[i].os_index)) {
                check(trial, ++touching[object] <= most);
                last = object;
            }
        }
    }
}

static void check_limits(struct trial *trial)
{
    for (unsigned node = 0; node < trial->node_count && !trial->request.oversubscribe; node++)
        for (enum level level = 0; level < LEVEL_COUNT; level++)
            if (trial->request.limits[level])
                check_limit(trial, node, level);
}

static hwloc_bitmap_t relabel(hwloc_const_bitmap_t cpus, const unsigned *labels)
{
    hwloc_bitmap_t relabelled = hwloc_bitmap_alloc();

    for (int cpu = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0;)
        hwloc_bitmap_set(relabelled, labels[cpu]);
    return relabelled;
}

/* The copies go through the encoding, which this checks too. */
static void check_renumbering(struct trial *trial)
{
    struct machine machines[MOST_TRIAL_NODES];
    unsigned labels[MOST_TRIAL_THREADS] = {0};
    struct error error;

    shuffle(labels, MOST_TRIAL_THREADS);
    for (unsigned node = 0; node < trial->node_count; node++) {
        char *text = topology_encode(trial->machines[node].topology);
        struct topology *copy = topology_decode(text);

        for (unsigned i = 0; i < copy->thread_count; i++)
            copy->threads[i].os_index = labels[copy->threads[i].os_index];
        machines[node] = (struct machine){
            "n", copy, relabel(trial->machines[node].allowed_cpus, labels), NULL, 0};
        free(text);
    }

    struct layout *layout = layout_create(&trial->request, machines, trial->node_count,
                                          trial->layout->rank_count, &error);
    for (unsigned rank = 0; rank < trial->layout->rank_count; rank++) {
        hwloc_bitmap_t expected = relabel(cpus_of(trial->layout, rank), labels);

        check(trial, layout && layout->ranks[rank].node == trial->layout->ranks[rank].node &&
                         hwloc_bitmap_isequal(cpus_of(layout, rank), expected));
        hwloc_bitmap_free(expected);
    }
    layout_destroy(layout);
    for (unsigned node = 0; node < trial->node_count; node++) {
        topology_destroy((struct topology *)machines[node].topology);
        hwloc_bitmap_free((hwloc_bitmap_t)machines[node].allowed_cpus);
    }
}

static void check_locality(struct trial *trial)
{
    const struct layout *layout = trial->layout;
    unsigned *counts = layout_count_per_node(layout);
    struct error error;

    for (unsigned node = 0; node < trial->node_count; node++) {
        struct layout *alone =
            layout_create(&trial->request, &trial->machines[node], 1, counts[node], &error);

        for (unsigned rank = 0, local = 0; rank < layout->rank_count; rank++)
            if (layout->ranks[rank].node == node)
                check(trial, alone && hwloc_bitmap_isequal(cpus_of(layout, rank),
                                                           cpus_of(alone, local++)));
        layout_destroy(alone);
    }
    free(counts);
}

TEST(masks_are_allowed_of_the_right_width_and_equal_or_disjoint)
{
    for_all_trials(check_masks);
}

TEST(no_limit_is_exceeded)
{
    for_all_trials(check_limits);
}

TEST(renumbering_the_cpus_changes_only_labels)
{
    for_all_trials(check_renumbering);
}

TEST(a_node_alone_computes_its_part_of_the_layout)
{
    for_all_trials(check_locality);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masks_are_allowed_of_the_right_width_and_equal_or_disjoint),
        cmocka_unit_test(no_limit_is_exceeded),
        cmocka_unit_test(renumbering_the_cpus_changes_only_labels),
        cmocka_unit_test(a_node_alone_computes_its_part_of_the_layout),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
