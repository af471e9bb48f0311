#include "affinity/request/request.h"

#include <stdlib.h>

bool map_names(const struct map *map, enum level level)
{
    for (unsigned i = 0; i < map->length; i++)
        if (map->levels[i] == level)
            return true;
    return false;
}

unsigned request_find_role(const struct request *request, unsigned rank)
{
    unsigned number = 0;

    while (number < request->role_count && !hwloc_bitmap_isset(request->roles[number].ranks, rank))
        number++;
    return number;
}

bool request_check_ranks(const struct request *request, unsigned rank_count, struct error *error)
{
    for (unsigned i = 0; i < request->role_count; i++) {
        int last = hwloc_bitmap_last(request->roles[i].ranks);

        if (last >= (int)rank_count)
            return error_malformed(error,
                                   "%sroles names rank %d, and there %s only %u, numbered from 0. "
                                   "Ask for more ranks, or change the role",
                                   request->prefix, last, rank_count == 1 ? "is" : "are",
                                   rank_count);
    }
    return true;
}

static bool holds_for_any(const struct request *request, bool (*holds)(const struct request *))
{
    for (unsigned i = 0; i <= request->role_count; i++)
        if (holds(request_role(request, i)))
            return true;
    return false;
}

static bool has_gpu_map(const struct request *request)
{
    return request->map.kind == MAP_GPU;
}

static bool gives_devices(const struct request *request)
{
    return request_gives_gpus(request) || request->nic_count > 0;
}

bool request_maps_by_gpu(const struct request *request)
{
    return holds_for_any(request, has_gpu_map);
}

bool request_wants_gpus(const struct request *request)
{
    return holds_for_any(request, request_gives_gpus);
}

bool request_wants_devices(const struct request *request)
{
    return holds_for_any(request, gives_devices);
}

void request_default_level(struct request *request)
{
    if (!request->has_bind)
        request->bind_level = request->map.levels[0] == LEVEL_THREAD ? LEVEL_THREAD : LEVEL_CORE;
}

struct launcher_terms request_add_terms(struct request *request, struct launcher_terms terms)
{
    struct launcher_terms applied = {0};

    for (unsigned i = 0; i <= request->role_count; i++) {
        struct request *role = request_role(request, i);
        unsigned *node_limit = &role->limits[LEVEL_NODE];

        if (terms.cpus_per_task && !role->has_bind) {
            role->has_bind = true;
            role->bind_level = LEVEL_THREAD;
            role->bind_width = applied.cpus_per_task = terms.cpus_per_task;
        }
        if (terms.tasks_per_node && (!*node_limit || terms.tasks_per_node < *node_limit))
            *node_limit = applied.tasks_per_node = terms.tasks_per_node;
        if (terms.threads_per_core && !role->smt)
            role->smt = applied.threads_per_core = terms.threads_per_core;
    }
    return applied;
}

void request_clear(struct request *request)
{
    for (unsigned i = 0; i <= request->role_count; i++) {
        hwloc_bitmap_free(request_role(request, i)->cpus);
        hwloc_bitmap_free(request_role(request, i)->ranks);
    }
    free(request->roles);
    request->cpus = request->ranks = NULL;
    request->roles = NULL;
    request->role_count = 0;
}
