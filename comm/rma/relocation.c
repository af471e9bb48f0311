#include "comm/rma/relocation.h"

#include <stdlib.h>

static char *allocate_segments(const struct window *window, size_t stride)
{
    size_t size = stride * (size_t)window->communicator->group->size;

    return memset(process_allocate(window->rank->process, size), 0, size);
}

void window_settle(struct window *window)
{
    struct process *process = window->rank->process;

    list_init(&window->known_targets);
    list_init(&window->lock_waiters);
    window->segment_stride = sizeof(struct window_segment);
    window->segments = allocate_segments(window, window->segment_stride);
    window->targets = calloc((size_t)window->communicator->group->size, sizeof(struct target *));
    window->control = memory_share(process, sizeof(struct window_control));
    if (!window->targets || !window->control.start)
        process_abort(process, 1, "out of memory for a window");
    if (process->links[LINK_UCX] && window->base && window->size > 0)
        memory_lease(process, process->links[LINK_UCX], window->base, (size_t)window->size,
                     &window->lease);
}

struct window_notice window_give_notice(const struct window *window)
{
    const struct region *region = &window->lease.region;
    struct window_notice notice = {window->rank->world_rank, window->index,
                                   (uintptr_t)window->control.start, (uint32_t)region->key_length,
                                   ""};

    if (region->key_length > 0)
        memcpy(notice.key, region->key, region->key_length);
    return notice;
}

static int compare(const void *left, const void *right)
{
    const struct window_notice *first = left;
    const struct window_notice *second = right;

    return first->world_rank != second->world_rank ? first->world_rank - second->world_rank
                                                   : (int)first->index - (int)second->index;
}

void window_sort_notices(struct window_notice *notices, size_t count)
{
    qsort(notices, count, sizeof *notices, compare);
}

static const struct window_notice *find_notice(const struct window *window, int member,
                                               const struct window_notice *notices, size_t count)
{
    struct window_notice wanted = {.world_rank =
                                       group_world_rank(window->communicator->group, member),
                                   .index = window_segment(window, member)->index};
    const struct window_notice *notice = bsearch(&wanted, notices, count, sizeof wanted, compare);

    if (!notice)
        process_abort(window->rank->process, 1, "rank %d has left a window that others still have",
                      wanted.world_rank);
    return notice;
}

static void renew_segments(struct window *window, const struct window_notice *notices, size_t count)
{
    int size = window->communicator->group->size;
    size_t key_room = 0;

    for (int member = 0; member < size; member++) {
        size_t length = find_notice(window, member, notices, count)->key_length;

        key_room = length > key_room ? length : key_room;
    }

    size_t stride = sizeof(struct window_segment) + (key_room + 7) / 8 * 8;
    char *segments = allocate_segments(window, stride);
    for (int member = 0; member < size; member++) {
        const struct window_notice *notice = find_notice(window, member, notices, count);
        struct window_segment *segment = (void *)(segments + (size_t)member * stride);

        *segment = *window_segment(window, member);
        segment->control = notice->control;
        segment->key_length = notice->key_length;
        segment->control_key_length = 0;
        memcpy(segment->key, notice->key, notice->key_length);
    }
    free(window->segments);
    window->segments = segments;
    window->segment_stride = stride;
}

void window_relink(struct window *window, const struct window_notice *notices, size_t count)
{
    renew_segments(window, notices, count);
    window->uses_network = false;
    memory_return(&window->control_lease);
    LIST_FOR_EACH (node, &window->known_targets) {
        struct target *target = OWNER_OF(node, struct target, node);

        free(target->attachments.runs);
        target->attachments = (struct known_attachments){0};
        target->network = NULL;
        window_survey(target);
    }
}
