#include "tests/unit/support.h"

#include "affinity/request/site.h"

static struct site parse(const char *text)
{
    struct site site;
    struct error error;

    if (!site_parse(&site, strdup(text), &error))
        fail_msg("%s", error.text);
    return site;
}

static void assert_refused(const char *text, const char *cause)
{
    struct site site;
    struct error error;

    assert_false(site_parse(&site, strdup(text), &error));
    assert_contains(error.text, cause);
    assert_int_equal(site.section_count, 0);
    site_clear(&site);
}

TEST(an_empty_file_gives_the_built_in_settings)
{
    struct site site = parse("# nothing\n\n");

    assert_true(site.cpusets && site.relaunch && !site.default_cpusets);
    assert_null(site_find_default(&site, "main"));
    site_clear(&site);
}

TEST(settings_presets_and_defaults_are_read)
{
    struct site site = parse("version = 1\ncpusets=no\n  Relaunch = NO # why\nprobe-timeout = 5\n"
                             "[preset wide]\n\tbind = '4c'\nreport\n"
                             "[ default ]\nmap = core\n[default gpu]\nmap = numa\n[default debug]");
    struct error error;

    assert_false(site.cpusets || site.relaunch);
    assert_int_equal(site.probe_seconds, 5);
    assert_string_equal(site_find_preset(&site, "wide", &error)->values[OPTION_BIND], "4c");
    assert_string_equal(site_find_preset(&site, "wide", &error)->values[OPTION_REPORT], "yes");
    assert_string_equal(site_find_default(&site, "gpu")->values[OPTION_MAP], "numa");
    assert_string_equal(site_find_default(&site, "other")->values[OPTION_MAP], "core");
    assert_false(options_place(site_find_default(&site, "debug")));
    assert_null(site_find_preset(&site, "gpu", &error));
    assert_contains(error.text, "Choose from: wide, off");
    site_clear(&site);
}

TEST(each_fault_is_named_with_its_line)
{
    assert_refused("version = 2", "line 1: version: this release reads version 1");
    assert_refused("\nmap = core", "line 2: map: above the first section");
    assert_refused("cpusets = maybe", "yes or no");
    assert_refused("[preset a]\nmap = csn", "line 2: map=csn: the token h");
    assert_refused("[preset a]\nmap", "needs a value");
    assert_refused("[preset a]\ncpusets = no",
                   "Settings such as cpusets go above the first section");
    assert_refused("[preset a]\nsmt = 1\nsmt = 2", "line 3: smt is set twice");
    assert_refused("[preset a]\n[preset a]", "line 2: this section is repeated");
    assert_refused("[preset off]", "reserved");
    assert_refused("[preset]", "is no name");
    assert_refused("[preset a b]", "is no name");
    assert_refused("[partition a]", "[default PARTITION]");
    assert_refused("[", "must end in ]");
}

TEST(settings_above_a_fault_still_hold)
{
    struct site site;
    struct error error;

    assert_false(site_parse(&site, strdup("relaunch = no\n[default]\nmap = x"), &error));
    assert_false(site.relaunch);
    site_clear(&site);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_file_gives_the_built_in_settings),
        cmocka_unit_test(settings_presets_and_defaults_are_read),
        cmocka_unit_test(each_fault_is_named_with_its_line),
        cmocka_unit_test(settings_above_a_fault_still_hold),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
