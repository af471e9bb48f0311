/* How the members of a board pass things on, and who combines what.
 *
 * They form a tree by the hardware that they share, whose few top members all read each other. A
 * reduction does not follow that tree in its order. It always combines as a binary tree over the
 * members' numbers, like the one in patterns.h: 0 with 1, 2 with 3, then those two, and so on. Each
 * member combines what it can of its subtree, and passes on the partial results that remain. So the
 * bits do not depend on where the members are bound. */
#ifndef COMM_COLL_BOARD_PLAN_H
#define COMM_COLL_BOARD_PLAN_H

#include <stdbool.h>
#include <stddef.h>

enum {
    BOARD_MOST_PEERS = 8, /* under one member at one level, and at the top */
    BOARD_NOBODY = -1
};

/* What a member shares with others, the nearest first: its process, its L3 and its NUMA node. */
struct board_place {
    int objects[3];
};

/* Pushes one of a member's partial results onto a stack, and so often combines the top two. */
struct fold {
    int member;
    int partial;
    int merges;
};

/* Some of the plan's. */
struct folds {
    int first;
    int count;
};

struct board_role {
    int parent; /* BOARD_NOBODY at the top */
    int first_child;
    int next_sibling;
    struct folds folds; /* of its own operand, and of its children's partial results */
    int partial_count;  /* that those leave */
};

/* It holds no pointers, so that it can lie in shared memory. The folds follow the roles. */
struct board_plan {
    size_t size; /* in bytes */
    int member_count;
    int first_top;
    bool is_flat;     /* all are at the top */
    int block;        /* so many members in a row share an L3; a power of two that divides them */
    int most_stacked; /* by anybody's folds */
    struct folds top_folds;
    struct board_role roles[];
};

/* The caller frees it. NULL without memory. */
struct board_plan *board_plan_create(const struct board_place *places, int count);

static inline const struct fold *board_plan_folds(const struct board_plan *plan, struct folds folds)
{
    return (const struct fold *)(const void *)&plan->roles[plan->member_count] + folds.first;
}

#endif
