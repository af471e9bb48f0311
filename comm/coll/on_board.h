/* The collectives among the members of a board. Each is over when it returns. */
#ifndef COMM_COLL_ON_BOARD_H
#define COMM_COLL_ON_BOARD_H

#include "comm/coll/board.h"
#include "comm/coll/collectives.h"

enum {
    BOARD_TO_ALL = -1, /* in place of a root */

    /* Every collective of at most so many bytes suits a board. */
    BOARD_MOST_SHORT = 512,

    /* A board copies twice. Beyond this, one copy by the kernel is faster for a single reader. */
    BOARD_MOST_FOR_A_PAIR = 1 << 22,

    /* Where all read all, the work grows with the square of the members. */
    BOARD_MOST_TO_DIVIDE = 512
};

/* board_moves.c. A barrier is arriving and then releasing, between which the first member may do
 * more. */
void board_barrier(struct board *board);
void board_arrive(struct board *board);
void board_release(struct board *board);
void board_broadcast(struct board *board, int root, struct data data);

/* The member's own block is as long as its place, or is that. */
void board_gather(struct board *board, int root, const struct data *own, const struct blocks *all);

/* For regular blocks, of which a member's all fit one post. */
void board_alltoall(struct board *board, const struct blocks *outgoing,
                    const struct blocks *incoming);

/* board_reduce.c. For a predefined operation. */
void board_reduce(struct board *board, enum operation_kind kind, int root, const struct data *input,
                  const struct data *output);

/* For all of these. Members that disagree on the number of turns would never meet again. */
static inline void board_check_turns(const struct board *board, bool do_agree)
{
    if (!do_agree)
        process_abort(board->rank->process, 1, "the ranks' counts in a collective disagree");
}

/* The bytes of a member's post, which should be as described. */
static inline const char *board_read_bytes(struct board *board, int member, size_t length,
                                           bool has_more)
{
    const struct post *post = board_read(board, member);

    board_check_turns(board, post->has_more == has_more);
    board->is_truncated |= post->length != length;
    return board_bytes(board, member, post);
}

/* What a rank gives to all counts as sent to itself, which no message of a collective is. */
static inline void board_count(struct board *board, size_t bytes)
{
    board->rank->boarded++;
    counter_add(board->given, bytes);
    rank_note_send(board->rank, RECORDED_TO_ALL, bytes);
}

#endif
