/* Waiting at a board.
 *
 * A member that is about to sleep notes whom it awaits, and puts its name at that one's stand. If
 * several do, the stand only says so. That one then wakes them by a packet. */
#include "comm/coll/board.h"

#include "comm/core/outbox.h"

enum {
    LOOKS_BETWEEN_POLLS = 32,
    TURNS_BETWEEN_POLLS = 8,
    SEVERAL = -1
};

static void wake_member(struct board *board, int member)
{
    struct rank *rank = board->rank;
    const struct hosting *hosting = rank->process->hosting;
    int other = group_world_rank(board->group, member);

    if (hosting && hosting->ranks[other])
        rank_wake(hosting->ranks[other]);
    else
        outbox_press_range(rank_peer(rank, other), PACKET_WAKE, (struct range_packet){0});
}

void board_wake(struct board *board)
{
    int sleeper = atomic_exchange(&board->own->sleeper, 0);

    if (sleeper != SEVERAL)
        wake_member(board, sleeper - 1);
    for (int member = 0; sleeper == SEVERAL && member < board->group->size; member++)
        if (board->awaited[member] == 1 + board->group->own)
            wake_member(board, member);
}

static void ask_to_be_woken(struct board *board, int member)
{
    _Atomic int *sleeper = &board->stands[member].sleeper;
    int name = 1 + board->group->own;
    int other = 0;

    board->awaited[board->group->own] = 1 + member;
    if (!atomic_compare_exchange_strong(sleeper, &other, name) && other != name)
        *sleeper = SEVERAL;
}

static bool watch(const _Atomic uint64_t *word, uint64_t least, unsigned looks)
{
    for (; looks > 0; looks--) {
        if (*word >= least)
            return true;
        progress_pause();
    }
    return false;
}

void board_await(struct board *board, int member, const _Atomic uint64_t *word, uint64_t least)
{
    struct process *process = board->rank->process;
    bool has_asked = false;

    process_note_work(process);
    progress_begin_wait(board->rank);
    for (;; progress_wait(board->rank, WAIT_FOR_LINKS)) {
        if (progress_is_drowsy(process)) {
            ask_to_be_woken(board, member);
            has_asked = true;
        }
        if (watch(word, least, process->crowding || process->hosting ? 1 : LOOKS_BETWEEN_POLLS))
            break;
    }
    progress_end_wait(board->rank, AWAITS_COLLECTIVE);
    if (has_asked)
        board->awaited[board->group->own] = 0;
}

/* We have finished the turn before this one ourselves. */
static void await_finishing(struct board *board, uint64_t turn)
{
    uint64_t least = board->turn - 1;

    for (int member = 0; member < board->group->size; member++) {
        const _Atomic uint64_t *finished = &board->stands[member].finished;

        if (*finished < turn)
            board_await(board, member, finished, turn);

        uint64_t seen = *finished;
        least = seen < least ? seen : least;
    }
    board->all_finished = least;
}

/* A post that would run over the bulk's end starts at its beginning. */
void board_make_room(struct board *board, size_t length)
{
    struct post *post = board_post_of(board, board->own);
    size_t rounded = (length + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    size_t offset = board->bulk_used % BOARD_BULK_BYTES;

    if (board->turn - board->all_finished > BOARD_TURNS)
        await_finishing(board, board->turn - BOARD_TURNS);
    if (length <= sizeof post->bytes)
        return;
    if (offset + rounded > BOARD_BULK_BYTES) {
        board->bulk_used += BOARD_BULK_BYTES - offset;
        offset = 0;
    }
    board->bulk_used += rounded;
    while (board->bulk_used - board->bulk_before[(board->all_finished + 1) % BOARD_TURNS] >
           BOARD_BULK_BYTES)
        await_finishing(board, board->all_finished + 1);
    post->offset = (uint32_t)offset;
}

/* A member that always comes last never waits, and must still serve the other ranks. */
void board_end_turn(struct board *board, bool has_met_all)
{
    if (has_met_all)
        board->all_finished = board->turn - 1;
    board_announce(board, &board->own->finished);
    board->bulk_before[++board->turn % BOARD_TURNS] = board->bulk_used;
    if (board->turn % TURNS_BETWEEN_POLLS == 0) {
        progress_poll(board->rank->process);
        progress_advance(board->rank);
    }
}
