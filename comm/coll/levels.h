/* A group in two levels: the members on this node, and one leader from each node. A collective that
 * works level by level sends between nodes only what their leaders must. */
#ifndef COMM_COLL_LEVELS_H
#define COMM_COLL_LEVELS_H

#include "comm/coll/schedule.h"

struct levels {
    struct group *node;
    int leader;            /* in that group */
    struct group *leaders; /* NULL unless this rank is one */
    int root;              /* in that group */
};

/* Whether all members are on this node. */
bool levels_is_near(struct rank *rank, struct group *group);

/* For the next. */
bool levels_find_across(struct rank *rank, struct group *group, int root, bool keeps_order,
                        struct levels *levels);

/* `root` leads its node, and the first member each other. False where levels gain nothing, or would
 * change an order that must be kept. Otherwise the caller releases them; it needs no messages.
 *
 * Virtual ranks may move between two members' starts of a collective that does not block. */
static inline bool levels_find(const struct schedule *schedule, struct group *group, int root,
                               bool keeps_order, struct levels *levels)
{
    const struct process *process = schedule->rank->process;

    return !process->has_one_node && group->size > 2 &&
           (!process->hosting || (schedule->is_blocking && !process->hosting->ranks_move_alone)) &&
           levels_find_across(schedule->rank, group, root, keeps_order, levels);
}

static inline void levels_release(struct levels *levels)
{
    group_release(levels->leaders);
}

/* The members of a group that has levels, node by node, in the order of their leaders. */
struct roll {
    int *members;
    int *starts; /* of each node among those, and their end */
    int own_node;
};

/* Its memory is the schedule's. */
struct roll levels_call_roll(struct schedule *schedule, const struct group *group);

#endif
