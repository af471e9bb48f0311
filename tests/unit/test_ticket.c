/* What passes between srun and the nodes. */
#include "tests/unit/support.h"

#include "affinity/request/cpulist.h"
#include "spank/choice.h"
#include "spank/gres.h"
#include "spank/survey.h"
#include "spank/task_masks.h"
#include "spank/ticket.h"

#define TINY "2/0+2/1*2/1*2/1*2/1*2/0*2/0*2/0*2/1+2/1+2//0"

TEST(a_ticket_of_version_1_is_read_and_written)
{
    char text[] =
        "1=1,4,8,1,2,1;map=c s n h;mppr=1:c,9:n;report=yes;gpu-bind=map_gpu:1,0*2;keeps-cpus";
    char *original = strdup(text);
    struct ticket ticket;
    struct request request;
    struct error error;

    assert_true(ticket_decode(text, &ticket, &error));
    assert_int_equal(ticket.kind, TICKET_DEFAULT);
    assert_true(ticket_make_request(&ticket, &request, &error));
    assert_int_equal(request.bind_level, LEVEL_THREAD);
    assert_int_equal(request.bind_width, 4);
    assert_int_equal(request.limits[LEVEL_NODE], 8);
    assert_int_equal(request.smt, 1);
    assert_and_free(ticket_encode(&ticket), original);
    free(original);
}

TEST(our_options_beat_slurms_numbers)
{
    char text[] = "1=0,4,8,1,0,0;bind=2c;smt=2;mppr=3:n";
    struct ticket ticket;
    struct request request;
    struct error error;

    assert_true(ticket_decode(text, &ticket, &error));
    assert_true(ticket_make_request(&ticket, &request, &error));
    assert_int_equal(request.bind_width, 2);
    assert_int_equal(request.smt, 2);
    assert_int_equal(request.limits[LEVEL_NODE], 3);
}

TEST(a_damaged_ticket_is_refused)
{
    static const char *const damaged[] = {
        "",
        "2=0,0,0,0,0",
        "1=4,0,0,0,0,0",
        "1=0,0,0,0,0",
        "1=0,0,0,0,0,0,0",
        "1=0,99999999999,0,0,0,0",
        "1=0,0,0,0,0,0;",
        "1=0,0,0,0,0,0;map",
        "1=0,0,0,0,0,0;rank=x",
    };

    for (size_t i = 0; i < ARRAY_LENGTH(damaged); i++) {
        char *text = strdup(damaged[i]);
        struct ticket ticket;
        struct error error;

        assert_false(ticket_decode(text, &ticket, &error));
        free(text);
    }
}

TEST(answers_to_the_probe_may_interleave)
{
    char output[] = "lama-probe 1 n2 0-1 2/0+2/1*2/1*2/1*2/\nlama-probe 0 n1 1 " TINY "\n"
                    "lama-probe 2 n3 0 " TINY "\nsrun: error: n3: gone\nlama-probe 0 .\n"
                    "lama-probe 1 1*2/0*2/0*2/0*2/1+2/1+2//0\nlama-probe 1 .\nlama-probe 7 .\n";
    struct survey survey = {0};

    assert_string_equal(survey_read_answers(&survey, output, 3), "srun: error: n3: gone");
    assert_null(survey_find(&survey, "n3"));
    assert_ptr_equal(survey_find(&survey, "n1")->topology, survey_find(&survey, "n2")->topology);
    assert_and_free(survey_encode(&survey), "n1 1 " TINY "\nn2 0-1 =\n");
    survey_clear(&survey);
}

TEST(a_large_nodes_answer_comes_in_short_lines)
{
    struct discovery node = discover("pack:2 [numa] l3:12 core:8 pu:2(indexes=2*192:1*2)");
    struct machine machine = {"big", node.topology, node.allowed_cpus, NULL, 0};
    char *answer = survey_format_answer(&machine, 0);
    struct survey survey = {0};

    assert_in_range(strlen(answer), 1024, 2048);
    for (const char *line = answer; *line; line = strchr(line, '\n') + 1)
        assert_true(strcspn(line, "\n") < 1000);
    assert_null(survey_read_answers(&survey, answer, 1));
    assert_memory_equal(survey_find(&survey, "big")->topology->threads, node.topology->threads,
                        384 * sizeof *node.topology->threads);
    survey_clear(&survey);
    free(answer);
    discovery_clear(&node);
}

TEST(a_value_may_hold_the_tickets_own_separator)
{
    char *text = ticket_encode(&(struct ticket){.options.values[OPTION_NIC] = "a;map=%3b\n"});
    struct ticket ticket;
    struct error error;

    assert_true(ticket_decode(text, &ticket, &error));
    assert_string_equal(ticket.options.values[OPTION_NIC], "a;map=%3b\n");
    assert_null(ticket.options.values[OPTION_MAP]);
    free(text);
}

TEST(the_most_task_masks_arrive_in_variables_that_exec_allows)
{
    struct discovery node = discover("pack:2 core:128 pu:2");
    struct machine machine = {"n", node.topology, node.allowed_cpus, NULL, 0};
    struct request request =
        make_request(OPTIONS([OPTION_BIND] = "c", [OPTION_OVERSUBSCRIBE] = "yes"));
    struct words variables = {0};
    struct task_masks masks;
    struct error error;
    struct layout *sent = layout_create(&request, &machine, 1, MOST_MASKED_RANKS + 1, &error);

    assert_false(task_masks_send_lists(&variables, sent, &error));
    assert_contains(error.text, "limited to 200000 ranks");
    sent->rank_count--;
    assert_true(task_masks_send_lists(&variables, sent, &error));
    for (size_t i = 0; i < variables.count; i++)
        assert_in_range(strlen(variables.items[i]), 1, 128 * 1024 - 1);
    assert_true(task_masks_receive(&masks, variables.items, &error));

    struct layout *received =
        task_masks_place(&masks, &request, &machine, (unsigned[]){1, 199999}, 2, &error);
    assert_and_free(describe_layout(received), "0:2-3 0:126-127");
    layout_destroy(received);
    layout_destroy(sent);
    task_masks_clear(&masks);
    words_clear(&variables);
    discovery_clear(&node);
}

TEST(gpus_are_found_among_other_gres)
{
    hwloc_bitmap_t gpus =
        gres_read_gpus("nic:1(IDX:5),gpu:a100:2(IDX:0,2),gpumem:4(IDX:7),gpu:v100:1(IDX:3)");

    assert_and_free(cpulist_format(gpus), "0,2-3");
    assert_int_equal(gres_count_gpus("gpu:2g.10gb:4(S:0,1),shard:64,gpu:2"), 6);
    assert_int_equal(gres_count_gpus("gres/gpu:3g.20gb,gpu"), 2);
    assert_int_equal(gres_count_gpus("gpumem:8,none"), 0);
    hwloc_bitmap_free(gpus);
}

TEST(the_step_beats_its_preset_which_beats_the_job)
{
    struct given step = {.options.values[OPTION_MAP] = "node", .preset = "p"};
    struct given job = {.options.values = {[OPTION_BIND] = "1h", [OPTION_SMT] = "1"}};
    struct site site;
    struct choice choice;
    struct error error;

    assert_true(site_parse(&site, strdup("[preset p]\nmap=core\nbind=2c"), &error));
    assert_true(choice_make(&choice, &step, &job, &site, &error));
    assert_string_equal(choice.options.values[OPTION_MAP], "node");
    assert_string_equal(choice.options.values[OPTION_BIND], "2c");
    assert_string_equal(choice.options.values[OPTION_SMT], "1");

    assert_true(choice_make(&choice, &(struct given){.preset = "off"}, &job, &site, &error));
    assert_true(choice.default_is_off && !options_place(&choice.options));
    site_clear(&site);
}

/* Both nodes have the same CPUs, so only the host and the ranks can tell them apart. */
TEST(a_digest_holds_only_for_its_own_host_and_ranks)
{
    struct discovery node = discover("core:2 pu:1");
    struct machine machines[] = {{"n1", node.topology, node.allowed_cpus, NULL, 0},
                                 {"n2", node.topology, node.allowed_cpus, NULL, 0}};
    struct request request = make_request(OPTIONS([OPTION_MAP] = "core"));
    struct error error;
    struct layout *plan = layout_create(&request, machines, 2, 4, &error);
    struct layout *second = layout_create(&request, &machines[1], 1, 2, &error);

    for (int lacks_cpus = 0; lacks_cpus <= 1; lacks_cpus++) {
        struct digest_scope scope = {.has_host = true, .lacks_cpus = lacks_cpus};
        char *digests = digests_format(plan, scope);

        assert_true(digests_hold(digests, scope, second, (unsigned[]){2, 3}));
        assert_false(digests_hold(digests, scope, second, (unsigned[]){0, 1}));
        assert_false(digests_hold(digests, scope, second, (unsigned[]){1, 3}));
        free(digests);
    }
    layout_destroy(second);
    layout_destroy(plan);
    discovery_clear(&node);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ticket_of_version_1_is_read_and_written),
        cmocka_unit_test(our_options_beat_slurms_numbers),
        cmocka_unit_test(a_damaged_ticket_is_refused),
        cmocka_unit_test(answers_to_the_probe_may_interleave),
        cmocka_unit_test(a_large_nodes_answer_comes_in_short_lines),
        cmocka_unit_test(a_value_may_hold_the_tickets_own_separator),
        cmocka_unit_test(the_most_task_masks_arrive_in_variables_that_exec_allows),
        cmocka_unit_test(gpus_are_found_among_other_gres),
        cmocka_unit_test(the_step_beats_its_preset_which_beats_the_job),
        cmocka_unit_test(a_digest_holds_only_for_its_own_host_and_ranks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
