#include "comm/mpi/introduction.h"

#include "comm/coll/collectives.h"
#include "comm/core/foreign.h"
#include "comm/core/lifecycle.h"

#include <stdlib.h>

/* What a process tells the remote group. Its UCX address follows the jobs. */
struct card {
    uint32_t job_count;
    uint32_t address_length;
    struct numbering {
        uint64_t job;
        int64_t first; /* the process's number for that job's rank 0 */
    } jobs[];
};

/* A group's cards, each as long as the longest. */
struct cards {
    size_t stride;
    char *bytes;
};

static _Noreturn void refuse(struct rank *rank)
{
    process_abort(rank->process, 1, "another job's introduction breaks the protocol");
}

struct group *introduction_swap_groups(struct rank *rank, const struct bridge *bridge)
{
    const struct group *group = bridge->local->group;
    size_t own_size = (size_t)group->size;
    uint64_t size = bridge_swap_number(rank, bridge, own_size);

    if (size == 0 || size > INT_MAX)
        refuse(rank);

    struct identity *own = process_allocate(rank->process, own_size * sizeof *own);
    struct identity *remote = process_allocate(rank->process, size * sizeof *remote);
    int *world_ranks = process_allocate(rank->process, size * sizeof(int));
    for (int member = 0; member < group->size; member++)
        own[member] = foreign_identify(rank, group_world_rank(group, member));
    bridge_swap(rank, bridge, data_bytes(own, own_size * sizeof *own),
                data_bytes(remote, size * sizeof *remote));
    for (size_t member = 0; member < size; member++)
        world_ranks[member] = foreign_find(rank, &remote[member]);

    struct group *partners = group_create(rank, world_ranks, (int)size);
    free(own);
    free(remote);
    free(world_ranks);
    return partners;
}

static size_t measure(const struct card *card)
{
    return sizeof *card + card->job_count * sizeof(struct numbering) + card->address_length;
}

static const struct numbering *find_numbering(const struct card *card, uint64_t job)
{
    for (uint32_t i = 0; i < card->job_count; i++)
        if (card->jobs[i].job == job)
            return &card->jobs[i];
    return NULL;
}

/* The caller frees it. */
static struct card *write_card(struct rank *rank, const struct group *remote)
{
    const struct link *ucx = process_need_ucx(rank->process);
    struct card head = {(uint32_t)remote->size, (uint32_t)ucx->address_length};
    struct card *card = process_allocate(rank->process, measure(&head));

    *card = (struct card){0, head.address_length};
    for (int member = 0; member < remote->size; member++) {
        int number = group_world_rank(remote, member);
        struct identity identity = foreign_identify(rank, number);

        if (!find_numbering(card, identity.job))
            card->jobs[card->job_count++] =
                (struct numbering){identity.job, number - identity.rank};
    }
    memcpy(&card->jobs[card->job_count], ucx->address, ucx->address_length);
    return card;
}

/* In place: our own part is filled in. */
static void gather(struct rank *rank, struct communicator *local, void *all, size_t stride)
{
    struct schedule *schedule = schedule_create(rank, local);
    struct blocks blocks = blocks_regular(data_bytes(all, stride));

    allgather_among(schedule, local->group, blocks_at(&blocks, local->group->own), &blocks);
    schedule_run(schedule);
}

static struct cards gather_cards(struct rank *rank, struct communicator *local,
                                 const struct card *own)
{
    size_t count = (size_t)local->group->size;
    size_t *lengths = process_allocate(rank->process, count * sizeof *lengths);
    struct cards cards = {0};

    lengths[local->group->own] = (measure(own) + 7) / 8 * 8;
    gather(rank, local, lengths, sizeof *lengths);
    for (size_t member = 0; member < count; member++)
        cards.stride = lengths[member] > cards.stride ? lengths[member] : cards.stride;
    free(lengths);
    cards.bytes =
        memset(process_allocate(rank->process, count * cards.stride), 0, count * cards.stride);
    memcpy(cards.bytes + (size_t)local->group->own * cards.stride, own, measure(own));
    gather(rank, local, cards.bytes, cards.stride);
    return cards;
}

static void read_card(struct rank *rank, int world_rank, const struct card *card, size_t room)
{
    const struct numbering *numbering =
        measure(card) <= room ? find_numbering(card, foreign_identify(rank, 0).job) : NULL;

    if (!numbering)
        refuse(rank);
    foreign_meet(rank, world_rank, (int)(numbering->first + rank->world_rank),
                 &card->jobs[card->job_count], card->address_length);
}

void introduction_swap_cards(struct rank *rank, const struct bridge *bridge,
                             const struct group *remote)
{
    struct card *card = write_card(rank, remote);
    struct cards own = gather_cards(rank, bridge->local, card);
    size_t stride = bridge_swap_number(rank, bridge, own.stride);

    if (stride < sizeof *card || stride > INT_MAX || stride % 8 != 0)
        refuse(rank);

    char *cards = process_allocate(rank->process, (size_t)remote->size * stride);
    bridge_swap(rank, bridge,
                data_bytes(own.bytes, (size_t)bridge->local->group->size * own.stride),
                data_bytes(cards, (size_t)remote->size * stride));
    for (int member = 0; member < remote->size; member++)
        if (foreign_is(rank, group_world_rank(remote, member)))
            read_card(rank, group_world_rank(remote, member),
                      (const void *)(cards + (size_t)member * stride), stride);
    foreign_tie(rank, remote);
    free(card);
    free(own.bytes);
    free(cards);

    struct schedule *schedule = schedule_create(rank, bridge->local);
    barrier_among(schedule, bridge->local->group);
    schedule_run(schedule);
}
