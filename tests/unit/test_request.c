#include "tests/unit/support.h"

#include "affinity/bounds.h"
#include "affinity/request/cpulist.h"

static void assert_map(const char *text, const char *expected)
{
    struct request request = make_request(OPTIONS([OPTION_MAP] = text));
    struct words tokens = {0};

    for (unsigned i = 0; i < request.map.length; i++)
        words_add(&tokens, level_token(request.map.levels[i]));
    assert_and_free(join(&tokens), expected);
    words_clear(&tokens);
}

static void assert_refused(enum option_id id, const char *text, const char *cause)
{
    struct options options = {0};
    struct error error;

    options.values[id] = text;
    assert_false(options_check(&options, "--lama-", &error));
    assert_int_equal(error.kind, ERROR_MALFORMED);
    assert_contains(error.text, option_definitions[id].name);
    assert_contains(error.text, cause);
}

TEST(words_stand_for_their_maps_in_any_case)
{
    assert_map("hwthread", "h c s b n");
    assert_map("Core", "c s b n h");
    assert_map("SLOT", "c s b n h");
    assert_map("l1cache", "L1 b n c h");
    assert_map("L2cache", "L2 b n c h");
    assert_map("l3cache", "L3 b n c h");
    assert_map("numa", "N b n c h");
    assert_map("socket", "s b n c h");
    assert_map(" package ", "s b n c h");
    assert_map("node", "n b s c h");
    assert_map("board", "n b s c h");
}

TEST(a_map_may_name_all_nine_levels_with_any_separators)
{
    assert_map("h,c l1L2,, l3sNbn", "h c L1 L2 L3 s N b n");
}

TEST(a_bad_map_is_refused_with_a_valid_one)
{
    assert_refused(OPTION_MAP, "csn", "h (hardware thread) is missing. Try csnh");
    assert_refused(OPTION_MAP, "sch", "n (node) is missing. Try schn");
    assert_refused(OPTION_MAP, "ccsnh", "c is repeated. Try csnh");
    assert_refused(OPTION_MAP, "cSnh", "no token starts at 'Snh'");
    assert_refused(OPTION_MAP, "cSnh", "Try csnh");
    assert_refused(OPTION_MAP, "", "Try cnh");
}

TEST(the_default_binding_follows_the_map)
{
    assert_int_equal(make_request(OPTIONS([OPTION_MAP] = "hcsn")).bind_level, LEVEL_THREAD);
    assert_int_equal(make_request(OPTIONS([OPTION_MAP] = "hwthread")).bind_level, LEVEL_THREAD);
    assert_int_equal(make_request(OPTIONS([OPTION_MAP] = "shcn")).bind_level, LEVEL_CORE);
}

TEST(bindings_take_tokens_words_and_none)
{
    struct request wide = make_request(OPTIONS([OPTION_BIND] = "12L2"));

    assert_int_equal(wide.bind_width, 12);
    assert_int_equal(wide.bind_level, LEVEL_L2);
    assert_int_equal(make_request(OPTIONS([OPTION_BIND] = "2NUMA")).bind_level, LEVEL_NUMA);
    assert_int_equal(make_request(OPTIONS([OPTION_BIND] = "None")).bind_level, LEVEL_NODE);
    assert_refused(OPTION_BIND, "2b", "more than one board");
    assert_refused(OPTION_BIND, "0c", "from 1 to");
    assert_refused(OPTION_BIND, "4294967297c", "from 1 to 16777216");
    assert_refused(OPTION_BIND, "2none", "not a level");
}

TEST(limits_take_each_level_once)
{
    struct request request = make_request(OPTIONS([OPTION_MPPR] = " 1 : c, 2:Socket,3:N,"));

    assert_int_equal(request.limits[LEVEL_CORE], 1);
    assert_int_equal(request.limits[LEVEL_SOCKET], 2);
    assert_int_equal(request.limits[LEVEL_NUMA], 3);
    assert_int_equal(request.limits[LEVEL_NODE], 0);
    assert_refused(OPTION_MPPR, "1:s,2:package", "limited twice");
    assert_refused(OPTION_MPPR, "1:c,,2:s", "count");
    assert_refused(OPTION_MPPR, "", "count");
}

TEST(cpu_lists_have_ranges_and_strides)
{
    struct error error;
    hwloc_bitmap_t set = cpulist_parse("9, 0-7:3,20 - 22", &error);

    assert_and_free(cpulist_format(set), "0,3,6,9,20-22");
    hwloc_bitmap_free(set);
    assert_refused(OPTION_CPUS, "3-1", "runs backwards");
    assert_refused(OPTION_CPUS, "0-3:0", "stride");
    assert_refused(OPTION_CPUS, "1-", "missing");
    assert_refused(OPTION_CPUS, "1:2", "does not belong");
    assert_refused(OPTION_CPUS, "0-65536", "limit of 65535");
    assert_refused(OPTION_CPUS, "fast", "performance");
}

TEST(other_values_are_checked)
{
    assert_refused(OPTION_SMT, "0", "from 1");
    assert_refused(OPTION_ORDER, "socket", "natural or sequential");
    assert_refused(OPTION_MEMBIND, "near", "interleave");
    assert_refused(OPTION_REPORT, "maybe", "yes or no");
}

TEST(a_value_may_be_as_long_as_the_limit_and_no_longer)
{
    char text[MOST_VALUE_LENGTH + 2] = "nh";

    memset(text + 2, ' ', MOST_VALUE_LENGTH - 2);
    assert_map(text, "n h");
    text[MOST_VALUE_LENGTH] = ' ';
    assert_refused(OPTION_MAP, text, "limit of 4096 characters");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_stand_for_their_maps_in_any_case),
        cmocka_unit_test(a_map_may_name_all_nine_levels_with_any_separators),
        cmocka_unit_test(a_bad_map_is_refused_with_a_valid_one),
        cmocka_unit_test(the_default_binding_follows_the_map),
        cmocka_unit_test(bindings_take_tokens_words_and_none),
        cmocka_unit_test(limits_take_each_level_once),
        cmocka_unit_test(cpu_lists_have_ranges_and_strides),
        cmocka_unit_test(other_values_are_checked),
        cmocka_unit_test(a_value_may_be_as_long_as_the_limit_and_no_longer),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
