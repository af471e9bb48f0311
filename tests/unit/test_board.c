/* The plan of a board, for nodes larger than any that the tests run on. */
#include "tests/unit/support.h"

#include "comm/coll/board_plan.h"
#include "comm/core/locality.h"

#include <stdlib.h>

enum {
    MOST = 192
};

struct stack {
    uint64_t operands[MOST];
    int depth;
};

/* It neither commutes nor associates, so any other order gives another number. */
static uint64_t combine(uint64_t left, uint64_t right)
{
    uint64_t mixed = (left + 1) * UINT64_C(0x9e3779b97f4a7c15) + right;

    return mixed ^ mixed >> 29;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree */
static uint64_t reduce_as_a_tree(int first, int width, int count)
{
    if (width == 1)
        return (uint64_t)first;

    uint64_t left = reduce_as_a_tree(first, width / 2, count);
    return first + width / 2 < count
               ? combine(left, reduce_as_a_tree(first + width / 2, width / 2, count))
               : left;
}

/* Each member's operand is its number. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree */
static struct stack run_folds(const struct board_plan *plan, struct folds folds, int own)
{
    const struct fold *fold = board_plan_folds(plan, folds);
    struct stack stack = {0};

    for (; folds.count-- > 0; fold++) {
        struct stack posted = {{(uint64_t)own}, 1};

        if (fold->member != own) {
            assert_int_equal(plan->roles[fold->member].parent, own);
            posted = run_folds(plan, plan->roles[fold->member].folds, fold->member);
            assert_int_equal(posted.depth, plan->roles[fold->member].partial_count);
        }
        stack.operands[stack.depth++] = posted.operands[fold->partial];
        assert_in_range(stack.depth, fold->merges + 1, plan->most_stacked);
        for (int i = 0; i < fold->merges && stack.depth > 1; i++) {
            uint64_t *left = &stack.operands[--stack.depth - 1];

            *left = combine(left[0], left[1]);
        }
    }
    return stack;
}

/* Member i is on core i * step, round the node. */
static struct board_plan *make_plan(int count, int step, int cores_of_l3, int cores_of_numa)
{
    struct board_place places[MOST];

    for (int member = 0; member < count; member++) {
        int core = (member * step + member * step / count) % count;

        places[member] = (struct board_place){{member, core / cores_of_l3, core / cores_of_numa}};
    }
    return board_plan_create(places, count);
}

static void the_order_is_the_same_wherever_the_members_are(void **state)
{
    (void)state;
    for (int count = 2; count <= MOST; count += 1 + count / 8) {
        for (int shape = 0; shape < 9; shape++) {
            struct board_plan *plan = make_plan(count, 1 + shape % 3 * 3, 4 + shape / 3 * 2, 24);
            struct stack stack = run_folds(plan, plan->top_folds, BOARD_NOBODY);

            assert_int_equal(stack.depth, 1);
            assert_int_equal(stack.operands[0], reduce_as_a_tree(0, 256, count));
            free(plan);
        }
    }
}

static void one_member_speaks_for_each_l3_and_each_numa_node(void **state)
{
    struct board_plan *plan = make_plan(96, 1, 6, 24);

    (void)state;
    for (int member = 0; member < 96; member++)
        assert_int_equal(plan->roles[member].parent, member % 6    ? member / 6 * 6
                                                     : member % 24 ? member / 24 * 24
                                                                   : BOARD_NOBODY);
    assert_int_equal(plan->block, 2);
    free(plan);

    plan = make_plan(128, 1, 8, 32);
    assert_int_equal(plan->block, 8);
    assert_int_equal(plan->top_folds.count, 4);
    free(plan);
}

static int find_first_cpu(hwloc_topology_t topology, hwloc_obj_type_t type,
                          hwloc_const_cpuset_t cpus)
{
    for (hwloc_obj_t each = NULL; (each = hwloc_get_next_obj_by_type(topology, type, each));)
        if (hwloc_bitmap_isincluded(cpus, each->cpuset))
            return hwloc_bitmap_first(each->complete_cpuset);
    return -1;
}

static void the_kernels_lists_agree_with_hwloc(void **state)
{
    hwloc_topology_t topology;

    (void)state;
    hwloc_topology_init(&topology);
    hwloc_topology_load(topology);
    for (hwloc_obj_t cpu = NULL; (cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu));) {
        assert_int_equal(hwloc_set_cpubind(topology, cpu->cpuset, 0), 0);
        assert_int_equal(locality_find().l3,
                         find_first_cpu(topology, HWLOC_OBJ_L3CACHE, cpu->cpuset));
        assert_int_equal(locality_find().numa_node,
                         find_first_cpu(topology, HWLOC_OBJ_NUMANODE, cpu->cpuset));
    }
    hwloc_topology_destroy(topology);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_is_the_same_wherever_the_members_are),
        cmocka_unit_test(one_member_speaks_for_each_l3_and_each_numa_node),
        cmocka_unit_test(the_kernels_lists_agree_with_hwloc),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
