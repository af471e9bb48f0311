#include "comm/coll/patterns.h"

static size_t start_of(const struct partition *partition, size_t share_count, size_t share)
{
    if (partition->starts)
        return partition->starts[share];

    size_t units = partition->unit ? partition->whole.size / partition->unit : 0;
    size_t longer = units % share_count;
    return (units / share_count * share + (share < longer ? share : longer)) * partition->unit;
}

struct data partition_range(const struct partition *partition, const struct group *group, int first,
                            int end)
{
    size_t start = start_of(partition, (size_t)group->size, (size_t)first);

    return data_part(&partition->whole, start,
                     start_of(partition, (size_t)group->size, (size_t)end) - start);
}

static int head_of(int first, int end, int root)
{
    return root >= first && root < end ? root : first;
}

/* Ranges merge in pairs. A range is headed by the root if it holds that, and else by its first. */
void tree_find(struct tree *tree, const struct group *group, int root)
{
    tree->is_root = true;
    tree->child_count = 0;
    for (int width = 1; width < group->size && tree->is_root; width *= 2) {
        int first = group->own & -2 * width;
        int middle = first + width;
        int end = middle + width < group->size ? middle + width : group->size;

        if (middle >= group->size)
            continue;

        struct branch lower = {head_of(first, middle, root), first, middle};
        struct branch upper = {head_of(middle, end, root), middle, end};
        int head = head_of(first, end, root);
        struct branch child = head == lower.member ? upper : lower;
        tree->is_root = head == group->own;
        if (tree->is_root)
            tree->children[tree->child_count++] = child;
        else
            tree->parent = (struct branch){head, child.first, child.end};
    }
}

/* Without a partition, every branch carries all the data. */
static struct data load_of(const struct branch *branch, const struct group *group,
                           const struct partition *partition, struct data data)
{
    return partition ? partition_range(partition, group, branch->first, branch->end) : data;
}

static void descend(struct schedule *schedule, const struct group *group, int root,
                    const struct partition *partition, struct data data)
{
    struct tree tree;

    tree_find(&tree, group, root);
    if (!tree.is_root) {
        schedule_receive(schedule, group, tree.parent.member,
                         load_of(&tree.parent, group, partition, data));
        schedule_wait(schedule);
    }
    for (int i = tree.child_count; i-- > 0;)
        schedule_send(schedule, group, tree.children[i].member,
                      load_of(&tree.children[i], group, partition, data));
    if (tree.child_count > 0)
        schedule_wait(schedule);
}

void tree_broadcast(struct schedule *schedule, const struct group *group, int root,
                    struct data data)
{
    descend(schedule, group, root, NULL, data);
}

void tree_scatter(struct schedule *schedule, const struct group *group, int root,
                  const struct partition *partition)
{
    descend(schedule, group, root, partition, partition->whole);
}

void tree_gather(struct schedule *schedule, const struct group *group, int root,
                 const struct partition *partition)
{
    const struct data nothing = {0};
    struct tree tree;

    tree_find(&tree, group, root);
    for (int i = 0; i < tree.child_count; i++)
        schedule_receive(schedule, group, tree.children[i].member,
                         load_of(&tree.children[i], group, partition, nothing));
    schedule_wait(schedule);
    if (!tree.is_root) {
        schedule_send(schedule, group, tree.parent.member,
                      load_of(&tree.parent, group, partition, nothing));
        schedule_wait(schedule);
    }
}

void tree_arrive(struct schedule *schedule, const struct group *group, int root)
{
    tree_gather(schedule, group, root, NULL);
}

/* Some shares that follow each other round the circle: two pieces, where they pass its end. */
struct arc {
    struct data pieces[2];
};

/* `count` shares, from `distance` after our own. */
static struct arc find_arc(const struct partition *partition, const struct group *group,
                           int distance, int count)
{
    int first = circle_step(group, distance);
    int beyond = count > group->size - first ? count - (group->size - first) : 0;

    return (struct arc){{partition_range(partition, group, first, first + count - beyond),
                         partition_range(partition, group, 0, beyond)}};
}

static void send_arc(struct schedule *schedule, const struct group *group, int member,
                     struct arc arc)
{
    for (int i = 0; i < 2; i++)
        if (arc.pieces[i].size > 0)
            schedule_send(schedule, group, member, arc.pieces[i]);
}

static void receive_arc(struct schedule *schedule, const struct group *group, int member,
                        struct arc arc)
{
    for (int i = 0; i < 2; i++)
        if (arc.pieces[i].size > 0)
            schedule_receive(schedule, group, member, arc.pieces[i]);
}

/* Bruck's algorithm, without its rotation: each round doubles the arc that a member has. */
void circle_gather(struct schedule *schedule, const struct group *group,
                   const struct partition *partition, int full)
{
    for (int held = 1; held < group->size; held *= 2) {
        int count = held < group->size - held ? held : group->size - held;

        if (circle_step(group, -held) != full)
            send_arc(schedule, group, circle_step(group, -held),
                     find_arc(partition, group, 0, count));
        if (group->own != full)
            receive_arc(schedule, group, circle_step(group, held),
                        find_arc(partition, group, held, count));
        schedule_wait(schedule);
    }
}

/* Each round hands the far half of a member's arc to the member at which that half starts. */
void circle_reduce(struct schedule *schedule, const struct group *group,
                   const struct partition *partition, struct data input)
{
    struct partition partial = {input, partition->unit, partition->starts};
    struct partition spare = partial;
    bool has_spare = false;

    if (group->size == 1)
        schedule_copy(schedule, input, partition->whole);
    for (int held = group->size, kept; held > 1; held = kept) {
        bool is_in_place = data_is_same(&partial.whole, &partition->whole);

        if (is_in_place && !has_spare) {
            spare.whole = schedule_room_for(schedule, &input);
            has_spare = true;
        }
        kept = (held + 1) / 2;

        struct arc own = find_arc(&partial, group, 0, held - kept);
        struct arc incoming = find_arc(is_in_place ? &spare : partition, group, 0, held - kept);
        struct arc result = find_arc(partition, group, 0, held - kept);
        send_arc(schedule, group, circle_step(group, kept),
                 find_arc(&partial, group, kept, held - kept));
        receive_arc(schedule, group, circle_step(group, -kept), incoming);
        if (held % 2 && !is_in_place)
            schedule_copy(schedule, find_arc(&partial, group, kept - 1, 1).pieces[0],
                          find_arc(partition, group, kept - 1, 1).pieces[0]);
        schedule_wait(schedule);
        for (int i = 0; i < 2; i++)
            schedule_combine(schedule, own.pieces[i], incoming.pieces[i], result.pieces[i]);
        partial = *partition;
    }
}
