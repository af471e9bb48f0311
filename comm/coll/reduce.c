/* Reductions. A result is either computed at one member and passed on, or computed by all with the
 * same operands on the same sides; so all get the same bits. */
#include "comm/coll/levels.h"
#include "comm/coll/on_board.h"
#include "comm/coll/patterns.h"

enum {
    LEAST_TO_DIVIDE = 32768
};

/* Long data is divided, so that each member moves about twice its size, and combines only a share.
 */
static bool is_worth_dividing(const struct schedule *schedule, const struct group *group,
                              const struct data *input)
{
    return input->size >= LEAST_TO_DIVIDE && schedule->operation.commutes &&
           input->size / input->type->size >= (size_t)group->size;
}

/* The operand of the lower members stands on the left. */
static void combine_in_order(struct schedule *schedule, bool is_lower, struct data own,
                             struct data incoming, struct data result)
{
    schedule_combine(schedule, is_lower ? own : incoming, is_lower ? incoming : own, result);
}

static void reduce_over_tree(struct schedule *schedule, const struct group *group, int root,
                             struct data input, struct data output)
{
    struct data partial = input;
    struct tree tree;

    tree_find(&tree, group, root);
    if (tree.child_count > 0) {
        struct data incoming = schedule_room_for(schedule, &input);
        struct data sum = tree.is_root ? output : schedule_room_for(schedule, &input);

        for (int i = 0; i < tree.child_count; i++, partial = sum) {
            schedule_receive(schedule, group, tree.children[i].member, incoming);
            schedule_wait(schedule);
            combine_in_order(schedule, group->own < tree.children[i].first, partial, incoming, sum);
        }
    }
    if (tree.is_root)
        schedule_copy(schedule, partial, output);
    else
        schedule_send(schedule, group, tree.parent.member, partial);
    schedule_wait(schedule);
}

/* A sum of real numbers depends on its order. A board takes that of reduce_over_tree(). */
static bool depends_on_order(const struct schedule *schedule, const struct data *input)
{
    return input->size > 0 &&
           (schedule->operation.function || !number_is_discrete(input->type->number));
}

/* Virtual ranks move, so their order must not depend on where they are. */
static bool find_levels(struct schedule *schedule, struct group *group, int root,
                        const struct data *input, struct levels *levels)
{
    return !(schedule->rank->process->hosting && depends_on_order(schedule, input)) &&
           levels_find(schedule, group, root, !schedule->operation.commutes, levels);
}

struct way {
    struct board *board; /* or NULL */
    bool needs_tree;     /* without that */
};

/* Where other algorithms would give other bits than a board, it is set up at once. Virtual ranks
 * that have none take the tree. */
static struct way choose_way(struct schedule *schedule, struct group *group,
                             const struct data *input, bool is_for_all)
{
    bool is_long = input->size >= LEAST_TO_DIVIDE;

    if (!schedule->is_blocking || schedule->operation.function || input->size == 0 ||
        (is_long && group->size > BOARD_MOST_TO_DIVIDE))
        return (struct way){0};

    bool differs =
        (is_long || (is_for_all && group->size > 2)) && depends_on_order(schedule, input);
    return (struct way){board_find(schedule, group, differs),
                        differs && schedule->rank->process->hosting};
}

/* Only the root has an output. */
static void reduce_level(struct schedule *schedule, struct group *group, int root,
                         struct data input, struct data output)
{
    struct way way = choose_way(schedule, group, &input, false);

    if (way.board) {
        board_reduce(way.board, schedule->operation.kind, root, &input, &output);
        return;
    }
    if (group->size <= 2 || !is_worth_dividing(schedule, group, &input) || way.needs_tree) {
        reduce_over_tree(schedule, group, root, input, output);
        return;
    }

    struct partition shares = {group->own == root ? output : schedule_room_for(schedule, &input),
                               input.type->size, NULL};
    circle_reduce(schedule, group, &shares, input);
    tree_gather(schedule, group, root, &shares);
}

static void reduce_among(struct schedule *schedule, struct group *group, int root,
                         struct data input, struct data output)
{
    struct levels levels;

    if (!find_levels(schedule, group, root, &input, &levels)) {
        reduce_level(schedule, group, root, input, output);
        return;
    }
    if (levels.leaders && group->own != root)
        output = schedule_room_for(schedule, &input);
    reduce_level(schedule, levels.node, levels.leader, input, output);
    if (levels.leaders)
        reduce_level(schedule, levels.leaders, levels.root, output, output);
    levels_release(&levels);
}

/* Recursive doubling, among a power of two. Of the first members, as many as are too many each
 * leave their part to the next, and get the result from it. */
static void allreduce_by_doubling(struct schedule *schedule, const struct group *group,
                                  struct data input, struct data output)
{
    int own = group->own;
    int players = 1 << (31 - __builtin_clz((unsigned)group->size));
    int idlers = group->size - players;
    bool is_paired = own < 2 * idlers;

    if (is_paired && own % 2 == 0) {
        schedule_send(schedule, group, own + 1, input);
        schedule_wait(schedule);
        schedule_receive(schedule, group, own + 1, output);
        schedule_wait(schedule);
        return;
    }

    struct data incoming = schedule_room_for(schedule, &input);
    struct data partial = input;
    if (is_paired) {
        schedule_receive(schedule, group, own - 1, incoming);
        schedule_wait(schedule);
        schedule_combine(schedule, incoming, input, partial = output);
    }
    for (int bit = 1; bit < players; bit *= 2, partial = output) {
        int player = (is_paired ? own / 2 : own - idlers) ^ bit;
        int partner = player < idlers ? 2 * player + 1 : player + idlers;

        schedule_send(schedule, group, partner, partial);
        schedule_receive(schedule, group, partner, incoming);
        schedule_wait(schedule);
        combine_in_order(schedule, own < partner, partial, incoming, output);
    }
    if (is_paired) {
        schedule_send(schedule, group, own - 1, output);
        schedule_wait(schedule);
    }
}

static void allreduce_level(struct schedule *schedule, struct group *group, struct data input,
                            struct data output)
{
    struct way way = choose_way(schedule, group, &input, true);

    if (way.board) {
        board_reduce(way.board, schedule->operation.kind, BOARD_TO_ALL, &input, &output);
    } else if (group->size == 1) {
        schedule_copy(schedule, input, output);
    } else if (way.needs_tree) {
        reduce_over_tree(schedule, group, 0, input, output);
        broadcast_among(schedule, group, 0, output);
    } else if (is_worth_dividing(schedule, group, &input)) {
        struct partition shares = {output, input.type->size, NULL};

        circle_reduce(schedule, group, &shares, input);
        circle_gather(schedule, group, &shares, GROUP_ABSENT);
    } else {
        allreduce_by_doubling(schedule, group, input, output);
    }
}

void allreduce_among(struct schedule *schedule, struct group *group, struct data input,
                     struct data output)
{
    struct levels levels;

    if (!find_levels(schedule, group, 0, &input, &levels)) {
        allreduce_level(schedule, group, input, output);
        return;
    }
    reduce_level(schedule, levels.node, levels.leader, input, output);
    if (levels.leaders)
        allreduce_level(schedule, levels.leaders, output, output);
    broadcast_among(schedule, levels.node, levels.leader, output);
    levels_release(&levels);
}

/* The first member gets the reduction of its group's inputs. */
static struct data reduce_to_first(struct schedule *schedule, struct data input)
{
    struct group *group = schedule->communicator->group;
    struct data sum = group->own == 0 ? schedule_room_for(schedule, &input) : input;

    reduce_among(schedule, group, 0, input, sum);
    return sum;
}

/* In an intercommunicator, the first member gets the reduction of the other group's inputs. */
static void reduce_across(struct schedule *schedule, struct data input, struct data output)
{
    const struct communicator *communicator = schedule->communicator;
    struct data sum = reduce_to_first(schedule, input);

    if (communicator->group->own == 0) {
        schedule_send(schedule, communicator->partners, 0, sum);
        schedule_receive(schedule, communicator->partners, 0, output);
        schedule_wait(schedule);
    }
}

void collective_reduce(struct schedule *schedule, int root, struct data input, struct data output)
{
    const struct communicator *communicator = schedule->communicator;

    if (!communicator_is_inter(communicator)) {
        reduce_among(schedule, communicator->group, root, input, output);
    } else if (root == ROOT_IS_HERE) {
        schedule_receive(schedule, communicator->partners, 0, output);
    } else if (root != ROOT_IS_ANOTHER) {
        struct data sum = reduce_to_first(schedule, input);

        if (communicator->group->own == 0)
            schedule_send(schedule, communicator->partners, root, sum);
    }
}

void collective_allreduce(struct schedule *schedule, struct data input, struct data output)
{
    struct group *group = schedule->communicator->group;

    if (communicator_is_inter(schedule->communicator)) {
        reduce_across(schedule, input, output);
        broadcast_among(schedule, group, 0, output);
    } else {
        allreduce_among(schedule, group, input, output);
    }
}

void collective_reduce_scatter(struct schedule *schedule, struct data input, const size_t *starts,
                               struct data output)
{
    struct group *group = schedule->communicator->group;
    struct partition shares = {schedule_room_for(schedule, &input), 0, starts};

    if (communicator_is_inter(schedule->communicator)) {
        reduce_across(schedule, input, shares.whole);
        tree_scatter(schedule, group, 0, &shares);
    } else if (schedule->operation.commutes) {
        circle_reduce(schedule, group, &shares, input);
    } else {
        reduce_among(schedule, group, 0, input, shares.whole);
        tree_scatter(schedule, group, 0, &shares);
    }
    schedule_copy(schedule, partition_range(&shares, group, group->own, group->own + 1), output);
}

/* After round k, `partial` covers a member and the 2^k - 1 before it. */
void collective_scan(struct schedule *schedule, bool is_inclusive, struct data input,
                     struct data output)
{
    const struct group *group = schedule->communicator->group;
    struct data incoming = schedule_room_for(schedule, &input);
    struct data partial = is_inclusive ? output : schedule_room_for(schedule, &input);

    schedule_copy(schedule, input, partial);
    for (int distance = 1; distance < group->size; distance *= 2) {
        bool receives = distance <= group->own;

        if (group->own + distance < group->size)
            schedule_send(schedule, group, group->own + distance, partial);
        if (receives)
            schedule_receive(schedule, group, group->own - distance, incoming);
        schedule_wait(schedule);
        if (receives)
            schedule_combine(schedule, incoming, partial, partial);
        if (receives && !is_inclusive && distance == 1)
            schedule_copy(schedule, incoming, output);
        else if (receives && !is_inclusive)
            schedule_combine(schedule, incoming, output, output);
    }
}
