#include "comm/rma/window.h"

#include "comm/coll/collectives.h"

#include <stdlib.h>
#include <sys/mman.h>

struct attachment {
    struct list node;
    struct run run;
};

static void exchange_segments(struct window *window, size_t key_room)
{
    const struct group *group = window->communicator->group;
    const struct region *region = &window->lease.region;
    struct schedule *schedule = schedule_create(window->rank, window->communicator);

    window->segment_stride = sizeof(struct window_segment) + (key_room + 7) / 8 * 8;
    window->segments =
        process_allocate(window->rank->process, window->segment_stride * (size_t)group->size);

    struct window_segment *own =
        memset(window_segment(window, group->own), 0, window->segment_stride);
    *own = (struct window_segment){(uintptr_t)window->base, (size_t)window->size,
                                   (uint32_t)window->unit, window->index, region->key_length};
    if (region->key_length > 0)
        memcpy(own->key, region->key, region->key_length);

    struct blocks all = blocks_regular(data_bytes(window->segments, window->segment_stride));
    allgather_among(schedule, group, data_bytes(own, window->segment_stride), &all);
    schedule_run(schedule);
}

static uint64_t find_largest(struct window *window, uint64_t value)
{
    struct schedule *schedule = schedule_create(window->rank, window->communicator);
    struct datatype *type = datatype_create_basic(sizeof value, sizeof value);

    if (!type)
        process_abort(window->rank->process, 1, "out of memory for a window");
    type->number = NUMBER_UINT64;
    schedule->operation = (struct operation){.kind = OPERATION_MAX, .commutes = true};
    allreduce_among(schedule, window->communicator->group, data_describe(&value, 1, type),
                    data_describe(&value, 1, type));
    schedule_run(schedule);
    datatype_release(type);
    return value;
}

/* The members' parts follow each other without gaps. */
static bool share(struct window *window)
{
    const struct group *group = window->communicator->group;
    bool fits = true;

    for (int member = 0; member < group->size; member++) {
        struct window_segment *segment = window_segment(window, member);

        segment->base = window->mapping_size;
        fits &= !__builtin_add_overflow(segment->base, segment->size, &window->mapping_size);
    }
    return fits && !find_largest(window, !window_map_shared(window));
}

static bool open_memory(struct window *window)
{
    struct process *process = window->rank->process;
    bool is_missing = window->flavour == WINDOW_ALLOCATED &&
                      !(window->base = memory_allocate(process, (size_t)window->size, true));

    /* Memory that cannot be registered has no key, and is reached by packets. */
    if (process->links[LINK_UCX] && window->base && window->size > 0)
        memory_lease(process, process->links[LINK_UCX], window->base, (size_t)window->size,
                     &window->lease);

    uint64_t key_room =
        find_largest(window, is_missing ? UINT64_MAX : window->lease.region.key_length);
    if (key_room > LINK_MOST_KEY)
        return false;
    exchange_segments(window, key_room);
    return window->flavour != WINDOW_SHARED || share(window);
}

struct window *window_create(struct rank *rank, struct communicator *communicator,
                             const struct window_plan *plan)
{
    struct window *window = process_allocate(rank->process, sizeof *window);

    *window = (struct window){
        .rank = rank,
        .communicator = communicator,
        .flavour = (int)plan->flavour,
        .base = plan->base,
        .size = (ptrdiff_t)plan->size,
        .unit = plan->unit,
        .targets = calloc((size_t)communicator->group->size, sizeof(struct target *)),
    };
    list_init(&window->attachments);
    list_init(&window->known_targets);
    list_init(&window->lock_waiters);
    if (!window->targets || !table_add(&rank->windows, window, &window->index))
        process_abort(rank->process, 1, "out of memory for a window");
    if (open_memory(window))
        return window;
    window_destroy(window);
    return NULL;
}

void window_destroy(struct window *window)
{
    memory_return(&window->lease);
    if (window->flavour == WINDOW_ALLOCATED && window->base)
        memory_free(window->rank->process, window->base);
    if (window->mapping)
        munmap(window->mapping, window->mapping_size + 1);
    while (!list_is_empty(&window->attachments))
        free(list_take_first(&window->attachments));
    while (!list_is_empty(&window->lock_waiters))
        free(list_take_first(&window->lock_waiters));
    while (!list_is_empty(&window->known_targets))
        free(OWNER_OF(list_take_first(&window->known_targets), struct target, node));
    table_remove(&window->rank->windows, window->index);
    group_release(window->started);
    communicator_release(window->communicator);
    free(window->targets);
    free(window->segments);
    free(window);
}

struct target *window_target(struct window *window, int member)
{
    struct target *target = window->targets[member];

    if (!target) {
        target = window->targets[member] = process_allocate(window->rank->process, sizeof *target);
        *target =
            (struct target){.window = window,
                            .member = member,
                            .peer = group_peer(window->rank, window->communicator->group, member)};
        list_init(&target->queue);
        list_append(&window->known_targets, &target->node);
    }
    return target;
}

bool window_find_mapped(const struct window *window, int member, char **base)
{
    *base = window->mapping ? window->mapping + window_segment(window, member)->base : window->base;
    return window->mapping ||
           (member == window->communicator->group->own && window->flavour != WINDOW_DYNAMIC);
}

static bool run_holds(struct run outer, struct run inner)
{
    size_t offset = (size_t)inner.start - (size_t)outer.start;

    return offset <= outer.length && inner.length <= outer.length - offset;
}

bool window_attach(struct window *window, void *base, size_t size)
{
    struct run run = {(ptrdiff_t)base, size};

    LIST_FOR_EACH (node, &window->attachments) {
        struct run other = OWNER_OF(node, struct attachment, node)->run;

        if (run.start < other.start + (ptrdiff_t)other.length &&
            other.start - run.start < (ptrdiff_t)size)
            return false;
    }

    struct attachment *attachment = process_allocate(window->rank->process, sizeof *attachment);
    attachment->run = run;
    list_append(window->attachments.next, &attachment->node);
    return true;
}

bool window_detach(struct window *window, const void *base)
{
    LIST_FOR_EACH (node, &window->attachments) {
        if (OWNER_OF(node, struct attachment, node)->run.start == (ptrdiff_t)base) {
            list_remove(node);
            free(node);
            return true;
        }
    }
    return false;
}

bool window_holds(const struct window *window, struct run run)
{
    LIST_FOR_EACH (node, &window->attachments)
        if (run_holds(OWNER_OF(node, struct attachment, node)->run, run))
            return true;
    return run_holds((struct run){0, (size_t)window->size}, run);
}
