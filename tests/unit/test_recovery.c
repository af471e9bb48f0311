/* Who keeps whose records, and who may go on after a roll call. */
#include "tests/unit/support.h"

#include "comm/vrun/recovery/buddies.h"
#include "comm/vrun/recovery/quorum.h"

enum {
    MOST_PROCESSES = 7,
    NODE_COUNT = 3
};

static void check_buddies(const unsigned *nodes, unsigned count)
{
    unsigned buddies[MOST_PROCESSES];
    unsigned on_node[NODE_COUNT] = {0};
    unsigned kept[MOST_PROCESSES] = {0};
    unsigned largest = 0;

    assert_true(buddies_choose(nodes, count, buddies));
    for (unsigned process = 0; process < count; process++) {
        largest = ++on_node[nodes[process]] > largest ? on_node[nodes[process]] : largest;
        kept[buddies[process]]++;
    }
    for (unsigned process = 0; process < count; process++) {
        assert_true(buddies[process] != process || count == 1);
        assert_true(nodes[buddies[process]] != nodes[process] || largest == count);
        assert_true(kept[process] == 1 || (2 * largest > count && largest < count));
    }
}

static void a_buddy_is_on_another_node_wherever_the_processes_are(void **state)
{
    unsigned nodes[MOST_PROCESSES];

    (void)state;
    for (unsigned count = 1, ways = NODE_COUNT; count <= MOST_PROCESSES;
         count++, ways *= NODE_COUNT) {
        for (unsigned way = 0; way < ways; way++) {
            for (unsigned process = 0, rest = way; process < count; process++, rest /= NODE_COUNT)
                nodes[process] = rest % NODE_COUNT;
            check_buddies(nodes, count);
        }
    }
}

/* A letter for each member: Here, Silent or Dead. */
static bool may_go_on(const char *roll, bool are_all_in_doubt)
{
    enum presence presences[MOST_PROCESSES];

    for (size_t i = 0; roll[i]; i++)
        presences[i] = roll[i] == 'H'   ? PRESENCE_HERE
                       : roll[i] == 'S' ? PRESENCE_SILENT
                                        : PRESENCE_DEAD;
    return quorum_is_reached(presences, (unsigned)strlen(roll), are_all_in_doubt);
}

static void only_one_side_of_a_cut_goes_on(void **state)
{
    static const char *const sides[][2] = {
        {"SHH", "HSS"}, {"HS", "SH"}, {"DHS", "DSH"}, {"HSSH", "SHHS"}, {"DDSHH", "DDHSS"}};

    (void)state;
    for (size_t i = 0; i < sizeof sides / sizeof *sides; i++) {
        assert_true(may_go_on(sides[i][0], false));
        assert_false(may_go_on(sides[i][1], false));
    }
}

static void the_dead_count_only_against_those_that_stood_still(void **state)
{
    (void)state;
    assert_true(may_go_on("DDH", false));
    assert_false(may_go_on("DDH", true));
    assert_false(may_go_on("HD", true));
    assert_true(may_go_on("HDH", true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buddy_is_on_another_node_wherever_the_processes_are),
        cmocka_unit_test(only_one_side_of_a_cut_goes_on),
        cmocka_unit_test(the_dead_count_only_against_those_that_stood_still),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
