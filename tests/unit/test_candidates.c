/* lama explore's maps, against the 362,880 orders of all levels. LAMA_STRIDE=1 tries every one. */
#include "tests/unit/support.h"

#include "affinity/explore/candidates.h"

enum {
    ORDER_COUNT = 362880
};

static char *describe_map(const char *map, const struct described_step *step)
{
    struct request request = make_request(OPTIONS([OPTION_MAP] = (char *)map));
    struct error error;
    struct layout *layout =
        layout_create(&request, step->machines, step->node_count, step->rank_count, &error);
    char *text = layout ? describe_layout(layout) : NULL;

    layout_destroy(layout);
    request_clear(&request);
    return text;
}

/* The order's digits, in the factorial system, pick from the levels that are left. */
static void spell_order(unsigned order, char *map)
{
    enum level left[LEVEL_COUNT];

    for (enum level level = 0; level < LEVEL_COUNT; level++)
        left[level] = level;
    for (unsigned count = LEVEL_COUNT; count > 0; order /= count--) {
        map = stpcpy(map, level_token(left[order % count]));
        left[order % count] = left[count - 1];
    }
}

static bool has_word(const struct words *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(words->items[i], word) == 0)
            return true;
    return false;
}

static void check_step(const struct described_step *step)
{
    const char *stride = getenv("LAMA_STRIDE");
    struct request request = make_request(OPTIONS([OPTION_MAP] = "core"));
    struct candidates found = candidates_find(&request, step, NULL);
    struct words layouts = {0};
    unsigned fitting = 0;

    for (unsigned i = 0; i < found.count; i++) {
        char *layout = describe_map(found.list[i].map, step);

        assert_false(has_word(&layouts, layout));
        words_add_format(&layouts, "%s", layout);
        free(layout);
    }
    for (unsigned order = 0; order < ORDER_COUNT;
         order += stride ? (unsigned)strtoul(stride, NULL, 10) : 101) {
        char map[sizeof found.list->map];

        spell_order(order, map);

        char *layout = describe_map(map, step);
        if (layout && !has_word(&layouts, layout))
            fail_msg("no candidate is like %s, which gives %s", map, layout);
        fitting += layout != NULL;
        free(layout);
    }
    assert_true(fitting > 0);
    words_clear(&layouts);
    free(found.list);
    request_clear(&request);
}

static void check_machine(const char *synthetic, const char *second_allowed, unsigned rank_count)
{
    struct discovery node = discover(synthetic);
    hwloc_bitmap_t all = hwloc_bitmap_alloc_full();
    hwloc_bitmap_t some = hwloc_bitmap_alloc();
    struct machine machines[] = {{"a", node.topology, all, NULL, 0},
                                 {"b", node.topology, some, NULL, 0}};

    hwloc_bitmap_list_sscanf(some, second_allowed);
    check_step(&(struct described_step){rank_count, machines, 2});
    hwloc_bitmap_free(all);
    hwloc_bitmap_free(some);
    discovery_clear(&node);
}

TEST(each_layout_of_any_map_is_there_once)
{
    check_machine("pack:2 [numa] l3:1 l2:2 l1d:1 core:1 pu:2", "0-7", 6);
    check_machine("pack:2 l3:2 [numa] l2:2 core:2 pu:1", "0-15", 20);
    check_machine("pack:2 [numa] l3:2 core:2 pu:2", "2-11", 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_layout_of_any_map_is_there_once)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
