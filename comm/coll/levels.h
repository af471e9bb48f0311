/* A group in two levels: the members on this node, and one leader from each node. A collective that
 * works level by level sends between nodes only what their leaders must. */
#ifndef COMM_COLL_LEVELS_H
#define COMM_COLL_LEVELS_H

#include "comm/core/group.h"

struct levels {
    struct group *node;
    int leader;            /* in that group */
    struct group *leaders; /* NULL unless this rank is one */
    int root;              /* in that group */
};

/* `root` leads its node, and the first member each other. False where levels gain nothing, or would
 * change an order that must be kept. Otherwise the caller releases them; it needs no messages. */
bool levels_find(struct rank *rank, struct group *group, int root, bool keeps_order,
                 struct levels *levels);

static inline void levels_release(struct levels *levels)
{
    group_release(levels->leaders);
}

#endif
