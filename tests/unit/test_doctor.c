/* lama doctor's rules and advice, on nodes that no test machine has. */
#include "tests/unit/support.h"

#include "affinity/doctor/diagnosis.h"
#include "affinity/doctor/wire.h"

#define TWO_DOMAINS "pack:2 [numa] core:6 pu:1"
#define WITH_SMT "pack:1 core:4 pu:2"

/* The job has the whole node. Each rank is "CPUS" or "CPUS*THREADS", where no thread is a sleeper.
 */
static struct observation *add_node(struct observations *job, const char *shape, const char *ranks)
{
    unsigned number = observations_count_ranks(job);
    struct observation *node = observations_add(job);
    struct discovery discovery = discover(shape);
    struct words words = split(ranks);

    node->node = text_format("n%u", job->count);
    node->topology = discovery.topology;
    node->owned_cores = node->topology->object_counts[LEVEL_CORE];
    hwloc_bitmap_copy(node->cpus, discovery.allowed_cpus);
    hwloc_bitmap_free(discovery.allowed_cpus);
    for (size_t i = 0; i < words.count; i++) {
        struct observed_rank *rank = observation_add_rank(node);
        char *count = words.items[i];

        hwloc_bitmap_list_sscanf(rank->cpus, strsep(&count, "*"));
        rank->number = number++;
        rank->has_mpi = true;
        rank->step = strdup("0");
        rank->program = strdup("app");
        for (long left = count ? strtol(count, NULL, 10) : 1; left > 0; left--) {
            struct observed_thread *thread = observed_rank_add_thread(rank);

            hwloc_bitmap_copy(thread->cpus, rank->cpus);
            thread->name = strdup("app");
            thread->runnable = 1;
            thread->is_busy = true;
        }
    }
    words_clear(&words);
    return node;
}

/* The kinds of the reported findings, and then the options. Clears the job. */
static void assert_diagnosis(struct observations *job, const char *expected)
{
    struct diagnosis diagnosis = diagnosis_make("", job);
    struct words words = {0};

    for (unsigned node = 0; node < job->count; node++)
        for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
            if (diagnosis.models[node] == node && diagnosis.findings[node].of_kind[kind].evidence)
                words_add(&words, finding_names[kind]);
    words_add_all(&words, diagnosis.advice.options.items);
    assert_and_free(join(&words), expected);
    words_clear(&words);
    diagnosis_clear(&diagnosis);
    observations_clear(job);
}

static void assert_node(const char *shape, const char *ranks, const char *expected)
{
    struct observations job = {0};

    add_node(&job, shape, ranks);
    assert_diagnosis(&job, expected);
}

TEST(ranks_on_one_cores_threads_share_it_only_while_a_core_is_idle)
{
    assert_node(WITH_SMT, "0 1 2 3", "shared-cpu --lama-map=even");
    assert_node(WITH_SMT, "0 2 4 6", "");
    assert_node(WITH_SMT, "0 1 2 3 4 5 6*0 7*0", "");
    assert_node(WITH_SMT, "0-1*2 2-3*2 4-5*2 6-7*2", "");
}

TEST(a_rank_may_span_domains_if_it_needs_them_and_has_them_to_itself)
{
    assert_node(TWO_DOMAINS, "0-11*12", "");
    assert_node(TWO_DOMAINS, "0-11*6 0-11*6", "unbound --lama-map=even");
    assert_node(TWO_DOMAINS, "0-2,6-8*6 3-5,9-11*6", "crosses-numa --lama-map=even");
}

TEST(a_span_that_no_layout_avoids_is_no_finding)
{
    assert_node(TWO_DOMAINS, "0-3*4 4-7*4 8-11*4", "");
}

TEST(the_advice_overrides_a_width_that_is_too_small)
{
    struct observations job = {0};
    struct observation *node = add_node(&job, TWO_DOMAINS, "0*6 6*6");

    node->ranks[0].cpus_per_task = 1;
    assert_diagnosis(&job, "too-many-threads --lama-map=even --lama-bind=6c");
}

TEST(only_most_of_many_pages_is_remote_memory)
{
    static const struct {
        double near_bytes, far_bytes;
        const char *expected;
    } cases[] = {{1e6, 2e6, ""},
                 {2e9, 1e9, ""},
                 {1e9, 2e9, "remote-memory --lama-map=even --lama-membind=local"}};

    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct observations job = {0};
        struct observed_rank *rank = add_node(&job, TWO_DOMAINS, "0-5*6 6-11*6")->ranks;

        rank->near_bytes = cases[i].near_bytes;
        rank->far_bytes = cases[i].far_bytes;
        assert_diagnosis(&job, cases[i].expected);
    }
}

TEST(the_last_node_of_a_full_job_may_be_nearly_empty)
{
    struct observations job = {0};

    add_node(&job, WITH_SMT, "0 2 4 6");
    add_node(&job, WITH_SMT, "0");
    assert_diagnosis(&job, "");
    add_node(&job, WITH_SMT, "0 2");
    add_node(&job, WITH_SMT, "0 2");
    assert_diagnosis(&job, "idle-cpus --ntasks=8 --lama-map=core --lama-bind=core");
}

TEST(a_serial_program_is_not_told_to_run_many_times)
{
    struct observations job = {0};

    add_node(&job, WITH_SMT, "0")->ranks->has_mpi = false;
    assert_diagnosis(&job, "idle-cpus --lama-map=even --lama-omp");
}

TEST(openmp_is_steered_only_if_it_would_not_follow_the_binding)
{
    for (int has_count = 0; has_count < 2; has_count++) {
        struct observations job = {0};
        struct observed_rank *rank = add_node(&job, WITH_SMT, "0-1*2")->ranks;

        rank->has_openmp = true;
        rank->has_own_thread_count = has_count;
        assert_diagnosis(&job, has_count ? "idle-cpus --lama-map=even --lama-omp"
                                         : "idle-cpus --lama-map=even");
    }
}

TEST(an_observation_survives_the_wire_and_a_lost_line_is_noticed)
{
    struct observations sent = {0};
    struct observations received = {0};
    struct text_builder builder;

    add_node(&sent, TWO_DOMAINS, "0-11*6 0-11*6");
    assert_true(text_begin(&builder));
    fputs("a prolog's line\n", builder.stream);
    wire_write(builder.stream, 0, sent.nodes);
    observations_clear(&sent);

    char *text = text_end(&builder);
    char *shortened = strndup(text, (size_t)((char *)memrchr(text, '\n', strlen(text) - 1) - text));
    assert_false(wire_read(shortened, 1, &received));
    assert_true(wire_read(text, 1, &received));
    assert_diagnosis(&received, "unbound --lama-map=even");
    free(shortened);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_on_one_cores_threads_share_it_only_while_a_core_is_idle),
        cmocka_unit_test(a_rank_may_span_domains_if_it_needs_them_and_has_them_to_itself),
        cmocka_unit_test(a_span_that_no_layout_avoids_is_no_finding),
        cmocka_unit_test(the_advice_overrides_a_width_that_is_too_small),
        cmocka_unit_test(only_most_of_many_pages_is_remote_memory),
        cmocka_unit_test(the_last_node_of_a_full_job_may_be_nearly_empty),
        cmocka_unit_test(a_serial_program_is_not_told_to_run_many_times),
        cmocka_unit_test(openmp_is_steered_only_if_it_would_not_follow_the_binding),
        cmocka_unit_test(an_observation_survives_the_wire_and_a_lost_line_is_noticed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
