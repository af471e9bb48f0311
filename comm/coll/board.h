/* A board is shared memory in which a communicator's members on one node carry out its blocking
 * collectives, without messages. Those come one at a time, and in the same order for all.
 *
 * A collective takes one turn or several. In a turn, each member may post some bytes at its own
 * stand, and read what others have posted. It may be many turns ahead of its readers. */
#ifndef COMM_COLL_BOARD_H
#define COMM_COLL_BOARD_H

#include "comm/coll/board_plan.h"
#include "comm/coll/schedule.h"
#include "comm/link/inbox.h"

enum {
    BOARD_TURNS = 64,
    BOARD_MOST_POST = 32768,
    BOARD_BULK_BYTES = 4 * BOARD_MOST_POST /* for each member */
};

/* A longer one has its bytes in the member's bulk. */
struct post {
    _Atomic uint64_t turn;
    uint32_t offset;
    uint16_t length;
    bool has_more; /* the next turn goes on with the same data */
    alignas(max_align_t) char bytes[CACHE_LINE - 2 * sizeof(uint64_t)];
};

struct stand {
    alignas(2 * CACHE_LINE) _Atomic uint64_t finished; /* the last turn that it has */
    alignas(2 * CACHE_LINE) _Atomic int sleeper;       /* who waits for it; see board.c */
    alignas(2 * CACHE_LINE) struct post posts[BOARD_TURNS];
};

/* A member's view of it. */
struct board {
    struct rank *rank;
    struct group *group;
    unsigned placement; /* the process's, when this was made */
    unsigned requests;  /* for it, while it is not set up */
    bool has_failed;
    bool is_truncated;     /* the members' sizes have disagreed, and nobody has been told yet */
    struct counter *given; /* see board_count() */
    struct board_scratch *scratch; /* for reductions; NULL until used */

    /* The shared memory. */
    _Atomic int *users; /* NULL until it is set up */
    const struct board_plan *plan;
    _Atomic int *awaited; /* by each member */
    struct stand *stands;
    char *bulk;

    struct stand *own;
    uint64_t turn;
    uint64_t all_finished; /* as far as we know */
    uint64_t bulk_used;    /* in all turns so far, and */
    uint64_t bulk_before[BOARD_TURNS];
};

/* For the next. */
struct board *board_find_anew(struct schedule *schedule, struct group *group, bool is_urgent);

static inline bool board_is_ready(const struct board *board, const struct group *group)
{
    return board && board->group == group && board->users &&
           board->placement == board->rank->process->placement;
}

/* The board for a collective's part among a group, or NULL if that must go by messages. All members
 * of the group call it alike. Setting it up takes a few rounds of messages, which many
 * communicators would never earn back. So that waits until it has been asked for a few times,
 * unless it is urgent. The schedule's steps so far are complete if there is one. */
static inline struct board *board_find(struct schedule *schedule, struct group *group,
                                       bool is_urgent)
{
    struct board *board = schedule->communicator->board;

    if (!schedule->is_blocking)
        return NULL;
    if (!board_is_ready(board, group))
        board = board_find_anew(schedule, group, is_urgent);
    if (board)
        schedule_settle(schedule);
    return board;
}

/* Before the links close. */
void boards_close(struct process *process);

/* For the next three. */
void board_make_room(struct board *board, size_t length);
void board_wake(struct board *board);
void board_await(struct board *board, int member, const _Atomic uint64_t *word, uint64_t least);

static inline struct post *board_post_of(const struct board *board, struct stand *stand)
{
    return &stand->posts[board->turn % BOARD_TURNS];
}

static inline char *board_bytes(const struct board *board, int member, const struct post *post)
{
    return post->length <= sizeof post->bytes
               ? (char *)post->bytes
               : board->bulk + (size_t)member * BOARD_BULK_BYTES + post->offset % BOARD_BULK_BYTES;
}

/* Room for this turn's post, of up to BOARD_MOST_POST bytes. Fill it, and publish it. */
static inline char *board_reserve(struct board *board, size_t length, bool has_more)
{
    struct post *post = board_post_of(board, board->own);

    if (length > sizeof post->bytes || board->turn - board->all_finished > BOARD_TURNS)
        board_make_room(board, length);
    post->length = (uint16_t)length;
    post->has_more = has_more;
    return length <= sizeof post->bytes ? post->bytes : board_bytes(board, board->group->own, post);
}

/* A virtual rank sleeps until it is woken, so it must not be missed. A process looks again. */
static inline void board_announce(struct board *board, _Atomic uint64_t *word)
{
    atomic_store_explicit(word, board->turn, memory_order_release);
    if (board->rank->process->hosting)
        atomic_thread_fence(memory_order_seq_cst);
    if (atomic_load_explicit(&board->own->sleeper, memory_order_relaxed))
        board_wake(board);
}

static inline void board_publish(struct board *board)
{
    board_announce(board, &board_post_of(board, board->own)->turn);
}

static inline void board_post(struct board *board, const void *bytes, size_t length, bool has_more)
{
    data_copy_bytes(board_reserve(board, length, has_more), bytes, length);
    board_publish(board);
}

/* Waits for a member's post of this turn. */
static inline const struct post *board_read(struct board *board, int member)
{
    const struct post *post = board_post_of(board, &board->stands[member]);

    if (atomic_load_explicit(&post->turn, memory_order_acquire) < board->turn)
        board_await(board, member, &post->turn, board->turn);
    return post;
}

/* For the turn after one in which all have arrived at the top, once word of that has come down. */
static inline void board_note_all_arrived(struct board *board)
{
    board->all_finished = board->turn - 2;
}

/* `has_met_all` is true if all are known to have begun the turn. */
void board_end_turn(struct board *board, bool has_met_all);

#endif
