#include "comm/io/domains.h"

#include <stdlib.h>

struct candidate {
    unsigned node;
    int turn; /* how many of its node come before it */
    int member;
};

static int compare_by_node(const void *left, const void *right)
{
    const struct candidate *first = left;
    const struct candidate *second = right;

    return first->node != second->node ? (first->node < second->node ? -1 : 1)
                                       : first->member - second->member;
}

static int compare_by_turn(const void *left, const void *right)
{
    const struct candidate *first = left;
    const struct candidate *second = right;

    return first->turn != second->turn ? first->turn - second->turn
                                       : first->member - second->member;
}

/* The first of each node, then the second of each, and so on. Returns how many nodes there are. */
static size_t list_candidates(const struct file *file, struct candidate *candidates)
{
    const struct group *group = file->communicator->group;
    size_t node_count = 0;

    for (int member = 0; member < group->size; member++)
        candidates[member] = (struct candidate){
            process_node_of_rank(file->rank->process, group_world_rank(group, member)), 0, member};
    qsort(candidates, (size_t)group->size, sizeof *candidates, compare_by_node);
    for (int i = 0; i < group->size; i++) {
        if (i > 0 && candidates[i].node == candidates[i - 1].node)
            candidates[i].turn = candidates[i - 1].turn + 1;
        else
            node_count++;
    }
    qsort(candidates, (size_t)group->size, sizeof *candidates, compare_by_turn);
    return node_count;
}

/* More aggregators than stripes would only compete for the same servers. */
static size_t count_aggregators(const struct file *file, size_t node_count)
{
    const struct file_hints *hints = &file->hints;
    size_t member_count = (size_t)file->communicator->group->size;

    if (hints->aggregator_count)
        return hints->aggregator_count < member_count ? hints->aggregator_count : member_count;
    return hints->stripe_count && hints->stripe_count < node_count ? hints->stripe_count
                                                                   : node_count;
}

/* The first member decides, as the members of several jobs do not know each other's nodes. */
void domains_apply_hints(struct file *file)
{
    const struct group *group = file->communicator->group;
    struct candidate *candidates =
        process_allocate(file->rank->process, (size_t)group->size * sizeof *candidates);
    struct {
        struct file_hints hints;
        size_t node_count;
    } first = {file->hints, file_is_first(file) ? list_candidates(file, candidates) : 0};

    file_broadcast(file, &first, sizeof first);
    file->hints = first.hints;
    file->has_one_node = first.node_count == 1;
    file->aggregator_count = count_aggregators(file, first.node_count);
    file_broadcast(file, candidates, file->aggregator_count * sizeof *candidates);
    file->domain = -1;
    for (size_t i = 0; i < file->aggregator_count; i++)
        if (candidates[i].member == group->own)
            file->domain = (int)i;
    free(candidates);
}

static off_t find_boundary(const struct file *file, struct range whole, size_t domain)
{
    size_t stripe = file->hints.stripe_size;
    size_t first = (size_t)whole.start / stripe;
    size_t count = ((size_t)whole.end - 1) / stripe + 1 - first;
    size_t each = (count - 1) / file->aggregator_count + 1;

    if (domain == 0)
        return whole.start;
    return domain * each < count ? (off_t)((first + domain * each) * stripe) : whole.end;
}

struct range domains_find_own(const struct file *file, struct range whole)
{
    if (file->domain < 0)
        return (struct range){0};
    return (struct range){find_boundary(file, whole, (size_t)file->domain),
                          find_boundary(file, whole, (size_t)file->domain + 1)};
}
