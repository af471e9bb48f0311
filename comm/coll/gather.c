/* Gather, scatter and allgather. Short regular blocks go over a tree. Others go straight between
 * the root and each member: the root's link is then the limit, or only the root knows their sizes.
 */
#include "comm/coll/on_board.h"
#include "comm/coll/patterns.h"

#include <stdlib.h>

enum {
    MOST_BLOCK_IN_TREE = 2048,
    LEAST_BLOCK_IN_RING = 256 * 1024 /* where sending only to a neighbour is worth more rounds */
};

static bool is_root(const struct communicator *communicator, int root)
{
    return root == (communicator_is_inter(communicator) ? ROOT_IS_HERE : communicator->group->own);
}

/* If the tree is to be used, gives the root's blocks, or room for them elsewhere. */
static bool find_tree_partition(struct schedule *schedule, int root, const struct data *own,
                                const struct blocks *all, struct partition *partition)
{
    const struct communicator *communicator = schedule->communicator;
    int size = communicator->group->size;
    size_t block = is_root(communicator, root) ? all->first.size : own->size;

    if (communicator_is_inter(communicator) || !all->is_regular || size <= 3 ||
        block > MOST_BLOCK_IN_TREE)
        return false;
    *partition = (struct partition){is_root(communicator, root)
                                        ? blocks_row(all, 0, size)
                                        : schedule_bytes(schedule, (size_t)size * block),
                                    block, NULL};
    return true;
}

void collective_gather(struct schedule *schedule, int root, struct data own,
                       const struct blocks *all)
{
    const struct communicator *communicator = schedule->communicator;
    const struct group *partners = communicator->partners;
    struct partition partition;

    if (find_tree_partition(schedule, root, &own, all, &partition)) {
        schedule_copy(schedule, own,
                      partition_range(&partition, partners, partners->own, partners->own + 1));
        tree_gather(schedule, partners, root, &partition);
    } else if (is_root(communicator, root)) {
        for (int member = 0; member < partners->size; member++)
            if (member != partners->own)
                schedule_receive(schedule, partners, member, blocks_at(all, member));
        if (partners->own != GROUP_ABSENT)
            schedule_copy(schedule, own, blocks_at(all, partners->own));
    } else if (root >= 0) {
        schedule_send(schedule, partners, root, own);
    }
}

void collective_scatter(struct schedule *schedule, int root, const struct blocks *all,
                        struct data own)
{
    const struct communicator *communicator = schedule->communicator;
    const struct group *partners = communicator->partners;
    struct partition partition;

    if (find_tree_partition(schedule, root, &own, all, &partition)) {
        tree_scatter(schedule, partners, root, &partition);
        schedule_copy(schedule,
                      partition_range(&partition, partners, partners->own, partners->own + 1), own);
    } else if (is_root(communicator, root)) {
        for (int member = 0; member < partners->size; member++)
            if (member != partners->own)
                schedule_send(schedule, partners, member, blocks_at(all, member));
        if (partners->own != GROUP_ABSENT)
            schedule_copy(schedule, blocks_at(all, partners->own), own);
    } else if (root >= 0) {
        schedule_receive(schedule, partners, root, own);
    }
}

static void pass_round_ring(struct schedule *schedule, const struct group *group,
                            const struct blocks *all)
{
    for (int round = 0; round < group->size - 1; round++) {
        schedule_send(schedule, group, circle_step(group, 1),
                      blocks_at(all, circle_step(group, -round)));
        schedule_receive(schedule, group, circle_step(group, -1),
                         blocks_at(all, circle_step(group, -round - 1)));
        schedule_wait(schedule);
    }
}

/* The blocks may lie anywhere, so they travel packed. */
static void allgather_irregular(struct schedule *schedule, const struct group *group,
                                const struct blocks *all)
{
    size_t *starts =
        process_allocate(schedule->rank->process, ((size_t)group->size + 1) * sizeof *starts);

    starts[0] = 0;
    for (int member = 0; member < group->size; member++)
        starts[member + 1] = starts[member] + blocks_at(all, member).size;
    if (starts[group->size] / (size_t)group->size >= LEAST_BLOCK_IN_RING || group->size <= 2) {
        pass_round_ring(schedule, group, all);
    } else {
        struct partition packed = {schedule_bytes(schedule, starts[group->size]), 0, starts};

        schedule_copy(schedule, blocks_at(all, group->own),
                      partition_range(&packed, group, group->own, group->own + 1));
        circle_gather(schedule, group, &packed, GROUP_ABSENT);
        for (int member = 0; member < group->size; member++)
            if (member != group->own)
                schedule_copy(schedule, partition_range(&packed, group, member, member + 1),
                              blocks_at(all, member));
    }
    free(starts);
}

void allgather_among(struct schedule *schedule, struct group *group, struct data own,
                     const struct blocks *all)
{
    bool suits_board =
        group->size <= BOARD_MOST_TO_DIVIDE &&
        (group->size > 2 || !all->is_regular || all->first.size <= BOARD_MOST_FOR_A_PAIR);

    schedule_copy(schedule, own, blocks_at(all, group->own));
    if (allgather_by_leaders(schedule, group, all))
        return;

    struct board *board = suits_board ? board_find(schedule, group, false) : NULL;
    struct data place = blocks_at(all, group->own);
    if (board)
        board_gather(board, BOARD_TO_ALL, &place, all);
    else if (!all->is_regular)
        allgather_irregular(schedule, group, all);
    else if (all->first.size >= LEAST_BLOCK_IN_RING)
        pass_round_ring(schedule, group, all);
    else
        circle_gather(schedule, group,
                      &(struct partition){blocks_row(all, 0, group->size), all->first.size, NULL},
                      GROUP_ABSENT);
}

void collective_allgather(struct schedule *schedule, struct data own, const struct blocks *all)
{
    if (communicator_is_inter(schedule->communicator))
        collective_alltoall(schedule, &(struct blocks){.is_repeated = true, .first = own}, all);
    else
        allgather_among(schedule, schedule->communicator->group, own, all);
}
