#include "tests/unit/support.h"

#include "affinity/machine/encoding.h"
#include "affinity/request/cpulist.h"

#define SMALL "4/0,2,1,3/1*4/1*4/1+2*2/1+2*2/0*4/0*4/0*4/1+2*2/1+4//0/1"

static void assert_nesting(const char *synthetic, const char *expected)
{
    struct discovery node = discover(synthetic);
    struct words tokens = {0};

    for (unsigned depth = 0; depth < LEVEL_COUNT; depth++)
        for (enum level level = 0; level < LEVEL_COUNT; level++)
            if (node.topology->depths[level] == depth)
                words_add(&tokens, level_token(level));
    assert_and_free(join(&tokens), expected);
    words_clear(&tokens);
    discovery_clear(&node);
}

/* The nodes that serve each domain, when only `allowed` may be used. */
static char *describe_memory(hwloc_topology_t hwloc, const char *allowed)
{
    struct error error;
    hwloc_bitmap_t nodes = cpulist_parse(allowed, &error);
    struct words lists = {0};

    assert_int_equal(hwloc_topology_allow(hwloc, NULL, nodes, HWLOC_ALLOW_FLAG_CUSTOM), 0);

    struct topology *topology = topology_from_hwloc(hwloc, &error);
    for (unsigned i = 0; i < topology->object_counts[LEVEL_NUMA]; i++) {
        char *list = cpulist_format(topology->domain_memory[i][MEMORY_ORDINARY]);

        words_add(&lists, list);
        free(list);
    }

    char *text = join(&lists);
    words_clear(&lists);
    topology_destroy(topology);
    hwloc_bitmap_free(nodes);
    return text;
}

static hwloc_topology_t load(const char *synthetic)
{
    hwloc_topology_t hwloc;

    hwloc_topology_init(&hwloc);
    hwloc_topology_set_flags(hwloc, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    assert_int_equal(hwloc_topology_set_synthetic(hwloc, synthetic), 0);
    assert_int_equal(hwloc_topology_load(hwloc), 0);
    return hwloc;
}

TEST(levels_nest_by_their_number_of_objects)
{
    assert_nesting("pack:2 [numa] l3:1 l2:2 l1d:1 core:1 pu:2", "n b N s L3 L2 L1 c h");
    assert_nesting("pack:2 l3:2 group:2 [numa] l2:2 l1d:1 core:1 pu:1", "n b s L3 N L2 L1 c h");
    assert_nesting("pack:2 core:2 pu:2", "n b N L3 L2 L1 s c h");
}

TEST(a_domain_without_usable_memory_takes_the_nearest_node)
{
    hwloc_topology_t hwloc = load("pack:2 group:2 [numa(memory=1024)] core:1 pu:1");

    assert_and_free(describe_memory(hwloc, "0-3"), "0 1 2 3");
    assert_and_free(describe_memory(hwloc, "1,2"), "1 1 2 2");
    hwloc_get_numanode_obj_by_os_index(hwloc, 2)->attr->numanode.local_memory = 0;
    assert_and_free(describe_memory(hwloc, "0-3"), "0 1 3 3");
    hwloc_topology_destroy(hwloc);
}

TEST(the_firmwares_latencies_decide_which_node_is_nearest)
{
    hwloc_topology_t hwloc = load("pack:3 [numa] core:1 pu:1");
    hwloc_uint64_t latencies[] = {10, 30, 20, 30, 10, 30, 20, 30, 10};
    hwloc_obj_t nodes[3];

    for (unsigned i = 0; i < 3; i++)
        nodes[i] = hwloc_get_numanode_obj_by_os_index(hwloc, i);

    hwloc_distances_add_handle_t matrix = hwloc_distances_add_create(
        hwloc, NULL, HWLOC_DISTANCES_KIND_FROM_USER | HWLOC_DISTANCES_KIND_MEANS_LATENCY, 0);
    assert_int_equal(hwloc_distances_add_values(hwloc, matrix, 3, nodes, latencies, 0), 0);
    assert_int_equal(hwloc_distances_add_commit(hwloc, matrix, 0), 0);
    assert_and_free(describe_memory(hwloc, "1-2"), "2 1 2");
    hwloc_topology_destroy(hwloc);
}

TEST(high_bandwidth_memory_is_not_the_ordinary_local_memory)
{
    hwloc_topology_t hwloc = load("pack:2 [numa] [numa] core:1 pu:1");

    assert_and_free(describe_memory(hwloc, "0-3"), "0 2");
    hwloc_get_numanode_obj_by_os_index(hwloc, 0)->subtype = strdup("HBM");
    assert_and_free(describe_memory(hwloc, "0-3"), "1 2");
    free(hwloc_get_numanode_obj_by_os_index(hwloc, 0)->subtype);
    hwloc_get_numanode_obj_by_os_index(hwloc, 0)->subtype = NULL;
    hwloc_get_numanode_obj_by_os_index(hwloc, 1)->subtype = strdup("HBM");
    hwloc_get_numanode_obj_by_os_index(hwloc, 3)->subtype = strdup("HBM");
    assert_and_free(describe_memory(hwloc, "0-3"), "0 2");
    hwloc_topology_destroy(hwloc);
}

TEST(oversized_synthetic_nodes_are_refused_before_hwloc_sees_them)
{
    static const char *const refused[] = {
        "pack:999 core:999 pu:999",     "200 200 2",
        "pack:0x100 core:0x100 pu:1",   "pu:-1",
        "pack(:1000 core:1000 pu:1000", "pack[:1000 pu:1000",
        "pu:2(indexes=0,4000000000)",   "pack:2(x=1)core:9000 pu:1",
    };
    struct error error;

    for (size_t i = 0; i < ARRAY_LENGTH(refused); i++)
        assert_false(discovery_check_synthetic(refused[i], &error));
    assert_true(discovery_check_synthetic(
        "pack:2 [numa(memory=999999999)] l3:64(size=33554432) l2:64 l1d:1 pu:2", &error));
}

TEST(the_encoding_is_as_documented)
{
    struct discovery node = discover("pack:2 [numa] core:1 pu:2(indexes=0,2,1,3)");
    struct topology *decoded = topology_decode(SMALL);

    assert_and_free(topology_encode(node.topology), SMALL);
    assert_memory_equal(decoded->threads, node.topology->threads, 4 * sizeof *decoded->threads);
    assert_memory_equal(decoded->depths, node.topology->depths, sizeof decoded->depths);
    topology_destroy(decoded);
    discovery_clear(&node);
}

TEST(a_damaged_encoding_is_refused)
{
    static const char *const damaged[] = {
        "",
        "4/0,2,1,3",
        (SMALL "/2"),
        "4/0,2,1,1/1*4/1*4/1+2*2/1+2*2/0*4/0*4/0*4/1+2*2/1+4//0/1",   /* a CPU twice */
        "4/0,2,1,3/1*4/1*4/1+2*2/1+2*2/0*4/0*4/0*4/8+2*2/1+4//0/1",   /* cores from 7 */
        "4/0,2,1,3/1*4/1*4/1+2*2/1+2*2/0*4/0*4/0*4/0*4/1+4//0/1",     /* no cores */
        "4/0,2,1,3/1*4/1*4/1+2*2/1+2*2/0*5/0*4/0*4/1+2*2/1+4//0/1",   /* a row too many */
        "4/0,2,1,3/1+2*2/1*4/1+2*2/1+2*2/0*4/0*4/0*4/1+2*2/1+4//0/1", /* two nodes */
    };

    for (size_t i = 0; i < ARRAY_LENGTH(damaged); i++)
        assert_null(topology_decode(damaged[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_nest_by_their_number_of_objects),
        cmocka_unit_test(a_domain_without_usable_memory_takes_the_nearest_node),
        cmocka_unit_test(the_firmwares_latencies_decide_which_node_is_nearest),
        cmocka_unit_test(high_bandwidth_memory_is_not_the_ordinary_local_memory),
        cmocka_unit_test(oversized_synthetic_nodes_are_refused_before_hwloc_sees_them),
        cmocka_unit_test(the_encoding_is_as_documented),
        cmocka_unit_test(a_damaged_encoding_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
