#include "affinity/request/request.h"

bool map_names(const struct map *map, enum level level)
{
    for (unsigned i = 0; i < map->length; i++)
        if (map->levels[i] == level)
            return true;
    return false;
}

void request_clear(struct request *request)
{
    hwloc_bitmap_free(request->cpus);
    request->cpus = NULL;
}
