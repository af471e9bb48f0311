#include "affinity/layout/engine.h"

#include "affinity/layout/gpu_cores.h"
#include "affinity/layout/gpu_map.h"
#include "affinity/layout/leftover.h"
#include "affinity/layout/level_map.h"
#include "affinity/layout/resources.h"

#include <stdlib.h>
#include <string.h>

static bool check_roles(const struct role *roles, unsigned role_count, unsigned rank_count,
                        struct error *error)
{
    for (unsigned i = 0; i < role_count; i++)
        if (roles[i].ranks && hwloc_bitmap_next(roles[i].ranks, (int)rank_count - 1) >= 0)
            return error_malformed(error, "a role has a rank beyond the job's %u", rank_count);
    for (unsigned rank = 0; rank < rank_count; rank++) {
        unsigned count = 0;

        for (unsigned i = 0; i < role_count; i++)
            count += role_has_rank(&roles[i], rank);
        if (count != 1)
            return error_malformed(error, "rank %u is in %u roles, and must be in one", rank,
                                   count);
    }
    return true;
}

/* The role's ranks take the places of `part` in ascending order, and its bindings move over. */
static bool take_part(struct layout *layout, struct layout *part, const struct role *role)
{
    unsigned first = layout->binding_count;
    struct binding *bindings =
        reallocarray(layout->bindings, first + part->binding_count + 1, sizeof *bindings);

    if (!bindings)
        return false;
    memcpy(bindings + first, part->bindings, part->binding_count * sizeof *bindings);
    layout->bindings = bindings;
    layout->binding_count += part->binding_count;
    part->binding_count = 0;
    memcpy(layout->coincides_with, part->coincides_with, sizeof part->coincides_with);

    for (unsigned rank = 0, place = 0; place < part->rank_count; rank++) {
        if (!role_has_rank(role, rank))
            continue;
        layout->ranks[rank] = part->ranks[place++];
        layout->ranks[rank].binding += first;
    }
    return true;
}

static bool make_ranks(struct layout *layout, unsigned rank_count)
{
    layout->ranks = calloc(rank_count + 1, sizeof *layout->ranks);
    layout->rank_count = layout->ranks ? rank_count : 0;
    for (unsigned rank = 0; rank < layout->rank_count; rank++)
        layout->ranks[rank].gpu = layout->ranks[rank].nic = NO_DEVICE;
    return layout->ranks != NULL;
}

static bool place_role(struct layout *layout, const struct role *role,
                       const struct machine *machines, unsigned job_rank_count, struct error *error)
{
    const struct request *request = role->request;
    unsigned count = role->ranks ? (unsigned)hwloc_bitmap_weight(role->ranks) : job_rank_count;
    struct layout *part = layout_create_empty(machines, layout->node_count);
    bool placed = !part                 ? error_no_memory(error)
                  : request->map.by_gpu ? gpu_map_place(part, request, count, error)
                                        : level_map_place(part, request, count, error);

    placed = placed && (((layout->ranks ||
                          make_ranks(layout, job_rank_count ? job_rank_count : part->rank_count)) &&
                         take_part(layout, part, role)) ||
                        error_no_memory(error));
    layout_destroy(part);
    return placed && resources_assign(layout, role, error);
}

struct layout *layout_create_for_roles(const struct role *roles, unsigned role_count,
                                       const struct machine *machines, unsigned node_count,
                                       unsigned rank_count, struct error *error)
{
    struct layout *layout = layout_create_empty(machines, node_count);
    struct leftover leftover = {.machines = machines};
    bool placed =
        layout ? check_roles(roles, role_count, rank_count, error) : error_no_memory(error);

    for (unsigned i = 0; placed && i < role_count; i++) {
        if (roles[i].ranks && hwloc_bitmap_iszero(roles[i].ranks))
            continue;
        placed = place_role(layout, &roles[i], leftover.machines, rank_count, error) &&
                 (i + 1 == role_count || leftover_subtract(&leftover, layout, &roles[i]) ||
                  error_no_memory(error));
    }
    leftover_clear(&leftover);
    if (placed)
        return layout;
    layout_destroy(layout);
    return NULL;
}

struct layout *layout_create(const struct request *request, const struct machine *machines,
                             unsigned node_count, unsigned rank_count, struct error *error)
{
    return layout_create_for_roles(&(struct role){.request = request}, 1, machines, node_count,
                                   rank_count, error);
}

struct layout *layout_beside_gpus(const struct request *request, const struct machine *machine,
                                  const unsigned *gpus, unsigned rank_count, struct error *error)
{
    struct layout *layout = layout_create_empty(machine, 1);
    bool placed = layout && layout_make_room(layout, rank_count)
                      ? gpu_cores_divide(layout, 0, gpus, rank_count, request, error)
                      : error_no_memory(error);

    return resources_finish(layout, placed, request, error);
}

bool layout_give_gpus(struct layout *layout, const struct request *request, const unsigned *gpus,
                      struct error *error)
{
    for (unsigned rank = 0; rank < layout->rank_count; rank++)
        layout->ranks[rank].gpu = (short)gpus[rank];
    return resources_assign_nics(layout, &(struct role){.request = request}, error);
}
