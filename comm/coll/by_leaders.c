/* Allgather and all-to-all between nodes, so that only the nodes' leaders use the network. */
#include "comm/coll/levels.h"
#include "comm/coll/on_board.h"
#include "comm/coll/patterns.h"

/* A leader copies its node's blocks for one receiver twice, at about 10 GB/s. That must take less
 * time than the message of 2 us that it saves each rank. */
enum {
    MOST_FOR_A_RECEIVER = 8192,
    MOST_AT_A_LEADER = 16 << 20,
    PARTNERS_AT_ONCE = 32
};

static size_t *allocate_starts(struct schedule *schedule, int count)
{
    return schedule_bytes(schedule, (size_t)(count + 1) * sizeof(size_t)).buffer;
}

/* `starts` are those of this node's members, among the bytes of all. */
static void gather_on_node(struct schedule *schedule, struct group *node, struct data packed,
                           const size_t *starts)
{
    struct partition partition = {packed, 0, starts};
    struct board *board = board_find(schedule, node, false);

    if (!board) {
        tree_gather(schedule, node, 0, &partition);
        return;
    }

    struct blocks blocks = {
        .each = schedule_bytes(schedule, (size_t)node->size * sizeof(struct data)).buffer};
    for (int member = 0; member < node->size; member++)
        blocks.each[member] = partition_range(&partition, node, member, member + 1);
    board_gather(board, 0, &blocks.each[node->own], &blocks);
}

/* The blocks travel packed, node by node. */
bool allgather_by_leaders(struct schedule *schedule, struct group *group, const struct blocks *all)
{
    struct levels levels;

    if (!levels_find(schedule, group, 0, false, &levels))
        return false;

    struct roll roll = levels_call_roll(schedule, group);
    size_t *starts = allocate_starts(schedule, group->size);
    size_t *node_starts = allocate_starts(schedule, group->leaders->size);
    starts[0] = 0;
    for (int place = 0; place < group->size; place++)
        starts[place + 1] = starts[place] + blocks_at(all, roll.members[place]).size;
    for (int node = 0; node <= group->leaders->size; node++)
        node_starts[node] = starts[roll.starts[node]];

    bool is_packed = all->is_regular && group->has_nodes_in_order;
    struct partition packed = {is_packed ? blocks_row(all, 0, group->size)
                                         : schedule_bytes(schedule, starts[group->size]),
                               0, starts};
    int own = roll.starts[roll.own_node] + levels.node->own;
    schedule_copy(schedule, blocks_at(all, group->own),
                  partition_range(&packed, group, own, own + 1));
    gather_on_node(schedule, levels.node, packed.whole, &starts[roll.starts[roll.own_node]]);
    if (levels.leaders)
        circle_gather(schedule, levels.leaders, &(struct partition){packed.whole, 0, node_starts},
                      GROUP_ABSENT);
    broadcast_among(schedule, levels.node, 0, packed.whole);
    for (int place = 0; !is_packed && place < group->size; place++)
        schedule_copy(schedule, partition_range(&packed, group, place, place + 1),
                      blocks_at(all, roll.members[place]));
    levels_release(&levels);
    return true;
}

/* `count` runs of bytes in a matrix. The caller releases its type. */
static struct data select_columns(struct process *process, char *start, int count, size_t length,
                                  size_t stride)
{
    struct datatype *run = datatype_create_basic(length, 1);
    struct datatype *columns =
        run ? datatype_create(&(struct part){run, 0, (size_t)count, (ptrdiff_t)stride, 1, 0}, 1,
                              false)
            : NULL;

    if (!columns)
        process_abort(process, 1, "out of memory in an all-to-all");
    datatype_release(run);
    return data_describe(start, 1, columns);
}

/* `rows` has a row for each member of this node, with a block for each place in the roll. `arrived`
 * gets a row for each place, with a block for each member of this node. */
static void exchange_between_leaders(struct schedule *schedule, const struct levels *levels,
                                     const struct roll *roll, size_t size, struct data rows,
                                     struct data arrived)
{
    const struct group *leaders = levels->leaders;
    size_t width = (size_t)levels->node->size * size;

    for (int distance = 0; distance < leaders->size; distance++) {
        const int *from = &roll->starts[circle_step(leaders, -distance)];
        const int *to = &roll->starts[circle_step(leaders, distance)];
        struct data room =
            data_part(&arrived, (size_t)from[0] * width, (size_t)(from[1] - from[0]) * width);
        struct data columns = select_columns(
            schedule->rank->process, rows.contiguous + (size_t)to[0] * size, levels->node->size,
            (size_t)(to[1] - to[0]) * size, rows.size / (size_t)levels->node->size);

        if (distance == 0) {
            schedule_copy(schedule, columns, room);
        } else {
            schedule_receive(schedule, leaders, circle_step(leaders, -distance), room);
            schedule_send(schedule, leaders, circle_step(leaders, distance), columns);
        }
        datatype_release(columns.type);
        if (distance % PARTNERS_AT_ONCE == PARTNERS_AT_ONCE - 1)
            schedule_wait(schedule);
    }
    schedule_wait(schedule);
}

/* The leader's own row is replaced by its own column. */
static void lead_alltoall(struct schedule *schedule, const struct levels *levels,
                          const struct roll *roll, size_t size, struct data row)
{
    const struct group *node = levels->node;
    struct data rows = schedule_bytes(schedule, (size_t)node->size * row.size);
    struct data arrived = schedule_bytes(schedule, rows.size);

    schedule_copy(schedule, row, data_part(&rows, 0, row.size));
    for (int member = 1; member < node->size; member++)
        schedule_receive(schedule, node, member,
                         data_part(&rows, (size_t)member * row.size, row.size));
    schedule_wait(schedule);
    exchange_between_leaders(schedule, levels, roll, size, rows, arrived);
    for (int member = node->size; member-- > 0;) {
        struct data column =
            select_columns(schedule->rank->process, arrived.contiguous + (size_t)member * size,
                           (int)(row.size / size), size, (size_t)node->size * size);

        if (member > 0)
            schedule_send(schedule, node, member, column);
        else
            schedule_copy(schedule, column, row);
        datatype_release(column.type);
    }
}

bool alltoall_by_leaders(struct schedule *schedule, const struct blocks *outgoing,
                         const struct blocks *incoming)
{
    struct group *group = schedule->communicator->group;
    size_t size = incoming->first.size;
    struct levels levels;

    if (size > MOST_FOR_A_RECEIVER || !levels_find(schedule, group, 0, false, &levels))
        return false;

    size_t for_a_receiver = (size_t)group->most_on_a_node * size;
    if (for_a_receiver > MOST_FOR_A_RECEIVER ||
        for_a_receiver * (size_t)group->size > MOST_AT_A_LEADER) {
        levels_release(&levels);
        return false;
    }

    struct roll roll = levels_call_roll(schedule, group);
    struct data row = schedule_bytes(schedule, (size_t)group->size * size);
    for (int place = 0; place < group->size; place++)
        schedule_copy(schedule, blocks_at(outgoing, roll.members[place]),
                      data_part(&row, (size_t)place * size, size));
    if (levels.leaders) {
        lead_alltoall(schedule, &levels, &roll, size, row);
    } else {
        schedule_send(schedule, levels.node, 0, row);
        schedule_wait(schedule);
        schedule_receive(schedule, levels.node, 0, row);
        schedule_wait(schedule);
    }
    for (int place = 0; place < group->size; place++)
        schedule_copy(schedule, data_part(&row, (size_t)place * size, size),
                      blocks_at(incoming, roll.members[place]));
    levels_release(&levels);
    return true;
}
