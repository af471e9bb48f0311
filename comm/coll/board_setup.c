/* A board lies in the memory of its first member, who plans it and invites the others. Each leaves
 * it in its own time, so the process keeps the memory, and uses it again once all have. */
#include "comm/coll/board.h"

#include "comm/coll/levels.h"
#include "comm/coll/patterns.h"

#include <stdlib.h>

enum {
    REQUESTS_BEFORE_SETTING_UP = 8,
    MOST_SPARES = 4,
    PAGE = 4096
};

/* Its first bytes count its users. */
struct board_memory {
    struct list node;
    struct shared_block block;
};

struct invitation {
    uint64_t address; /* 0 if there is no memory */
    uint64_t plan_size;
};

/* Offsets in the memory. */
struct layout {
    size_t plan;
    size_t awaited;
    size_t stands;
    size_t bulk;
    size_t end;
};

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* The end leaves room for reading too much, which members whose counts disagree may do. */
static struct layout lay_out(size_t plan_size, size_t count)
{
    struct layout layout = {.plan = alignof(struct stand)};

    layout.awaited = round_up(layout.plan + plan_size, alignof(struct stand));
    layout.stands = round_up(layout.awaited + count * sizeof(int), alignof(struct stand));
    layout.bulk = round_up(layout.stands + count * sizeof(struct stand), PAGE);
    layout.end = layout.bulk + count * BOARD_BULK_BYTES + 2 * BOARD_MOST_POST;
    return layout;
}

static void free_memory(struct process *process, struct board_memory *memory)
{
    list_remove(&memory->node);
    memory_unshare(process, memory->block);
    free(memory);
}

/* It looks at a few of the oldest, and puts those that are in use last. */
static void *provide_memory(struct process *process, struct layout layout)
{
    struct board_memory *memory;

    for (int looks = 0; looks < MOST_SPARES && !list_is_empty(&process->boards); looks++) {
        memory = OWNER_OF(list_take_first(&process->boards), struct board_memory, node);
        list_append(&process->boards, &memory->node);
        if (*(_Atomic int *)memory->block.start > 0)
            continue;
        if (memory->block.size >= layout.end)
            return memset(memory->block.start, 0, layout.bulk);
        free_memory(process, memory);
    }
    memory = process_allocate(process, sizeof *memory);
    memory->block = memory_share(process, layout.end);
    if (!memory->block.start) {
        free(memory);
        return NULL;
    }
    list_append(&process->boards, &memory->node);
    return memory->block.start;
}

void boards_close(struct process *process)
{
    while (!list_is_empty(&process->boards))
        free_memory(process, OWNER_OF(process->boards.next, struct board_memory, node));
}

static struct invitation found(struct process *process, const struct board_place *places, int count)
{
    struct board_plan *plan = board_plan_create(places, count);
    struct invitation invitation = {0};

    if (!plan)
        return invitation;

    struct layout layout = lay_out(plan->size, (size_t)count);
    char *start = provide_memory(process, layout);
    if (start) {
        *(_Atomic int *)(void *)start = count;
        memcpy(start + layout.plan, plan, plan->size);
        invitation = (struct invitation){(uintptr_t)start, plan->size};
    }
    free(plan);
    return invitation;
}

static struct board_place find_own_place(struct process *process)
{
    if (!process->has_locality)
        process->locality = locality_find();
    process->has_locality = true;
    return (struct board_place){
        {(int)process->host.process, process->locality.l3, process->locality.numa_node}};
}

/* A few members are all at the top, wherever they are. */
static struct invitation invite(struct schedule *schedule, const struct group *group)
{
    struct process *process = schedule->rank->process;
    struct board_place *places = calloc((size_t)group->size, sizeof *places);
    struct invitation invitation = {0};

    if (!places)
        process_abort(process, 1, "out of memory in a collective");
    if (group->size > BOARD_MOST_PEERS) {
        places[group->own] = find_own_place(process);
        tree_gather(schedule, group, 0,
                    &(struct partition){data_bytes(places, (size_t)group->size * sizeof *places),
                                        sizeof *places, NULL});
        schedule_settle(schedule);
    }
    if (group->own == 0)
        invitation = found(process, places, group->size);
    free(places);
    tree_broadcast(schedule, group, 0, data_bytes(&invitation, sizeof invitation));
    schedule_settle(schedule);
    return invitation;
}

/* Each member hears of twice as many in each round. */
static bool is_true_for_all(struct schedule *schedule, const struct group *group, bool is_true)
{
    for (int distance = 1; distance < group->size; distance *= 2) {
        bool heard = false;

        schedule_send(schedule, group, circle_step(group, distance), data_bytes(&is_true, 1));
        schedule_receive(schedule, group, circle_step(group, -distance), data_bytes(&heard, 1));
        schedule_settle(schedule);
        is_true = is_true && heard;
    }
    return is_true;
}

static void set_up(struct schedule *schedule, struct board *board)
{
    const struct group *group = board->group;

    schedule_settle(schedule);

    struct invitation invitation = invite(schedule, group);
    struct layout layout = lay_out(invitation.plan_size, (size_t)group->size);
    char *start = invitation.address ? memory_map(board->rank->process, group_world_rank(group, 0),
                                                  invitation.address, layout.end)
                                     : NULL;

    board->has_failed = !is_true_for_all(schedule, group, start != NULL);
    if (board->has_failed && start && group->own == 0)
        *(_Atomic int *)(void *)start = 0;
    if (board->has_failed || !start)
        return;
    board->users = (void *)start;
    board->plan = (void *)(start + layout.plan);
    board->awaited = (void *)(start + layout.awaited);
    board->stands = (void *)(start + layout.stands);
    board->bulk = start + layout.bulk;
    board->own = &board->stands[group->own];
    board->turn = 1;
    board->given = &rank_peer(board->rank, board->rank->world_rank)->sent[1];
}

/* Once the links have closed, the memory is gone. */
static void leave(struct board *board)
{
    if (board->users && board->rank->process->stage != PROCESS_FINISHED)
        --*board->users;
    group_release(board->group);
    free(board->scratch);
    free(board);
}

static struct board *provide_board(struct schedule *schedule, struct group *group)
{
    struct communicator *communicator = schedule->communicator;
    struct process *process = schedule->rank->process;

    if (communicator->board && communicator->board->placement != process->placement) {
        leave(communicator->board);
        communicator->board = NULL;
    }
    if (!communicator->board) {
        communicator->board = process_allocate(process, sizeof *communicator->board);
        *communicator->board = (struct board){
            .rank = schedule->rank, .group = group_hold(group), .placement = process->placement};
        communicator->leave_board = leave;
    }
    return communicator->board;
}

struct board *board_find_anew(struct schedule *schedule, struct group *group, bool is_urgent)
{
    const struct process *process = schedule->rank->process;

    if (group->size == 1 || !process->settings.cross_memory ||
        (process->hosting && process->hosting->ranks_move_alone) ||
        communicator_is_inter(schedule->communicator) || !levels_is_near(schedule->rank, group))
        return NULL;

    struct board *board = provide_board(schedule, group);
    if (!board->users && !board->has_failed &&
        (is_urgent || board->requests++ == REQUESTS_BEFORE_SETTING_UP))
        set_up(schedule, board);
    return board->users ? board : NULL;
}
