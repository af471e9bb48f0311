/* An ordered set of the world's ranks. Evenly spaced ones, such as the world itself, take no memory
 * for their members. A group never changes, so its users share it. */
#ifndef COMM_CORE_GROUP_H
#define COMM_CORE_GROUP_H

#include "comm/core/rank.h"

enum {
    GROUP_ABSENT = -32766
};

struct group {
    size_t references;
    int size;
    int own; /* which member this rank is, or GROUP_ABSENT */
    int first;
    int stride;
    int *members;     /* NULL if the two above tell them */
    uint64_t session; /* see session.h; or 0 */

    /* How it lies on the nodes; the collectives find that out. */
    unsigned survey; /* 1 + the process's placement at that time; or 0 */
    bool is_near;    /* it is all on this node */
    bool has_nodes_in_order;
    int most_on_a_node;
    struct group *node;
    struct group *leaders;
};

/* Both return one reference, and end the job without memory. */
struct group *group_create(struct rank *rank, const int *world_ranks, int size);
struct group *group_create_range(struct rank *rank, int first, int stride, int size);

/* The members of `first`, and then those of `second`, which has none of them. */
struct group *group_join(struct rank *rank, const struct group *first, const struct group *second);

static inline int group_world_rank(const struct group *group, int member)
{
    return group->members ? group->members[member] : group->first + member * group->stride;
}

static inline struct peer *group_peer(struct rank *rank, const struct group *group, int member)
{
    return rank_peer(rank, group_world_rank(group, member));
}

/* Which member a rank of the world is, or GROUP_ABSENT. It searches an uneven group. */
int group_find(const struct group *group, int world_rank);

/* For each world rank, even a foreigner's, which member it is, or GROUP_ABSENT. The caller frees
 * it. */
int *group_index(struct rank *rank, const struct group *group);

static inline struct group *group_hold(struct group *group)
{
    group->references++;
    return group;
}

/* The group may be NULL. */
void group_release(struct group *group);

#endif
