/* The examples of docs/placement.md, and the corners that no synthetic string can describe. */
#include "tests/unit/support.h"

#include "affinity/machine/encoding.h"
#include "affinity/report/report.h"
#include "affinity/request/cpulist.h"

/* One socket: two cores with two threads and an L3, which are the fast kind, then two with one
 * thread, no L3, and one L2 between them. */
#define HYBRID "6/0+6/1*6/1*6/1*6/1*6/1*4,0*2/1+3*2/1+2*2,3+2/1+2*2,3+2/1+6/0-3/0"

static char *place(const struct topology *topology, unsigned node_count, unsigned rank_count,
                   const struct options *options)
{
    hwloc_bitmap_t all = hwloc_bitmap_alloc_full();
    struct machine machines[] = {{"a", topology, all, NULL, 0}, {"b", topology, all, NULL, 0}};
    struct request request = make_request(options);
    struct error error;
    struct layout *layout = layout_create(&request, machines, node_count, rank_count, &error);
    char *text = layout ? describe_layout(layout) : strdup(error.text);

    layout_destroy(layout);
    request_clear(&request);
    hwloc_bitmap_free(all);
    return text;
}

static char *place_on(const char *synthetic, unsigned node_count, unsigned rank_count,
                      const struct options *options)
{
    struct discovery node = discover(synthetic);
    char *text = place(node.topology, node_count, rank_count, options);

    discovery_clear(&node);
    return text;
}

static char *place_on_hybrid(unsigned rank_count, const struct options *options)
{
    struct topology *topology = topology_decode(HYBRID);

    assert_non_null(topology);

    char *text = place(topology, 1, rank_count, options);
    topology_destroy(topology);
    return text;
}

TEST(the_leftmost_token_changes_fastest)
{
    assert_and_free(
        place_on("pack:4 core:2 pu:2", 2, 18,
                 OPTIONS([OPTION_MAP] = "scbnh", [OPTION_BIND] = "1h")),
        "0:0 0:4 0:8 0:12 0:2 0:6 0:10 0:14 1:0 1:4 1:8 1:12 1:2 1:6 1:10 1:14 0:1 0:5");
}

TEST(wide_bindings_stay_inside_a_named_level)
{
    assert_and_free(place_on("pack:2 core:8 pu:1", 1, 0, OPTIONS([OPTION_BIND] = "3c")),
                    "0:0-2 0:3-5 0:8-10 0:11-13");
    assert_and_free(
        place_on("pack:2 core:8 pu:1", 1, 0, OPTIONS([OPTION_MAP] = "cnh", [OPTION_BIND] = "3c")),
        "0:0-2 0:3-5 0:6-8 0:9-11 0:12-14");
}

TEST(only_a_limit_on_cores_or_threads_repeats_the_sweep)
{
    assert_and_free(place_on("core:2 pu:1", 1, 4, OPTIONS([OPTION_MPPR] = "2:c")),
                    "0:0 0:1 0:0 0:1");
    assert_and_free(place_on("core:2 pu:1", 1, 4, OPTIONS([OPTION_MPPR] = "5:s")),
                    "4 ranks do not fit: the usable hardware threads take 2 (2 on a). "
                    "Ask for more cores, or add --oversubscribe");
}

TEST(a_refusal_names_the_limit_that_matters)
{
    assert_and_free(place_on("pack:2 core:4 pu:2", 2, 9, OPTIONS([OPTION_MPPR] = "1:c,2:s")),
                    "9 ranks do not fit: --mppr=2:s allows 8 (4 on each of 2 nodes). "
                    "Ask for more nodes, raise the limit, or add --oversubscribe");
}

TEST(without_a_count_there_is_a_rank_per_core_as_far_as_they_fit)
{
    assert_and_free(place_on("core:2 pu:2", 1, 0, OPTIONS([OPTION_MAP] = "hcn")), "0:0 0:1");
    assert_and_free(place_on("pack:2 core:2 pu:2", 1, 0, OPTIONS([OPTION_MPPR] = "1:s")),
                    "0:0-1 0:4-5");
}

TEST(smt_counts_the_threads_that_remain)
{
    assert_and_free(
        place_on("core:2 pu:4", 1, 2, OPTIONS([OPTION_SMT] = "2", [OPTION_CPUS] = "1-3,7")),
        "0:1-2 0:7");
}

TEST(kinds_of_cpu_select_their_cores)
{
    assert_and_free(place_on_hybrid(0, OPTIONS([OPTION_CPUS] = "performance")), "0:0-1 0:2-3");
    assert_and_free(place_on_hybrid(0, OPTIONS([OPTION_CPUS] = "efficiency")), "0:4 0:5");
    assert_and_free(place_on("core:2 pu:1", 1, 0, OPTIONS([OPTION_CPUS] = "efficiency")),
                    "0:0 0:1");
}

TEST(cores_without_a_cache_are_swept_but_neither_bound_to_it_nor_limited_by_it)
{
    assert_and_free(place_on_hybrid(4, OPTIONS([OPTION_MAP] = "L3cnh")), "0:0-1 0:4 0:2-3 0:5");
    assert_and_free(place_on_hybrid(3, OPTIONS([OPTION_MPPR] = "1:L3")), "0:0-1 0:4 0:5");
    assert_and_free(place_on_hybrid(3, OPTIONS([OPTION_BIND] = "L3")), "0:0-3 0:0-3 0:0-3");
    assert_and_free(place_on_hybrid(5, OPTIONS([OPTION_BIND] = "L3")),
                    "5 ranks do not fit: --bind=1L3 leaves room for 4 (4 on a). "
                    "Ask for more cores, or add --oversubscribe");
}

TEST(a_line_shows_every_bound_thread)
{
    struct discovery node = discover("pack:2 core:2 pu:4");
    struct machine machine = {"n7", node.topology, node.allowed_cpus, NULL, 0};
    struct binding binding = {.cpus = hwloc_bitmap_alloc()};

    hwloc_bitmap_list_sscanf(binding.cpus, "4,6-8");
    assert_and_free(report_line(&machine, 3, &binding, NULL),
                    "[n7] MCW rank 3 bound to socket 0[core 1[hwt 0,2-3]], "
                    "socket 1[core 2[hwt 0]]: [..../B.BB][B.../....]\n");
    hwloc_bitmap_free(binding.cpus);
    discovery_clear(&node);
}

/* On two nodes of 2 sockets x 2 cores x 2 threads, each with two GPUs that are near all cores. */
static char *place_roles(const struct options *options, char *gpus)
{
    struct discovery node = discover("pack:2 core:2 pu:2");
    const struct device *both[] = {&node.topology->unplaced_gpu, &node.topology->unplaced_gpu,
                                   NULL};
    struct machine machines[] = {{"a", node.topology, node.allowed_cpus, both, 0},
                                 {"b", node.topology, node.allowed_cpus, both, 0}};
    struct request request = make_request(options);
    struct error error;
    struct layout *layout = layout_create(&request, machines, 2, 6, &error);
    char *text = layout ? describe_layout(layout) : strdup(error.text);

    for (unsigned rank = 0; gpus && layout && rank < layout->rank_count; rank++)
        gpus[rank] =
            "-01"[layout->ranks[rank].gpus ? hwloc_bitmap_first(layout->ranks[rank].gpus) + 1 : 0];
    layout_destroy(layout);
    request_clear(&request);
    discovery_clear(&node);
    return text;
}

TEST(a_later_role_gets_the_cores_that_no_earlier_one_touches)
{
    assert_and_free(place_roles(OPTIONS([OPTION_ROLES] = "2,5 map=node bind=hwthread"), NULL),
                    "0:2-3 0:4-5 0:0 0:6-7 1:2-3 1:0");
}

TEST(devices_stay_counted_from_role_to_role)
{
    char gpus[7] = "";

    free(place_roles(
        OPTIONS([OPTION_MAP] = "node", [OPTION_GPU] = "nearest", [OPTION_ROLES] = "4-5 bind=1c"),
        gpus));
    assert_string_equal(gpus, "110000");
    free(place_roles(
        OPTIONS([OPTION_MAP] = "node", [OPTION_GPU] = "nearest", [OPTION_ROLES] = "4-5 gpu=none"),
        gpus));
    assert_string_equal(gpus, "0011--");
}

TEST(a_role_has_only_ranks_of_the_job)
{
    assert_and_free(place_roles(OPTIONS([OPTION_ROLES] = "1-6 map=core"), NULL),
                    "--roles names rank 6, and there are only 6, numbered from 0. Ask for more "
                    "ranks, or change the role");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_leftmost_token_changes_fastest),
        cmocka_unit_test(wide_bindings_stay_inside_a_named_level),
        cmocka_unit_test(only_a_limit_on_cores_or_threads_repeats_the_sweep),
        cmocka_unit_test(a_refusal_names_the_limit_that_matters),
        cmocka_unit_test(without_a_count_there_is_a_rank_per_core_as_far_as_they_fit),
        cmocka_unit_test(smt_counts_the_threads_that_remain),
        cmocka_unit_test(kinds_of_cpu_select_their_cores),
        cmocka_unit_test(cores_without_a_cache_are_swept_but_neither_bound_to_it_nor_limited_by_it),
        cmocka_unit_test(a_line_shows_every_bound_thread),
        cmocka_unit_test(a_later_role_gets_the_cores_that_no_earlier_one_touches),
        cmocka_unit_test(devices_stay_counted_from_role_to_role),
        cmocka_unit_test(a_role_has_only_ranks_of_the_job),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
