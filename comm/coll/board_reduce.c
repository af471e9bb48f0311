/* Reductions, all in the order that board_plan.h describes. Short data goes up the plan's tree.
 * Long data is divided, so that each member combines a share of everybody's. */
#include "comm/coll/on_board.h"

#include <stdlib.h>

enum {
    MOST_IN_TREE = 2048,
    MOST_STACKED = 64
};

/* A stack is no deeper than its team is large, so its shares make little more than a post. */
struct board_scratch {
    char of_block[BOARD_MOST_POST];
    char of_all[BOARD_MOST_POST];
    char stack[2 * BOARD_MOST_POST];
};

/* Operands of one size, of which the top two can be combined. */
struct stack {
    const struct arithmetic *arithmetic;
    enum operation_kind kind;
    enum number number;
    size_t size;
    bool has_more; /* of the data follows these */
    char *scratch; /* with room for each place */
    int depth;
    const char *operands[MOST_STACKED];
    alignas(max_align_t) char little_scratch[1024];
};

/* The result goes to `result`, or else into the scratch memory. */
HOT void merge(struct stack *stack, char *result)
{
    const char **left = &stack->operands[--stack->depth - 1];
    const struct arithmetic *arithmetic = stack->arithmetic;

    result = result ? result : stack->scratch + (size_t)(stack->depth - 1) * stack->size;
    if (arithmetic_packed_size(arithmetic) == arithmetic->extent)
        arithmetic->kernels[stack->kind](left[0], left[1], result,
                                         stack->size / arithmetic->extent);
    else
        operation_apply_packed(stack->kind, stack->number, left[0], left[1], result, stack->size);
    *left = result;
}

/* `own` stands for what this member has posted. If one operand remains, it may go to `result`. */
HOT void fold(struct board *board, struct stack *stack, struct folds folds, const char *own,
              char *result)
{
    const struct fold *step = board_plan_folds(board->plan, folds);

    stack->depth = 0;
    for (const struct fold *end = step + folds.count; step < end; step++) {
        size_t length = (size_t)board->plan->roles[step->member].partial_count * stack->size;
        const char *partials = step->member == board->group->own
                                   ? own
                                   : board_read_bytes(board, step->member, length, stack->has_more);

        stack->operands[stack->depth++] = partials + (size_t)step->partial * stack->size;
        for (int merges = step->merges; merges > 0; merges--)
            merge(stack, step + 1 == end && stack->depth == 2 ? result : NULL);
    }
}

/* Posts this member's partial results, and returns where it can read them. */
static const char *post_partials(struct board *board, struct stack *stack, const char *input)
{
    const struct board_role *role = &board->plan->roles[board->group->own];

    if (role->first_child == BOARD_NOBODY) {
        board_post(board, input, stack->size, stack->has_more);
        return input;
    }
    fold(board, stack, role->folds, input, NULL);

    char *room = board_reserve(board, (size_t)stack->depth * stack->size, false);
    for (int place = 0; place < stack->depth; place++)
        memcpy(room + (size_t)place * stack->size, stack->operands[place], stack->size);
    board_publish(board);
    return room;
}

static void reduce_in_tree(struct board *board, struct stack *stack, int root, const char *input,
                           char *output)
{
    const struct board_plan *plan = board->plan;
    const struct board_role *role = &plan->roles[board->group->own];
    bool finishes = root == BOARD_TO_ALL ? role->parent == BOARD_NOBODY : root == board->group->own;
    bool is_read = root != board->group->own || !plan->is_flat;
    const char *own = is_read ? post_partials(board, stack, input) : input;

    if (finishes)
        fold(board, stack, plan->top_folds, own, output);
    board_end_turn(board, finishes);
    if (root != BOARD_TO_ALL || plan->is_flat)
        return;
    if (!finishes)
        memcpy(output, board_read_bytes(board, role->parent, stack->size, false), stack->size);
    board_note_all_arrived(board);
    if (role->first_child != BOARD_NOBODY)
        board_post(board, output, stack->size, false);
    board_end_turn(board, false);
}

/* Some evenly spaced members that divide some bytes among them. */
struct team {
    int first;
    int stride;
    int count;
};

struct share {
    size_t offset;
    size_t size;
};

static struct share divide(struct share whole, size_t unit, int count, int place)
{
    size_t units = whole.size / unit;
    size_t start = units * (size_t)place / (size_t)count;

    return (struct share){whole.offset + start * unit,
                          (units * (size_t)(place + 1) / (size_t)count - start) * unit};
}

/* One turn: each has `size` bytes, and gets the reduction of its share of them. Returns how long
 * that is. */
static size_t reduce_share(struct board *board, struct stack *stack, struct team team,
                           const char *bytes, size_t size, char *result)
{
    int own = (board->group->own - team.first) / team.stride;
    struct share share =
        divide((struct share){0, size}, arithmetic_packed_size(stack->arithmetic), team.count, own);
    size_t end = share.offset + share.size;
    char *room = board_reserve(board, size, true);

    memcpy(room, bytes, share.offset);
    memcpy(room + end, bytes + end, size - end);
    board_publish(board);
    stack->size = share.size;
    stack->depth = 0;
    for (int place = 0; place < team.count; place++) {
        bool is_last = place == team.count - 1;

        stack->operands[stack->depth++] =
            (place == own ? bytes
                          : board_read_bytes(board, team.first + place * team.stride, size, true)) +
            share.offset;
        for (int pairs = place; stack->depth > 1 && (is_last || pairs % 2); pairs /= 2)
            merge(stack, is_last && stack->depth == 2 ? result : NULL);
    }
    board_end_turn(board, team.count == board->group->size);
    return share.size;
}

/* Where blocks of members share an L3, each block reduces first, and only its result leaves it. */
static int choose_block(const struct board *board)
{
    return board->plan->block > 1 && !board->plan->is_flat ? board->plan->block
                                                           : board->group->size;
}

static struct share find_share(const struct board *board, const struct stack *stack, size_t size,
                               int member)
{
    size_t unit = arithmetic_packed_size(stack->arithmetic);
    int block = choose_block(board);

    return divide(divide((struct share){0, size}, unit, block, member % block), unit,
                  board->group->size / block, member / block);
}

/* For at most one post of bytes. `output` is NULL but for a root. */
static void reduce_in_shares(struct board *board, struct stack *stack, const char *input,
                             size_t size, char *output)
{
    const struct group *group = board->group;
    int block = choose_block(board);
    struct team near = {group->own / block * block, 1, block};
    struct team far = {group->own % block, block, group->size / block};
    struct share own = find_share(board, stack, size, group->own);
    char *result = output ? output + own.offset : board->scratch->of_all;
    char *of_block = far.count > 1 ? board->scratch->of_block : result;
    size_t block_size = reduce_share(board, stack, near, input, size, of_block);

    if (far.count > 1)
        reduce_share(board, stack, far, of_block, block_size, result);
    board_post(board, result, own.size, stack->has_more);
    for (int distance = 1; output && distance < group->size; distance++) {
        int member = (group->own + distance) % group->size;
        struct share share = find_share(board, stack, size, member);

        memcpy(output + share.offset, board_read_bytes(board, member, share.size, stack->has_more),
               share.size);
    }
    board_end_turn(board, output != NULL);
}

static char *provide_stack_scratch(struct board *board)
{
    if (!board->scratch)
        board->scratch = process_allocate(board->rank->process, sizeof *board->scratch);
    return board->scratch->stack;
}

/* A root with a single other member may as well get its operand whole. */
static void reduce_long(struct board *board, struct stack *stack, int root, const char *input,
                        char *output)
{
    size_t size = stack->size;
    size_t unit = arithmetic_packed_size(stack->arithmetic);
    size_t most = BOARD_MOST_POST / unit * unit;

    stack->scratch = provide_stack_scratch(board);
    for (size_t offset = 0; offset < size; offset += most) {
        size_t length = size - offset < most ? size - offset : most;
        char *result = output ? output + offset : NULL;

        stack->size = length;
        stack->has_more = offset + length < size;
        if (board->group->size == 2 && root != BOARD_TO_ALL)
            reduce_in_tree(board, stack, root, input + offset, result);
        else
            reduce_in_shares(board, stack, input + offset, length, result);
    }
}

/* `output` is NULL but for a root. */
static void reduce_packed(struct board *board, struct stack *stack, int root, const char *input,
                          char *output)
{
    size_t stacked = stack->size * (size_t)board->plan->most_stacked;

    if (stack->size > MOST_IN_TREE || stacked > BOARD_MOST_POST ||
        board->plan->most_stacked > MOST_STACKED) {
        reduce_long(board, stack, root, input, output);
        return;
    }
    stack->scratch = stacked <= sizeof stack->little_scratch ? stack->little_scratch
                                                             : provide_stack_scratch(board);
    reduce_in_tree(board, stack, root, input, output);
}

void board_reduce(struct board *board, enum operation_kind kind, int root, const struct data *input,
                  const struct data *output)
{
    size_t size = input->size;
    bool has_output = root == BOARD_TO_ALL || root == board->group->own;
    bool is_plain = input->contiguous && (!has_output || output->contiguous);
    struct stack stack;

    stack.number = input->type->number;
    stack.arithmetic = &arithmetics[stack.number];
    stack.kind = kind;
    stack.size = size;
    stack.has_more = false;
    if (is_plain) {
        reduce_packed(board, &stack, root, input->contiguous,
                      has_output ? output->contiguous : NULL);
    } else {
        char *packed = process_allocate(board->rank->process, size);

        data_read(input, 0, size, packed);
        reduce_packed(board, &stack, root, packed, has_output ? packed : NULL);
        if (has_output)
            data_write(output, 0, size, packed);
        free(packed);
    }
    board_count(board, size);
}
