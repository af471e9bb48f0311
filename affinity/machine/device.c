#include "affinity/machine/device.h"

#include "affinity/bounds.h"
#include "common/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

void devices_clear(struct devices *devices)
{
    for (unsigned i = 0; i < devices->count; i++) {
        free(devices->list[i].name);
        free(devices->list[i].surroundings);
    }
    free(devices->list);
    *devices = (struct devices){0};
}

static enum vendor find_vendor(hwloc_obj_t function)
{
    switch (function->attr->pcidev.vendor_id) {
    case 0x10de:
        return VENDOR_NVIDIA;
    case 0x1002:
        return VENDOR_AMD;
    case 0x8086:
        return VENDOR_INTEL;
    default:
        return VENDOR_OTHER;
    }
}

/* This needs none of hwloc's plugins, which would load the vendors' libraries. */
static bool has_compute_driver(hwloc_obj_t function)
{
    const struct hwloc_pcidev_attr_s *address = &function->attr->pcidev;
    char link[sizeof "/sys/bus/pci/devices/12345678:12:12.12/driver"];
    char target[PATH_MAX] = "";

    snprintf(link, sizeof link, "/sys/bus/pci/devices/%04x:%02x:%02x.%x/driver", address->domain,
             address->bus, address->dev, address->func);
    return readlink(link, target, sizeof target - 1) > 0 &&
           (strcmp(basename(target), "nvidia") == 0 || strcmp(basename(target), "amdgpu") == 0);
}

/* hwloc names these after their library: cuda0, nvml0, rsmi0, opencl0d0, ze0. */
static bool is_compute_device(hwloc_obj_t object)
{
    static const char *const libraries[] = {"cuda", "nvml", "rsmi", "opencl", "ze"};

    if (object->type != HWLOC_OBJ_OS_DEVICE || !object->name ||
        (object->attr->osdev.type != HWLOC_OBJ_OSDEV_GPU &&
         object->attr->osdev.type != HWLOC_OBJ_OSDEV_COPROC))
        return false;
    for (size_t i = 0; i < ARRAY_LENGTH(libraries); i++)
        if (text_after(object->name, libraries[i]))
            return true;
    return false;
}

/* The class of a VGA card is not enough, as every management controller has it. */
static bool is_gpu(hwloc_topology_t hwloc, hwloc_obj_t function)
{
    unsigned class = function->attr->pcidev.class_id;

    if (class == 0x0302 || class == 0x0380 || class == 0x1200)
        return true;
    for (hwloc_obj_t child = function->io_first_child; child; child = child->next_sibling)
        if (is_compute_device(child))
            return true;
    return hwloc_topology_is_thissystem(hwloc) && has_compute_driver(function);
}

/* That of an interface, or a fabric device's first active one. */
static unsigned find_port(hwloc_obj_t object)
{
    const char *own = hwloc_obj_get_info_by_name(object, "Port");
    unsigned port = 0;

    if (own && text_to_number(own, UINT8_MAX, &port))
        return port;
    for (unsigned i = 0; i < object->infos_count; i++) {
        const char *rest = text_after(object->infos[i].name, "Port");

        if (rest && text_scan_number(&rest, UINT8_MAX, &port) && strcmp(rest, "State") == 0 &&
            strcmp(object->infos[i].value, "4") == 0)
            return port;
    }
    return 0;
}

static struct span find_span(hwloc_topology_t hwloc, hwloc_obj_t object)
{
    hwloc_obj_t first =
        hwloc_get_next_obj_inside_cpuset_by_type(hwloc, object->cpuset, HWLOC_OBJ_PU, NULL);
    int count = hwloc_get_nbobjs_inside_cpuset_by_type(hwloc, object->cpuset, HWLOC_OBJ_PU);

    return first ? (struct span){first->logical_index, (unsigned)count} : (struct span){0};
}

/* `object` is the PCI function of a GPU, or else one of its function's names. */
static bool add_device(struct devices *devices, hwloc_topology_t hwloc, hwloc_obj_t object,
                       enum device_kind kind, unsigned function)
{
    hwloc_obj_t around = hwloc_get_non_io_ancestor_obj(hwloc, object);
    unsigned depth = 0;

    if (devices->count == MOST_DEVICES)
        return true;
    for (hwloc_obj_t ancestor = around; ancestor; ancestor = ancestor->parent)
        depth++;

    struct device *device = devices_add(devices, kind == DEVICE_GPU ? "" : object->name, depth + 1);
    if (!device)
        return false;
    device->kind = kind;
    device->vendor = kind == DEVICE_GPU ? find_vendor(object) : VENDOR_OTHER;
    device->function = function;
    device->port = find_port(object);
    for (unsigned *count = &device->surrounding_count; around; around = around->parent) {
        struct span span = find_span(hwloc, around);

        if (*count == 0 || span.count > device->surroundings[*count - 1].count)
            device->surroundings[(*count)++] = span;
    }
    return true;
}

static bool add_function(struct devices *devices, hwloc_topology_t hwloc, hwloc_obj_t function)
{
    unsigned number = devices->count;
    bool added =
        !is_gpu(hwloc, function) || add_device(devices, hwloc, function, DEVICE_GPU, number);

    for (hwloc_obj_t child = function->io_first_child; child; child = child->next_sibling) {
        if (child->type != HWLOC_OBJ_OS_DEVICE || !child->name || !*child->name)
            continue;
        if (child->attr->osdev.type == HWLOC_OBJ_OSDEV_NETWORK)
            added = added && add_device(devices, hwloc, child, DEVICE_INTERFACE, number);
        else if (child->attr->osdev.type == HWLOC_OBJ_OSDEV_OPENFABRICS)
            added = added && add_device(devices, hwloc, child, DEVICE_FABRIC, number);
    }
    return added;
}

static uint64_t bus_address(hwloc_obj_t function)
{
    const struct hwloc_pcidev_attr_s *address = &function->attr->pcidev;

    return (uint64_t)address->domain << 24 | (unsigned)address->bus << 16 |
           (unsigned)address->dev << 8 | address->func;
}

static int compare_addresses(const void *left_pointer, const void *right_pointer)
{
    uint64_t left = bus_address(*(const hwloc_obj_t *)left_pointer);
    uint64_t right = bus_address(*(const hwloc_obj_t *)right_pointer);

    return (left > right) - (left < right);
}

bool devices_read(struct devices *devices, hwloc_topology_t hwloc)
{
    unsigned count = hwloc_get_nbobjs_by_depth(hwloc, HWLOC_TYPE_DEPTH_PCI_DEVICE);
    hwloc_obj_t *functions = calloc(count + 1, sizeof(hwloc_obj_t));
    bool added = true;

    if (!functions)
        return false;
    for (unsigned i = 0; i < count; i++)
        functions[i] = hwloc_get_obj_by_depth(hwloc, HWLOC_TYPE_DEPTH_PCI_DEVICE, i);
    qsort(functions, count, sizeof(hwloc_obj_t), compare_addresses);
    for (unsigned i = 0; i < count && added; i++)
        added = add_function(devices, hwloc, functions[i]);
    free(functions);
    return added;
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

const struct device *devices_find_fabric(const struct devices *devices, const struct device *device)
{
    if (device->kind == DEVICE_FABRIC)
        return device;
    for (unsigned i = 0; i < devices->count; i++)
        if (devices->list[i].kind == DEVICE_FABRIC && devices->list[i].function == device->function)
            return &devices->list[i];
    return NULL;
}
