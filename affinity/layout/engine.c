#include "affinity/layout/engine.h"

#include "affinity/layout/even_map.h"
#include "affinity/layout/gpu_cores.h"
#include "affinity/layout/gpu_map.h"
#include "affinity/layout/leftover.h"
#include "affinity/layout/level_map.h"
#include "affinity/layout/resources.h"
#include "affinity/request/cpulist.h"

#include <stdlib.h>
#include <string.h>

/* The arrays go by request_role(). */
struct job {
    const struct request *request;
    const struct machine *machines;
    unsigned node_count;
    const struct node_tasks *tasks; /* NULL where we choose the nodes */

    unsigned counts[MOST_ROLES + 1];
    struct leftover *leftovers;
    struct layout *layouts[MOST_ROLES + 1]; /* each with only the role's ranks */
};

static unsigned find_role(const struct job *job, unsigned index)
{
    return request_find_role(job->request,
                             job->tasks && job->tasks->ranks ? job->tasks->ranks[index] : index);
}

static bool follows_greedy_role(const struct request *request, unsigned number)
{
    for (unsigned i = 0; i < number; i++)
        if (request->roles[i].map.kind == MAP_EVEN && !request->roles[i].has_bind)
            return true;
    return false;
}

/* Says which role or part an error is about, and returns false. */
static bool blame(const struct job *job, unsigned number, struct error *error)
{
    const struct request *role = request_role(job->request, number);
    struct error cause = *error;

    *error->text = '\0';
    if (role->ranks)
        error_append(error, "in the role of %s", cpulist_quote(role->ranks).text);
    else if (job->request->role_count > 0)
        error_append(error, "for the ranks of no role");
    if (number > 0)
        error_append(error, ", on the cores that earlier roles leave");
    if (role->part_count && job->layouts[number])
        error_append(error, "%sin %spart=%u/%u", *error->text ? ", " : "", role->prefix, role->part,
                     role->part_count);
    error_append(error, "%s%s", *error->text ? ": " : "", cause.text);
    if (error->kind == ERROR_UNMET && follows_greedy_role(job->request, number))
        error_append(error, ". A role with the map even takes all the cores of its nodes, unless "
                            "you give it a bind");
    return false;
}

/* The map `gpu` where the launcher has chosen. The first of a task's GPUs stands for the others. */
static bool place_beside_gpus(const struct job *job, unsigned number, struct error *error)
{
    struct layout *layout = job->layouts[number];
    struct machine with_all_gpus = *layout->machines;
    unsigned *firsts = calloc(job->counts[number], sizeof *firsts);
    unsigned count = 0;

    for (unsigned task = 0; firsts && task < job->tasks->count; task++)
        if (find_role(job, task) == number)
            firsts[count++] = (unsigned)hwloc_bitmap_first(job->tasks->gpus[task]);
    with_all_gpus.gpus = job->machines->gpus;
    layout->machines = &with_all_gpus;

    bool placed =
        firsts && layout_make_room(layout, count)
            ? gpu_cores_divide(layout, 0, firsts, count, &job->leftovers[number].request, error)
            : error_no_memory(error);
    layout->machines = job->leftovers[number].machines;
    free(firsts);
    return placed;
}

static bool place_role(struct job *job, unsigned number, bool may_choose_count, struct error *error)
{
    static bool (*const maps[])(struct layout *, const struct request *, unsigned,
                                struct error *) = {
        [MAP_LEVELS] = level_map_place, [MAP_GPU] = gpu_map_place, [MAP_EVEN] = even_map_place};
    const struct request *role = request_role(job->request, number);
    struct leftover *leftover = &job->leftovers[number];
    bool has_ranks = job->counts[number] > 0 || may_choose_count;

    if (has_ranks &&
        !leftover_make(leftover, job->machines, job->node_count, role, job->layouts, number, error))
        return false;
    if (!(job->layouts[number] = layout_create_empty(leftover->machines, job->node_count)))
        return error_no_memory(error);
    if (!has_ranks)
        return true;
    if (role->map.kind == MAP_GPU && job->tasks && job->tasks->gpus)
        return place_beside_gpus(job, number, error);
    return maps[role->map.kind](job->layouts[number], &leftover->request, job->counts[number],
                                error);
}

/* Moves a role's bindings to the whole layout. */
static void take_bindings(struct layout *layout, struct layout *own)
{
    for (unsigned rank = 0; rank < own->rank_count; rank++)
        own->ranks[rank].binding += layout->binding_count;
    for (unsigned i = 0; i < own->binding_count; i++)
        layout->bindings[layout->binding_count++] = own->bindings[i];
    own->binding_count = 0;
}

/* The map `gpu` has numbered a rank's GPU among those of its part. */
static bool take_gpu(struct layout *layout, struct rank *rank, const struct part_devices *parts,
                     hwloc_bitmap_t scratch)
{
    int gpu = hwloc_bitmap_first(rank->gpus);

    if (parts) {
        int within_part = gpu;

        for (gpu = -1; within_part >= 0; within_part--)
            gpu = hwloc_bitmap_next(parts[rank->node].gpus, gpu);
    }
    return hwloc_bitmap_only(scratch, (unsigned)gpu) == 0 &&
           layout_keep_devices(layout, scratch, &rank->gpus);
}

/* Each role's ranks take the places of its layout in ascending order. */
static bool take_ranks(struct layout *layout, const struct job *job)
{
    unsigned taken[MOST_ROLES + 1] = {0};
    hwloc_bitmap_t scratch = hwloc_bitmap_alloc();
    bool has_memory = scratch != NULL;

    for (unsigned index = 0; has_memory && index < layout->rank_count; index++) {
        unsigned number = find_role(job, index);
        struct rank *rank = &layout->ranks[index];

        *rank = job->layouts[number]->ranks[taken[number]++];
        rank->role = number;
        if (job->tasks && job->tasks->gpus)
            has_memory = layout_keep_devices(layout, job->tasks->gpus[index], &rank->gpus);
        else if (rank->gpus)
            has_memory = take_gpu(layout, rank, job->leftovers[number].parts, scratch);
    }
    hwloc_bitmap_free(scratch);
    return has_memory;
}

/* With one role on whole nodes, its layout is the whole already. */
static bool needs_joining(const struct job *job)
{
    return job->request->role_count > 0 || job->request->part_count ||
           (job->tasks && job->tasks->gpus);
}

static bool join_roles(struct layout *layout, const struct job *job, struct error *error)
{
    unsigned role_count = job->request->role_count;
    size_t binding_count = 0;

    for (unsigned i = 0; i <= role_count; i++) {
        layout->rank_count += job->layouts[i]->rank_count;
        binding_count += job->layouts[i]->binding_count;
    }
    if (!job->tasks && !request_check_ranks(job->request, layout->rank_count, error))
        return false;
    layout->ranks = calloc(layout->rank_count + 1, sizeof *layout->ranks);
    layout->bindings = calloc(binding_count + 1, sizeof *layout->bindings);
    if (!layout->ranks || !layout->bindings)
        return error_no_memory(error);
    for (unsigned i = 0; i <= role_count; i++)
        take_bindings(layout, job->layouts[i]);
    memcpy(layout->coincides_with, job->layouts[role_count]->coincides_with,
           sizeof layout->coincides_with);
    return take_ranks(layout, job) || error_no_memory(error);
}

/* Ranks add no GPUs to those that the launcher has named. */
static bool assign_resources(struct layout *layout, const struct job *job, unsigned number,
                             struct error *error)
{
    struct request role = *request_role(job->request, number);

    if (job->tasks && job->tasks->gpus)
        role.gpu_count = 0;
    return resources_assign(layout, &role, number, job->leftovers[number].parts, error);
}

static struct layout *place_job(struct job *job, unsigned rank_count, struct error *error)
{
    unsigned last = job->request->role_count;
    struct layout *layout = layout_create_empty(job->machines, job->node_count);

    job->leftovers = calloc(last + 1, sizeof *job->leftovers);

    bool placed = (layout && job->leftovers) || error_no_memory(error);
    for (unsigned i = 0; placed && i <= last; i++)
        placed = place_role(job, i, i == last && rank_count == 0, error) || blame(job, i, error);
    if (placed && needs_joining(job)) {
        placed = join_roles(layout, job, error);
    } else if (placed) {
        layout_destroy(layout);
        layout = job->layouts[0];
        job->layouts[0] = NULL;
    }
    for (unsigned i = 0; placed && i <= last; i++)
        placed = assign_resources(layout, job, i, error) || blame(job, i, error);

    for (unsigned i = 0; job->leftovers && i <= last; i++) {
        layout_destroy(job->layouts[i]);
        leftover_clear(&job->leftovers[i]);
    }
    free(job->leftovers);
    if (placed)
        return layout;
    layout_destroy(layout);
    return NULL;
}

struct layout *layout_create(const struct request *request, const struct machine *machines,
                             unsigned node_count, unsigned rank_count, struct error *error)
{
    struct job job = {.request = request, .machines = machines, .node_count = node_count};
    unsigned *others = &job.counts[request->role_count];

    if (rank_count && !request_check_ranks(request, rank_count, error))
        return NULL;
    *others = rank_count;
    for (unsigned i = 0; i < request->role_count; i++) {
        job.counts[i] = (unsigned)hwloc_bitmap_weight(request->roles[i].ranks);
        *others -= rank_count ? job.counts[i] : 0;
    }
    return place_job(&job, rank_count, error);
}

struct layout *layout_create_on_node(const struct request *request, const struct machine *machine,
                                     const struct node_tasks *tasks, struct error *error)
{
    struct job job = {.request = request, .machines = machine, .node_count = 1, .tasks = tasks};

    for (unsigned task = 0; task < tasks->count; task++)
        job.counts[find_role(&job, task)]++;
    return place_job(&job, tasks->count, error);
}

bool layout_give_gpus(struct layout *layout, const struct request *request, hwloc_bitmap_t *gpus,
                      struct error *error)
{
    bool given = true;

    for (unsigned rank = 0; given && rank < layout->rank_count; rank++)
        given = layout_keep_devices(layout, gpus[rank], &layout->ranks[rank].gpus) ||
                error_no_memory(error);
    for (unsigned i = 0; given && i <= request->role_count; i++) {
        const struct request *role = request_role(request, i);
        struct part part = {0};

        given = (!role->part_count || part_find(&part, layout->machines, role, error)) &&
                devices_assign_nics(layout, role, i, &part.devices, error);
        part_clear(&part);
    }
    return given;
}
