#include "affinity/request/request.h"

bool map_names(const struct map *map, enum level level)
{
    for (unsigned i = 0; i < map->length; i++)
        if (map->levels[i] == level)
            return true;
    return false;
}

void request_default_level(struct request *request)
{
    if (!request->has_bind)
        request->bind_level = request->map.levels[0] == LEVEL_THREAD ? LEVEL_THREAD : LEVEL_CORE;
}

void request_default_width(struct request *request, unsigned cpus_per_task)
{
    if (cpus_per_task && !request->has_bind) {
        request->bind_level = LEVEL_THREAD;
        request->bind_width = cpus_per_task;
        request->has_bind = true;
    }
}

void request_clear(struct request *request)
{
    hwloc_bitmap_free(request->cpus);
    request->cpus = NULL;
}
