/* Barrier and broadcast. */
#include "comm/coll/levels.h"
#include "comm/coll/on_board.h"
#include "comm/coll/patterns.h"

/* From these sizes on, a broadcast is a scatter and an allgather, in which nobody sends more than
 * twice the data. */
enum {
    LEAST_TO_DIVIDE = 128 * 1024,
    LEAST_SHARE = 1024
};

/* After round k a rank has heard, at first or second hand, of 2^k ranks before it. */
static void disseminate(struct schedule *schedule, const struct group *group)
{
    const struct data nothing = {0};

    for (int distance = 1; distance < group->size; distance *= 2) {
        schedule_send(schedule, group, circle_step(group, distance), nothing);
        schedule_receive(schedule, group, circle_step(group, -distance), nothing);
        schedule_wait(schedule);
    }
}

void barrier_among(struct schedule *schedule, struct group *group)
{
    struct levels levels;
    bool has_levels = levels_find(schedule, group, 0, false, &levels);
    struct board *board = board_find(schedule, has_levels ? levels.node : group, false);

    if (!has_levels) {
        if (board)
            board_barrier(board);
        else
            disseminate(schedule, group);
        return;
    }
    if (board)
        board_arrive(board);
    else
        tree_arrive(schedule, levels.node, levels.leader);
    if (levels.leaders)
        disseminate(schedule, levels.leaders);
    if (board) {
        schedule_settle(schedule);
        board_release(board);
    } else {
        tree_broadcast(schedule, levels.node, levels.leader, (struct data){0});
    }
    levels_release(&levels);
}

/* The members' types may differ, so it is the packed bytes that are divided. */
static void broadcast_by_messages(struct schedule *schedule, const struct group *group, int root,
                                  struct data data)
{
    if (group->size <= 3 || data.size < LEAST_TO_DIVIDE ||
        data.size / (size_t)group->size < LEAST_SHARE) {
        tree_broadcast(schedule, group, root, data);
        return;
    }

    struct partition packed = {data.contiguous ? data_bytes(data.contiguous, data.size)
                                               : schedule_bytes(schedule, data.size),
                               1, NULL};
    if (group->own == root)
        schedule_copy(schedule, data, packed.whole);
    tree_scatter(schedule, group, root, &packed);
    circle_gather(schedule, group, &packed, root);
    if (group->own != root)
        schedule_copy(schedule, packed.whole, data);
}

/* Long data for a single reader is copied once, by both of them. */
static void broadcast_level(struct schedule *schedule, struct group *group, int root,
                            struct data data)
{
    struct board *board = group->size > 2 || data.size <= BOARD_MOST_FOR_A_PAIR
                              ? board_find(schedule, group, false)
                              : NULL;

    if (board)
        board_broadcast(board, root, data);
    else
        broadcast_by_messages(schedule, group, root, data);
}

void broadcast_among(struct schedule *schedule, struct group *group, int root, struct data data)
{
    struct levels levels;

    if (!levels_find(schedule, group, root, false, &levels)) {
        broadcast_level(schedule, group, root, data);
        return;
    }
    if (levels.leaders)
        broadcast_by_messages(schedule, levels.leaders, levels.root, data);
    broadcast_level(schedule, levels.node, levels.leader, data);
    levels_release(&levels);
}

void collective_broadcast(struct schedule *schedule, int root, struct data data)
{
    const struct communicator *communicator = schedule->communicator;

    if (!communicator_is_inter(communicator)) {
        broadcast_among(schedule, communicator->group, root, data);
    } else if (root == ROOT_IS_HERE) {
        schedule_send(schedule, communicator->partners, 0, data);
    } else if (root != ROOT_IS_ANOTHER) {
        if (communicator->group->own == 0)
            schedule_receive(schedule, communicator->partners, root, data);
        schedule_wait(schedule);
        broadcast_among(schedule, communicator->group, 0, data);
    }
}
