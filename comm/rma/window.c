#include "comm/rma/window.h"

#include "comm/coll/collectives.h"
#include "comm/coll/levels.h"

#include <stdlib.h>
#include <sys/mman.h>

struct group_entry {
    int world_rank;
    int member;
};

static void exchange_segments(struct window *window, size_t key_room)
{
    struct group *group = window->communicator->group;
    const struct region *region = &window->lease.region;
    const struct region *control = &window->control_lease.region;
    struct schedule *schedule = schedule_create(window->rank, window->communicator);

    window->segment_stride = sizeof(struct window_segment) + (key_room + 7) / 8 * 8;
    window->segments =
        process_allocate(window->rank->process, window->segment_stride * (size_t)group->size);

    struct window_segment *own =
        memset(window_segment(window, group->own), 0, window->segment_stride);
    *own = (struct window_segment){.base = (uintptr_t)window->base,
                                   .size = (size_t)window->size,
                                   .unit = (uint32_t)window->unit,
                                   .index = window->index,
                                   .control = (uintptr_t)window->control.start,
                                   .key_length = (uint32_t)region->key_length,
                                   .control_key_length = (uint32_t)control->key_length};
    if (region->key_length > 0)
        memcpy(own->key, region->key, region->key_length);
    if (control->key_length > 0)
        memcpy(own->key + region->key_length, control->key, control->key_length);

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

/* A progress thread serves packets sooner than an origin makes its round trips. */
static bool wants_network(struct window *window)
{
    struct process *process = window->rank->process;

    if (!process_began_ucx(process) || process->settings.atomics == ATOMICS_CPU ||
        window->flavour == WINDOW_DYNAMIC || window->flavour == WINDOW_SHARED)
        return false;
    return process->settings.atomics == ATOMICS_NETWORK ||
           (!process->settings.progress_thread &&
            !levels_is_near(window->rank, window->communicator->group) &&
            process_network_endpoint(process, process->host.process)->has_atomics);
}

/* Memory that cannot be registered has no key, and is reached by packets. */
static void register_memory(struct window *window)
{
    struct process *process = window->rank->process;
    struct link *ucx = process->links[LINK_UCX];
    bool is_empty = !window->base || window->size == 0;

    if (ucx &&
        (is_empty ||
         memory_lease(process, ucx, window->base, (size_t)window->size, &window->lease)) &&
        wants_network(window))
        memory_lease(process, ucx, window->control.start, window->control.size,
                     &window->control_lease);
}

/* A virtual rank's memory must move with it. */
static void *allocate_part(struct process *process, size_t size)
{
    return process->hosting ? process->hosting->allocate(size)
                            : memory_allocate(process, size, true);
}

/* One that does not run is leaving the process, with all its memory. */
static void free_part(struct rank *rank, void *base)
{
    const struct hosting *hosting = rank->process->hosting;

    if (!hosting)
        memory_free(rank->process, base);
    else if (hosting->running == rank)
        hosting->deallocate(base);
}

static bool open_memory(struct window *window)
{
    struct process *process = window->rank->process;

    window->control = memory_share(process, sizeof(struct window_control));

    bool is_missing =
        !window->control.start || (window->flavour == WINDOW_ALLOCATED &&
                                   !(window->base = allocate_part(process, (size_t)window->size)));
    if (!is_missing)
        register_memory(window);

    uint64_t key_room =
        find_largest(window, is_missing ? UINT64_MAX
                                        : window->lease.region.key_length +
                                              window->control_lease.region.key_length);
    if (key_room > 2 * LINK_MOST_KEY)
        return false;
    if (key_room > 0)
        window->uses_network = !find_largest(window, !window->control_lease.owner);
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
    memory_return(&window->control_lease);
    if (window->flavour == WINDOW_ALLOCATED && window->base)
        free_part(window->rank, window->base);
    if (window->mapping)
        munmap(window->mapping, window->mapping_size + 1);
    if (window->control.start)
        attachments_clear(&window->attachments, window_published(window));
    memory_unshare(window->rank->process, window->control);
    if (!list_is_empty(&window->lock_waiters))
        progress_remove_hook(&window->granting);
    while (!list_is_empty(&window->lock_waiters))
        free(list_take_first(&window->lock_waiters));
    while (!list_is_empty(&window->known_targets)) {
        struct target *target =
            OWNER_OF(list_take_first(&window->known_targets), struct target, node);

        free(target->attachments.runs);
        free(target);
    }
    table_remove(&window->rank->windows, window->index);
    group_release(window->started);
    communicator_release(window->communicator);
    free(window->targets);
    free(window->segments);
    free(window->members);
    free(window);
}

/* A dynamic window's memory is wherever its owner's process has it. */
void window_survey(struct target *target)
{
    const struct window *window = target->window;
    const struct window_segment *segment = window_segment(window, target->member);
    struct process *process = window->rank->process;
    int other = target->peer->world_rank;

    target->is_surveyed = true;
    target->control = memory_map(process, other, segment->control, sizeof *target->control);
    if (window_find_mapped(window, target->member, &target->base)) {
        target->is_mapped = true;
    } else {
        target->base = memory_map(process, other, segment->base, segment->size);
        target->is_mapped =
            target->base || process_of_rank(process, other) == process->host.process;
    }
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

static int compare_entries(const void *left, const void *right)
{
    return ((const struct group_entry *)left)->world_rank -
           ((const struct group_entry *)right)->world_rank;
}

int window_find_member(struct window *window, int world_rank)
{
    const struct group *group = window->communicator->group;
    size_t count = (size_t)group->size;

    if (!group->members)
        return group_find(group, world_rank);
    if (!window->members) {
        window->members = process_allocate(window->rank->process, count * sizeof *window->members);
        for (int member = 0; member < group->size; member++)
            window->members[member] = (struct group_entry){group->members[member], member};
        qsort(window->members, count, sizeof *window->members, compare_entries);
    }

    const struct group_entry *found =
        bsearch(&(struct group_entry){.world_rank = world_rank}, window->members, count,
                sizeof *found, compare_entries);
    return found ? found->member : GROUP_ABSENT;
}

bool window_holds(const struct window *window, struct run run)
{
    return run_holds((struct run){0, (size_t)window->size}, run) ||
           attachments_hold(&window->attachments, run);
}
