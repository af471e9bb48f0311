/* What the collectives are built from. Each pattern works for any size of group, takes a
 * logarithmic number of rounds, and ends with a wait. */
#ifndef COMM_COLL_PATTERNS_H
#define COMM_COLL_PATTERNS_H

#include "comm/coll/schedule.h"

/* Data that is divided among a group's members, in their order. */
struct partition {
    struct data whole;
    size_t unit;          /* the shares are as equal as whole units of so many bytes allow, */
    const size_t *starts; /* unless this has the start of each, and the end */
};

/* The shares of the members from `first` to before `end`. */
struct data partition_range(const struct partition *partition, const struct group *group, int first,
                            int end);

/* A binomial tree in which each subtree is a range of members, whichever the root is. So a
 * reduction over it keeps the members' order. */
struct branch {
    int member; /* at the other end */
    int first;  /* the range below the branch */
    int end;
};

struct tree {
    bool is_root;
    struct branch parent;
    int child_count;
    struct branch children[31]; /* the smallest first */
};

void tree_find(struct tree *tree, const struct group *group, int root);

void tree_broadcast(struct schedule *schedule, const struct group *group, int root,
                    struct data data);

/* The root learns that all have come. */
void tree_arrive(struct schedule *schedule, const struct group *group, int root);

/* Between the root's whole and each member's share of its own whole. */
void tree_scatter(struct schedule *schedule, const struct group *group, int root,
                  const struct partition *partition);
void tree_gather(struct schedule *schedule, const struct group *group, int root,
                 const struct partition *partition);

/* Everyone gets all shares, and receives each once. `full` is a member that has them all already
 * and is sent none, or GROUP_ABSENT. */
void circle_gather(struct schedule *schedule, const struct group *group,
                   const struct partition *partition, int full);

/* Its mirror image, for an operation that commutes: each member ends with the reduction of
 * everyone's `input` in its share. The input may be the partition's whole. */
void circle_reduce(struct schedule *schedule, const struct group *group,
                   const struct partition *partition, struct data input);

static inline int circle_step(const struct group *group, long long distance)
{
    long long member = group->own + distance;

    return (int)(member < 0             ? member + group->size
                 : member < group->size ? member
                                        : member - group->size);
}

#endif
