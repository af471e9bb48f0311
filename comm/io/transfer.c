#include "comm/io/transfer.h"

#include "comm/coll/collectives.h"
#include "comm/io/aggregator.h"
#include "comm/io/answerer.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    LEAST_FOR_WORKER = 1 << 16,
    SAMPLED_SIZE = 1 << 22,
    SAMPLED_RUNS = 16,
    /* Aggregators gain nothing for runs of these lengths, or for reading a sparser range. */
    LONG_RUN = 1 << 20,
    LONG_RUN_IN_CACHE = 1 << 11,
    LEAST_DENSITY = 8,
    /* Nor if the members, each sieving by itself, read no byte more often than this. */
    MOST_REREADS = 2,
    MOST_REREADS_IN_CACHE = 8
};

/* A virtual rank has no threads, and locks do not keep a worker from its own rank. */
static bool give_to_worker(struct file_transfer *transfer)
{
    struct file *file = transfer->file;

    if (transfer->is_blocking || transfer->access.is_atomic || file->rank->process->hosting ||
        transfer->access.data.size < LEAST_FOR_WORKER ||
        (!file->worker && !(file->worker = worker_start())))
        return false;
    transfer->job.access = &transfer->access;
    transfer->hook.polls = true;
    worker_give(file->worker, &transfer->job);
    return true;
}

/* Other threads may go on meanwhile, but not while we are in a hook. */
static void access_independently(struct file_transfer *transfer)
{
    struct threads *threads = &transfer->file->rank->process->threads;
    bool lets_go =
        !transfer->is_collective && !transfer->access.is_atomic && threads_is_holder(threads);

    transfer->file->has_written |= transfer->access.writes && transfer->access.data.size > 0;
    if (give_to_worker(transfer))
        return;
    if (lets_go)
        threads_let_go(threads);
    independent_access(&transfer->access);
    if (lets_go)
        threads_take_back(threads);
}

static size_t sample_run_length(struct selection selection)
{
    struct strided_runs runs[SAMPLED_RUNS];
    size_t count = SAMPLED_RUNS;
    size_t run_count = 0;

    selection.size = selection.size < SAMPLED_SIZE ? selection.size : SAMPLED_SIZE;

    size_t size = selection_list(&selection, runs, &count);
    for (size_t i = 0; i < count; i++)
        run_count += runs[i].count;
    return run_count ? size / run_count : 0;
}

static struct summary summarise(const struct file_transfer *transfer)
{
    const struct selection *selection = &transfer->access.selection;

    if (selection->size == 0)
        return (struct summary){0};

    off_t start = view_locate(selection->view, selection->position);
    if (transfer->access.is_atomic || !selection_is_ascending(selection) || start < 0)
        return (struct summary){.must_be_independent = true};
    return (struct summary){{start, selection_find_end(selection)},
                            selection->size,
                            sample_run_length(*selection),
                            false};
}

/* The accesses of all members. */
struct total {
    struct range range;
    size_t size;
    size_t spanned;    /* the sum of their ranges' lengths */
    size_t run_length; /* the shortest of those that have gaps */
    bool must_be_independent;
};

static struct total add_up(const struct summary *summaries, int count)
{
    struct total all = {.range.start = NO_OFFSET, .run_length = SIZE_MAX};

    for (const struct summary *each = summaries; each < summaries + count; each++) {
        size_t span = (size_t)(each->range.end - each->range.start);

        all.must_be_independent |= each->must_be_independent;
        if (each->size == 0)
            continue;
        all.range.start = MIN(all.range.start, each->range.start);
        all.range.end = MAX(all.range.end, each->range.end);
        all.size += each->size;
        all.spanned += span;
        if (each->size < span)
            all.run_length = MIN(all.run_length, each->run_length);
    }
    return all;
}

static enum choice find_choice(const struct file_transfer *transfer)
{
    const struct file_hints *hints = &transfer->file->hints;

    return transfer->access.writes ? hints->aggregates_writes : hints->aggregates_reads;
}

static bool is_worth_aggregating(const struct file_transfer *transfer, const struct total *all)
{
    if (all->size == 0 || all->must_be_independent)
        return false;
    if (find_choice(transfer) == CHOICE_ENABLE)
        return true;

    size_t span = (size_t)(all->range.end - all->range.start);
    if (all->spanned <= span || all->run_length >= LONG_RUN)
        return false;
    if (transfer->access.writes)
        return true;
    if (all->size < span / LEAST_DENSITY)
        return false;
    if (transfer->file->has_one_node)
        return all->spanned / MOST_REREADS_IN_CACHE > span && all->run_length < LONG_RUN_IN_CACHE;
    return all->spanned / MOST_REREADS > span;
}

static void start_exchange(struct file_transfer *transfer, struct range whole)
{
    struct range domain = domains_find_own(transfer->file, whole);

    if (transfer->access.data.size > 0 && !transfer->has_gone_ahead)
        transfer->answerer = answerer_start(&transfer->exchange, &transfer->access);
    if (domain.start < domain.end && !(transfer->aggregator = aggregator_start(
                                           &transfer->exchange, domain, transfer->summaries)))
        transfer->aggregator_error = ENOMEM;
}

static void start_moving(struct file_transfer *transfer)
{
    struct total all = {0};

    if (transfer->summaries)
        all = add_up(transfer->summaries, transfer->file->communicator->group->size);
    if (is_worth_aggregating(transfer, &all))
        start_exchange(transfer, all.range);
    else if (!transfer->has_gone_ahead)
        access_independently(transfer);
    free(transfer->summaries);
    transfer->stage = TRANSFER_MOVING;
}

static bool try_to_end_moving(struct file_transfer *transfer)
{
    if ((transfer->job.access && !atomic_load(&transfer->job.is_done)) ||
        (transfer->aggregator &&
         !aggregator_try_to_end(transfer->aggregator, &transfer->aggregator_error)))
        return false;
    transfer->aggregator = NULL;
    transfer->hook.polls = false;
    transfer->failure =
        file_failure(transfer->file, transfer->aggregator_error ? transfer->aggregator_error
                                                                : transfer->access.error);
    if (transfer->is_collective) {
        file_add_agreement(transfer->file, transfer->agreement, &transfer->failure);
        transfer->collective = schedule_close(transfer->agreement);
    }
    transfer->stage = TRANSFER_AGREEING;
    return true;
}

/* No aggregator agrees before it has had its last answer, so no question comes after the agreement.
 */
static bool advance(struct file_transfer *transfer)
{
    bool progressed = false;

    if (transfer->stage == TRANSFER_SUMMARISING && exchange_retire(&transfer->collective)) {
        start_moving(transfer);
        progressed = true;
    }
    if (transfer->answerer)
        progressed |= answerer_advance(transfer->answerer);
    if (transfer->aggregator)
        progressed |= aggregator_advance(transfer->aggregator);
    if (transfer->stage == TRANSFER_MOVING)
        progressed |= try_to_end_moving(transfer);
    if (transfer->stage != TRANSFER_AGREEING || !exchange_retire(&transfer->collective) ||
        (transfer->answerer && !answerer_try_to_end(transfer->answerer)))
        return progressed;
    progress_remove_hook(&transfer->hook);
    transfer->file->transfers_under_way--;
    transfer->at_end(transfer);
    return true;
}

static bool advance_hook(struct progress_hook *hook)
{
    return advance(OWNER_OF(hook, struct file_transfer, hook));
}

/* A non-blocking access that needs no aggregator must not wait for the others' summaries. */
static bool may_go_ahead(const struct file_transfer *transfer, const struct summary *own)
{
    bool is_one_run = own->size == (size_t)(own->range.end - own->range.start);

    if (transfer->is_blocking)
        return false;
    return own->must_be_independent ||
           (find_choice(transfer) != CHOICE_ENABLE &&
            own->run_length >= (is_one_run ? LEAST_FOR_WORKER : LONG_RUN));
}

/* Schedules and tags are taken now, in the order in which all members start their collectives. */
static void start_collective(struct file_transfer *transfer)
{
    struct file *file = transfer->file;
    struct group *group = file->communicator->group;
    unsigned number = file->exchange_count++ % (INT32_MAX / EXCHANGE_TAG_COUNT);

    transfer->exchange =
        (struct exchange){file, transfer->access.writes, (int)number * EXCHANGE_TAG_COUNT};
    transfer->agreement = schedule_create(file->rank, file->communicator);
    if (find_choice(transfer) == CHOICE_DISABLE)
        return;

    struct schedule *schedule = schedule_create(file->rank, file->communicator);
    struct summary *summaries =
        process_allocate(file->rank->process, (size_t)group->size * sizeof *summaries);
    struct blocks all = blocks_regular(data_bytes(summaries, sizeof *summaries));
    struct summary own = summarise(transfer);

    transfer->has_gone_ahead = may_go_ahead(transfer, &own);
    summaries[group->own] = transfer->has_gone_ahead ? (struct summary){0} : own;
    allgather_among(schedule, group, data_bytes(&summaries[group->own], sizeof *summaries), &all);
    transfer->summaries = summaries;
    transfer->collective = schedule_close(schedule);
    if (transfer->has_gone_ahead)
        access_independently(transfer);
}

void transfer_start(struct file_transfer *transfer)
{
    struct file *file = transfer->file;

    transfer->access.descriptor = file->descriptor;
    transfer->access.is_atomic = file->is_atomic;
    transfer->access.sieve_size = file->hints.sieves == CHOICE_DISABLE ? 0 : file->hints.sieve_size;
    transfer->hook = (struct progress_hook){.advance = advance_hook, .may_call_program = true};
    file->transfers_under_way++;
    if (transfer->is_collective)
        start_collective(transfer);
    else
        start_moving(transfer);
    progress_add_hook(file->rank, &transfer->hook);
    advance(transfer);
}
