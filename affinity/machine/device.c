#include "affinity/machine/device.h"

#include "affinity/bounds.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct device *devices_add(struct devices *devices, const char *name, unsigned surrounding_count)
{
    struct device *list = reallocarray(devices->list, devices->count + 1, sizeof *list);

    if (!list)
        return NULL;
    devices->list = list;

    struct device *device = &list[devices->count++];
    *device = (struct device){
        .name = strdup(name),
        .surroundings = calloc(surrounding_count, sizeof *device->surroundings),
    };
    return device->name && device->surroundings ? device : NULL;
}

static struct span find_span(hwloc_topology_t hwloc, hwloc_obj_t object)
{
    hwloc_obj_t first =
        hwloc_get_next_obj_inside_cpuset_by_type(hwloc, object->cpuset, HWLOC_OBJ_PU, NULL);
    int count = hwloc_get_nbobjs_inside_cpuset_by_type(hwloc, object->cpuset, HWLOC_OBJ_PU);

    return first ? (struct span){first->logical_index, (unsigned)count} : (struct span){0};
}

static void list_surroundings(struct device *device, hwloc_topology_t hwloc, hwloc_obj_t object)
{
    unsigned *count = &device->surrounding_count;

    for (hwloc_obj_t around = hwloc_get_non_io_ancestor_obj(hwloc, object); around;
         around = around->parent) {
        struct span span = find_span(hwloc, around);

        if (*count == 0 || span.count > device->surroundings[*count - 1].count)
            device->surroundings[(*count)++] = span;
    }
}

/* A bridge is known by the bus below it, which is the same on all nodes that are built alike. */
static void list_bridges(struct device *device, hwloc_obj_t object)
{
    for (; object; object = object->parent) {
        if (object->type != HWLOC_OBJ_BRIDGE ||
            object->attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_HOST)
            continue;
        memmove(device->bridges + 1, device->bridges, device->bridge_count++ * sizeof(unsigned));
        device->bridges[0] = (unsigned)object->attr->bridge.downstream.pci.domain << 8 |
                             object->attr->bridge.downstream.pci.secondary_bus;
    }
}

bool devices_add_at(struct devices *devices, const struct device *model, hwloc_topology_t hwloc,
                    hwloc_obj_t object)
{
    unsigned depth = 1;

    if (devices->count == MOST_DEVICES)
        return true;
    for (hwloc_obj_t ancestor = object->parent; ancestor; ancestor = ancestor->parent)
        depth++;

    struct device *device = devices_add(devices, model->name, depth);
    if (!device || !(device->bridges = calloc(depth, sizeof *device->bridges)))
        return false;
    device->kind = model->kind;
    device->vendor = model->vendor;
    device->function = model->function;
    device->pci_name = pci_name(object);
    device->fabric = model->fabric;
    device->port = model->port;
    device->is_down = model->is_down;
    list_surroundings(device, hwloc, object);
    list_bridges(device, object);
    return true;
}

void devices_forget_uuids(struct devices *devices)
{
    for (unsigned i = 0; i < devices->count; i++)
        if (devices->list[i].kind == DEVICE_GPU)
            devices->list[i].name[0] = '\0';
}

void devices_clear(struct devices *devices)
{
    for (unsigned i = 0; i < devices->count; i++) {
        free(devices->list[i].name);
        free(devices->list[i].surroundings);
        free(devices->list[i].bridges);
    }
    free(devices->list);
    *devices = (struct devices){0};
}

unsigned device_distance(const struct device *device, hwloc_const_bitmap_t rows)
{
    for (unsigned i = 0; i < device->surrounding_count; i++) {
        struct span span = device->surroundings[i];
        int row = hwloc_bitmap_next(rows, (int)span.first - 1);

        if (row >= 0 && (unsigned)row < span.first + span.count)
            return i == 0 ? 0 : span.count;
    }
    return UINT_MAX;
}

unsigned device_count_shared_bridges(const struct device *device, const struct device *other)
{
    unsigned count = 0;

    while (count < device->bridge_count && count < other->bridge_count &&
           device->bridges[count] == other->bridges[count])
        count++;
    return count;
}

const struct device *devices_find_name(const struct devices *devices, const struct device *nic,
                                       enum device_kind kind)
{
    if (nic->kind == kind)
        return nic;
    for (const struct device *other = devices->list; other < devices->list + devices->count;
         other++)
        if (other->kind == kind && other->function == nic->function && !other->is_down)
            return other;
    return NULL;
}
