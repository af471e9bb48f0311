/* The collectives that only move data, or nothing. */
#include "comm/coll/on_board.h"

static void await_siblings(struct board *board, int first)
{
    for (int member = first; member != BOARD_NOBODY;
         member = board->plan->roles[member].next_sibling)
        if (member != board->group->own)
            board_read(board, member);
}

static void arrive(struct board *board, bool is_for_all)
{
    const struct board_role *role = &board->plan->roles[board->group->own];
    bool meets_all = role->parent == BOARD_NOBODY && (is_for_all || board->group->own == 0);

    await_siblings(board, role->first_child);
    board_reserve(board, 0, false);
    board_publish(board);
    board_count(board, 0);
    if (meets_all)
        await_siblings(board, board->plan->first_top);
    board_end_turn(board, meets_all);
}

static void pass_down(struct board *board, int source, bool passes_on)
{
    if (source != BOARD_NOBODY)
        board_read(board, source);
    if (passes_on) {
        board_reserve(board, 0, false);
        board_publish(board);
    }
    board_note_all_arrived(board);
    board_end_turn(board, false);
}

void board_barrier(struct board *board)
{
    const struct board_role *role = &board->plan->roles[board->group->own];

    arrive(board, true);
    if (!board->plan->is_flat)
        pass_down(board, role->parent, role->first_child != BOARD_NOBODY);
}

void board_arrive(struct board *board)
{
    arrive(board, false);
}

void board_release(struct board *board)
{
    const struct board_role *role = &board->plan->roles[board->group->own];

    if (board->group->own == 0)
        pass_down(board, BOARD_NOBODY, true);
    else
        pass_down(board, role->parent == BOARD_NOBODY ? 0 : role->parent,
                  role->first_child != BOARD_NOBODY);
}

static bool is_within(const struct board_plan *plan, int member, int ancestor)
{
    while (member != ancestor && member != BOARD_NOBODY)
        member = plan->roles[member].parent;
    return member == ancestor;
}

static size_t fit_post(size_t length)
{
    return length < BOARD_MOST_POST ? length : BOARD_MOST_POST;
}

HOT void post_data(struct board *board, const struct data *data, size_t offset)
{
    size_t length = fit_post(data->size - offset);
    char *room = board_reserve(board, length, offset + length < data->size);

    if (length > 0)
        data_read(data, offset, length, room);
    board_publish(board);
}

/* True if more follows. */
HOT bool take_data(struct board *board, int member, const struct data *data, size_t offset)
{
    const struct post *post = board_read(board, member);
    size_t room = offset < data->size ? fit_post(data->size - offset) : 0;
    size_t length = post->length < room ? post->length : room;

    board->is_truncated |= post->length > room;
    if (length > 0)
        data_write(data, offset, length, board_bytes(board, member, post));
    return post->has_more;
}

static void pass_on(struct board *board, int source)
{
    const struct post *post = board_read(board, source);
    size_t length = fit_post(post->length);

    memcpy(board_reserve(board, length, post->has_more), board_bytes(board, source, post), length);
    board_publish(board);
}

/* A subtree that holds the root reads the root itself. Any other gets the data once, through its
 * head. */
void board_broadcast(struct board *board, int root, struct data data)
{
    const struct board_plan *plan = board->plan;
    int own = board->group->own;
    int parent = plan->roles[own].parent;
    int source = is_within(plan, root, parent) ? root : parent;
    bool passes_on = plan->roles[own].first_child != BOARD_NOBODY && !is_within(plan, root, own);
    bool has_more = true;

    for (size_t offset = 0; has_more; offset += BOARD_MOST_POST) {
        if (own == root) {
            post_data(board, &data, offset);
            has_more = data.size - offset > BOARD_MOST_POST;
        } else {
            if (passes_on)
                pass_on(board, source);
            has_more = take_data(board, source, &data, offset);
        }
        board_end_turn(board, false);
    }
    board_count(board, own == root ? data.size : 0);
}

/* Everyone starts at another member, so that no post has all its readers at once. */
static int find_partner(const struct group *group, int distance)
{
    return group->own + distance - (group->own + distance < group->size ? 0 : group->size);
}

void board_gather(struct board *board, int root, const struct data *own, const struct blocks *all)
{
    const struct group *group = board->group;
    struct data place = blocks_at(all, group->own);
    bool reads = root == BOARD_TO_ALL || root == group->own;
    size_t longest = own->size;

    for (int member = 0; !all->is_regular && member < group->size; member++)
        longest = blocks_at(all, member).size > longest ? blocks_at(all, member).size : longest;
    for (size_t offset = 0; offset < longest; offset += BOARD_MOST_POST) {
        if (offset < own->size && root != group->own)
            post_data(board, own, offset);
        if (offset == 0)
            data_copy(own, &place); /* while the others' posts are on their way */
        for (int distance = 1; reads && distance < group->size; distance++) {
            int member = find_partner(group, distance);
            struct data block = blocks_at(all, member);

            if (offset < block.size)
                board_check_turns(board, take_data(board, member, &block, offset) ==
                                             (block.size - offset > BOARD_MOST_POST));
        }
        board_end_turn(board, reads && all->is_regular);
    }
    board_count(board, own->size);
}

void board_alltoall(struct board *board, const struct blocks *outgoing,
                    const struct blocks *incoming)
{
    const struct group *group = board->group;
    struct data row = blocks_row(outgoing, 0, group->size);
    struct data own[] = {blocks_at(outgoing, group->own), blocks_at(incoming, group->own)};
    size_t size = incoming->first.size;
    char *room = board_reserve(board, row.size, false);
    size_t before = (size_t)group->own * size;

    if (before > 0)
        data_read(&row, 0, before, room);
    if (before + size < row.size)
        data_read(&row, before + size, row.size - before - size, room + before + size);
    board_publish(board);
    data_copy(&own[0], &own[1]);
    for (int distance = 1; distance < group->size; distance++) {
        int member = find_partner(group, distance);
        struct data block = blocks_at(incoming, member);

        data_write(&block, 0, size, board_read_bytes(board, member, row.size, false) + before);
        peer_count_sent(group_peer(board->rank, group, member),
                        &(struct match_key){.context = CONTEXT_COLLECTIVES}, size);
    }
    board->rank->boarded++;
    board_end_turn(board, true);
}
