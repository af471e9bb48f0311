/* All-to-all, and the neighbourhood collectives. */
#include "comm/coll/on_board.h"
#include "comm/coll/patterns.h"

#include <stdlib.h>

enum {
    MOST_BLOCK_TO_FORWARD = 256,
    LEAST_MEMBERS_TO_FORWARD = 8,
    PARTNERS_AT_ONCE = 32
};

/* Everyone starts at another partner, so that nobody gets all messages at once. An empty block is
 * no message, and opens no endpoint. A receive that follows a send knows that its partner has
 * copying to do as well. */
static void exchange_directly(struct schedule *schedule, const struct blocks *outgoing,
                              const struct blocks *incoming)
{
    const struct group *group = schedule->communicator->group;
    const struct group *partners = schedule->communicator->partners;
    int circle = group->size > partners->size ? group->size : partners->size;

    for (int distance = partners == group; distance < circle; distance++) {
        int source = (group->own + circle - distance) % circle;
        int destination = (group->own + distance) % circle;

        if (destination < partners->size && blocks_at(outgoing, destination).size > 0)
            schedule_send(schedule, partners, destination, blocks_at(outgoing, destination));
        if (source < partners->size && blocks_at(incoming, source).size > 0)
            schedule_receive(schedule, partners, source, blocks_at(incoming, source));
        if (distance % PARTNERS_AT_ONCE == PARTNERS_AT_ONCE - 1)
            schedule_wait(schedule);
    }
    if (partners == group)
        schedule_copy(schedule, blocks_at(outgoing, group->own), blocks_at(incoming, group->own));
}

/* The blocks in a row of `count` whose place has this bit set. */
static struct datatype *select_blocks(struct process *process, size_t block_size, int count,
                                      int bit)
{
    const struct dimension row = {(size_t)count, (size_t)bit, (size_t)bit, 2 * (size_t)bit};
    struct datatype *block = datatype_create_basic(block_size, 1);
    struct datatype *selection = block ? datatype_create_array(block, &row, 1) : NULL;

    if (!selection)
        process_abort(process, 1, "out of memory in an all-to-all");
    datatype_release(block);
    return selection;
}

/* Bruck's algorithm. A block's place in `work` is how far it must go, and each round takes it as
 * far as one bit of that. */
static void exchange_by_forwarding(struct schedule *schedule, const struct blocks *outgoing,
                                   const struct blocks *incoming)
{
    const struct group *group = schedule->communicator->group;
    size_t size = incoming->first.size;
    int own = group->own;
    struct data all = schedule_bytes(schedule, size * (size_t)group->size);
    struct data arrived = schedule_bytes(schedule, all.size);
    struct blocks work = blocks_regular(data_part(&all, 0, size));

    schedule_copy(schedule, blocks_row(outgoing, own, group->size - own),
                  blocks_row(&work, 0, group->size - own));
    schedule_copy(schedule, blocks_row(outgoing, 0, own),
                  blocks_row(&work, group->size - own, own));
    for (int bit = 1; bit < group->size; bit *= 2) {
        struct datatype *selection = select_blocks(schedule->rank->process, size, group->size, bit);
        struct data moving = data_describe(all.buffer, 1, selection);

        schedule_send(schedule, group, circle_step(group, bit), moving);
        schedule_receive(schedule, group, circle_step(group, -bit),
                         data_part(&arrived, 0, moving.size));
        schedule_wait(schedule);
        schedule_copy(schedule, data_part(&arrived, 0, moving.size), moving);
        datatype_release(selection);
    }
    for (int distance = 0; distance < group->size; distance++)
        schedule_copy(schedule, blocks_at(&work, distance),
                      blocks_at(incoming, circle_step(group, -distance)));
}

static void exchange_in_place(struct schedule *schedule, const struct blocks *blocks)
{
    int size = schedule->communicator->group->size;
    struct blocks copies = {
        .each = process_allocate(schedule->rank->process, (size_t)size * sizeof(struct data))};

    for (int member = 0; member < size; member++) {
        copies.each[member] = schedule_bytes(schedule, blocks_at(blocks, member).size);
        schedule_copy(schedule, blocks_at(blocks, member), copies.each[member]);
    }
    exchange_directly(schedule, &copies, blocks);
    free(copies.each);
}

void collective_alltoall(struct schedule *schedule, const struct blocks *outgoing,
                         const struct blocks *incoming)
{
    struct group *group = schedule->communicator->group;
    size_t size = incoming->first.size;
    bool is_even = !communicator_is_inter(schedule->communicator) && incoming->is_regular &&
                   size > 0 && outgoing->first.size == size;

    if (is_even && alltoall_by_leaders(schedule, outgoing, incoming))
        return;

    struct board *board = is_even && size <= BOARD_MOST_POST / (size_t)group->size
                              ? board_find(schedule, group, false)
                              : NULL;
    if (board)
        board_alltoall(board, outgoing, incoming);
    else if (is_even && size <= MOST_BLOCK_TO_FORWARD && group->size >= LEAST_MEMBERS_TO_FORWARD)
        exchange_by_forwarding(schedule, outgoing, incoming);
    else if (outgoing == incoming)
        exchange_in_place(schedule, incoming);
    else
        exchange_directly(schedule, outgoing, incoming);
}

void collective_neighbours(struct schedule *schedule, const struct neighbours *neighbours,
                           const struct blocks *outgoing, const struct blocks *incoming)
{
    const struct group *group = schedule->communicator->group;

    for (int i = 0; i < neighbours->source_count; i++) {
        int place = neighbours->is_grid ? i ^ 1 : i;

        if (neighbours->sources[place] >= 0)
            schedule_receive(schedule, group, neighbours->sources[place],
                             blocks_at(incoming, place));
    }
    for (int i = 0; i < neighbours->destination_count; i++)
        if (neighbours->destinations[i] >= 0)
            schedule_send(schedule, group, neighbours->destinations[i], blocks_at(outgoing, i));
}
