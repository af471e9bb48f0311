#include "comm/coll/board_plan.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    L3 = 1,
    MOST_LEVELS = 32 /* of the tree, for any number of members */
};

/* A member that still has no parent, under the object that it is grouped by. */
struct head {
    int object;
    int member;
};

/* A partial result: that of the members from `first` to before `end`. */
struct partial {
    int first;
    int end;
    int member; /* that passes it on, and */
    int place;  /* where among its others */
};

static int compare_heads(const void *left, const void *right)
{
    const struct head *first = left;
    const struct head *second = right;

    return first->object != second->object ? first->object - second->object
                                           : first->member - second->member;
}

/* The first of each few heads with one object becomes the parent of the others. Returns how many
 * heads are left. */
static int group_heads(struct board_role *roles, struct head *heads, int count)
{
    int left = 0;

    qsort(heads, (size_t)count, sizeof *heads, compare_heads);
    for (int i = 0, peers = 0; i < count; i++, peers++) {
        if (i > 0 && heads[i].object == heads[left - 1].object && peers < BOARD_MOST_PEERS) {
            roles[heads[i].member].parent = heads[left - 1].member;
        } else {
            heads[left++] = heads[i];
            peers = 0;
        }
    }
    return left;
}

static void choose_parents(struct board_role *roles, const struct board_place *places,
                           struct head *heads, int count)
{
    for (int member = 0; member < count; member++) {
        roles[member] = (struct board_role){BOARD_NOBODY, BOARD_NOBODY, BOARD_NOBODY, {0}, 0};
        heads[member].member = member;
    }
    for (size_t level = 0; count > BOARD_MOST_PEERS;) {
        int before = count;

        for (int i = 0; i < count; i++)
            heads[i].object =
                level < ARRAY_LENGTH(places->objects) ? places[heads[i].member].objects[level] : 0;
        count = group_heads(roles, heads, count);
        level += count == before;
    }
}

static void link_children(struct board_plan *plan)
{
    plan->first_top = BOARD_NOBODY;
    plan->is_flat = true;
    for (int member = plan->member_count; member-- > 0;) {
        int parent = plan->roles[member].parent;
        int *first = parent == BOARD_NOBODY ? &plan->first_top : &plan->roles[parent].first_child;

        plan->roles[member].next_sibling = *first;
        *first = member;
        plan->is_flat &= parent == BOARD_NOBODY;
    }
}

static int find_block(const struct board_place *places, int count)
{
    int block = count & -count;

    for (int member = 1; member < count; member++)
        while (member % block != 0 && places[member].objects[L3] != places[member - 1].objects[L3])
            block /= 2;
    return block;
}

/* Whether they are the two halves of a subtree. Only the last can lack members. */
static bool are_siblings(struct partial left, struct partial right, int count)
{
    int width = left.end - left.first;

    return left.end == right.first && left.first % (2 * width) == 0 &&
           right.end == (width < count - right.first ? right.first + width : count);
}

static int compare_partials(const void *left, const void *right)
{
    return ((const struct partial *)left)->first - ((const struct partial *)right)->first;
}

struct planner {
    struct board_plan *plan;
    struct fold *folds;
    int fold_count;
    struct partial *partials; /* a stack: those of the subtrees that are planned so far */
    int partial_count;
};

/* Combines the partial results from `first` on, and leaves what remains as the member's. */
static struct folds plan_folds(struct planner *planner, int first, int member)
{
    struct partial *stack = &planner->partials[first];
    struct folds folds = {planner->fold_count, planner->partial_count - first};
    int depth = 0;

    qsort(stack, (size_t)folds.count, sizeof *stack, compare_partials);
    for (int i = 0; i < folds.count; i++) {
        struct fold *fold = &planner->folds[planner->fold_count++];

        *fold = (struct fold){stack[i].member, stack[i].place, 0};
        stack[depth++] = stack[i];
        if (depth > planner->plan->most_stacked)
            planner->plan->most_stacked = depth;
        for (; depth > 1 &&
               are_siblings(stack[depth - 2], stack[depth - 1], planner->plan->member_count);
             depth--, fold->merges++)
            stack[depth - 2].end = stack[depth - 1].end;
    }
    for (int place = 0; place < depth; place++) {
        stack[place].member = member;
        stack[place].place = place;
    }
    planner->partial_count = first + depth;
    return folds;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree */
static void plan_subtrees(struct planner *planner, int first_sibling)
{
    struct board_role *roles = planner->plan->roles;

    for (int member = first_sibling; member != BOARD_NOBODY; member = roles[member].next_sibling) {
        int first = planner->partial_count;

        planner->partials[planner->partial_count++] =
            (struct partial){member, member + 1, member, 0};
        plan_subtrees(planner, roles[member].first_child);
        roles[member].folds = plan_folds(planner, first, member);
        roles[member].partial_count = planner->partial_count - first;
    }
}

struct board_plan *board_plan_create(const struct board_place *places, int count)
{
    size_t head_size = sizeof(struct board_plan) + (size_t)count * sizeof(struct board_role);
    struct board_plan *plan =
        calloc(1, head_size + (size_t)count * (MOST_LEVELS + 1) * sizeof(struct fold));
    struct head *heads = calloc((size_t)count, sizeof *heads);
    struct planner planner = {plan, .partials = calloc((size_t)count, sizeof(struct partial))};

    if (plan && heads && planner.partials) {
        plan->member_count = count;
        plan->block = find_block(places, count);
        choose_parents(plan->roles, places, heads, count);
        link_children(plan);
        planner.folds = (struct fold *)(void *)&plan->roles[count];
        plan_subtrees(&planner, plan->first_top);
        plan->top_folds = plan_folds(&planner, 0, BOARD_NOBODY);
        plan->size = head_size + (size_t)planner.fold_count * sizeof(struct fold);
    } else {
        free(plan);
        plan = NULL;
    }
    free(heads);
    free(planner.partials);
    return plan;
}
