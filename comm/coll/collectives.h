/* The collectives. Each adds its steps to a schedule, and chooses its algorithm by sizes that all
 * members know. Those "among" a group work within it, and end with a wait. The others work on the
 * schedule's communicator, of either kind.
 *
 * In the in-place forms, the caller passes the same data as input and as output. */
#ifndef COMM_COLL_COLLECTIVES_H
#define COMM_COLL_COLLECTIVES_H

#include "comm/coll/schedule.h"

/* What the root's group of an intercommunicator gives as the root. */
enum {
    ROOT_IS_ANOTHER = -1,
    ROOT_IS_HERE = -3
};

/* A block of data for each of some members. */
struct blocks {
    bool is_regular;  /* they are alike and in a row; known even where the blocks are not */
    bool is_repeated; /* they are all the first */
    struct data first;
    struct data *each; /* for the others */
};

static inline struct blocks blocks_regular(struct data first)
{
    return (struct blocks){.is_regular = true, .first = first};
}

/* `count` regular blocks as one, from that of `member` on. */
HOT struct data blocks_row(const struct blocks *blocks, int member, int count)
{
    return data_part(&blocks->first, (size_t)member * blocks->first.size,
                     (size_t)count * blocks->first.size);
}

HOT struct data blocks_at(const struct blocks *blocks, int member)
{
    return blocks->each          ? blocks->each[member]
           : blocks->is_repeated ? blocks->first
                                 : blocks_row(blocks, member, 1);
}

/* broadcast.c */
void barrier_among(struct schedule *schedule, struct group *group);
void broadcast_among(struct schedule *schedule, struct group *group, int root, struct data data);
void collective_broadcast(struct schedule *schedule, int root, struct data data);

/* gather.c */
void collective_gather(struct schedule *schedule, int root, struct data own,
                       const struct blocks *all);
void collective_scatter(struct schedule *schedule, int root, const struct blocks *all,
                        struct data own);
void allgather_among(struct schedule *schedule, struct group *group, struct data own,
                     const struct blocks *all);
void collective_allgather(struct schedule *schedule, struct data own, const struct blocks *all);

/* by_leaders.c. Both are false, and do nothing, where they would not pay. For the first, the rank's
 * own block is in its place. */
bool allgather_by_leaders(struct schedule *schedule, struct group *group, const struct blocks *all);
bool alltoall_by_leaders(struct schedule *schedule, const struct blocks *outgoing,
                         const struct blocks *incoming);

/* exchange.c */
void collective_alltoall(struct schedule *schedule, const struct blocks *outgoing,
                         const struct blocks *incoming);

/* A negative neighbour is none. In a grid they come in opposite pairs, and what goes one way
 * arrives from the other. */
struct neighbours {
    const int *sources;
    int source_count;
    const int *destinations;
    int destination_count;
    bool is_grid;
};

void collective_neighbours(struct schedule *schedule, const struct neighbours *neighbours,
                           const struct blocks *outgoing, const struct blocks *incoming);

/* reduce.c. All apply the schedule's operation, in an order that depends only on the group and on
 * who shares a node. */
void allreduce_among(struct schedule *schedule, struct group *group, struct data input,
                     struct data output);
void collective_reduce(struct schedule *schedule, int root, struct data input, struct data output);
void collective_allreduce(struct schedule *schedule, struct data input, struct data output);

/* `starts` is as in a partition. */
void collective_reduce_scatter(struct schedule *schedule, struct data input, const size_t *starts,
                               struct data output);
void collective_scan(struct schedule *schedule, bool is_inclusive, struct data input,
                     struct data output);

#endif
