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

static const char *preset_value(const struct site *site, enum option_id id)
{
    struct error error;

    return site_find_preset(site, "a", &error)->values[id];
}

TEST(a_semicolon_starts_a_comment_unless_it_is_part_of_a_value)
{
    struct site site = parse("; a = b\ncpusets = no ; why\n[preset a] ; mine\n  ; note\n"
                             "report ; x = y\nbind = '4c' ; wide\ntraffic = a;b\n"
                             "[preset b]\ntraffic = \"a ;b\" ; odd");
    struct error error;

    assert_false(site.cpusets);
    assert_string_equal(preset_value(&site, OPTION_REPORT), "yes");
    assert_string_equal(preset_value(&site, OPTION_BIND), "4c");
    assert_string_equal(preset_value(&site, OPTION_TRAFFIC), "a;b");
    assert_string_equal(site_find_preset(&site, "b", &error)->values[OPTION_TRAFFIC], "a ;b");
    site_clear(&site);
}

TEST(a_switch_has_the_usual_spellings)
{
    static const char *const texts[] = {"default-cpusets = True\nrelaunch = FALSE",
                                        "default-cpusets = on\nrelaunch = Off",
                                        "default-cpusets: 1\nrelaunch: 0"};

    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
        struct site site = parse(texts[i]);

        assert_true(site.default_cpusets && !site.relaunch);
        site_clear(&site);
    }
}

TEST(a_no_break_space_is_a_blank_except_within_a_file_name)
{
    struct site site = parse("\u00a0\nrelaunch\u00a0=\u00a0no\u202f\n[preset\u00a0a]\u00a0\n"
                             "\u00a0\u00a0report\ntraffic =\u00a0my\u00a0run\u00a0; why");

    assert_false(site.relaunch);
    assert_string_equal(preset_value(&site, OPTION_REPORT), "yes");
    assert_string_equal(preset_value(&site, OPTION_TRAFFIC), "my\u00a0run");
    site_clear(&site);
}

TEST(long_values_and_names_stay_whole_and_lines_keep_their_numbers)
{
    char *path = text_format("%04096d", 7);
    char *name = text_format("%064d", 7);
    char *text = text_format("[preset a]\ntraffic = %s\n  report\n[default %s]", path, name);
    char *faulty = text_format("%s\nmap = x", text);
    struct site site = parse(text);

    assert_string_equal(preset_value(&site, OPTION_TRAFFIC), path);
    assert_non_null(site_find_default(&site, name));
    assert_refused(faulty, "line 5: map=x");
    site_clear(&site);
    free(faulty);
    free(text);
    free(name);
    free(path);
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
        cmocka_unit_test(a_semicolon_starts_a_comment_unless_it_is_part_of_a_value),
        cmocka_unit_test(a_switch_has_the_usual_spellings),
        cmocka_unit_test(a_no_break_space_is_a_blank_except_within_a_file_name),
        cmocka_unit_test(long_values_and_names_stay_whole_and_lines_keep_their_numbers),
        cmocka_unit_test(each_fault_is_named_with_its_line),
        cmocka_unit_test(settings_above_a_fault_still_hold),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
