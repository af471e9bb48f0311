#include "affinity/machine/gpu_discovery.h"

#include "affinity/bounds.h"
#include "affinity/machine/kfd.h"
#include "affinity/machine/pci.h"
#include "affinity/machine/sysfs.h"
#include "common/text.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    CLASS_3D = 0x0302,
    CLASS_DISPLAY = 0x0380,
    CLASS_ACCELERATOR = 0x1200
};

/* What says in which order ROCm counts, the most telling first. */
enum numbering {
    BY_OPENCL,
    BY_RSMI,
    NUMBERING_COUNT
};

#define NO_NUMBER UINT_MAX

struct gpu {
    hwloc_obj_t function;
    char uuid[sizeof "GPU-12345678-1234-1234-1234-123456789012"];
    unsigned numbers[NUMBERING_COUNT];
};

/* With room for MOST_DEVICES. */
struct gpus {
    struct gpu *list;
    unsigned count;
};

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

/* hwloc names a compute device after its library: cuda0, nvml0, rsmi0, opencl0d0, ze0. This finds
 * one of a function's, counted from 0. */
static hwloc_obj_t find_compute_device(hwloc_obj_t function, const char *library, unsigned index)
{
    for (hwloc_obj_t child = function->io_first_child; child; child = child->next_sibling)
        if (child->type == HWLOC_OBJ_OS_DEVICE && child->name &&
            (child->attr->osdev.type == HWLOC_OBJ_OSDEV_GPU ||
             child->attr->osdev.type == HWLOC_OBJ_OSDEV_COPROC) &&
            text_after(child->name, library) && index-- == 0)
            return child;
    return NULL;
}

static bool has_compute_driver(hwloc_topology_t hwloc, hwloc_obj_t function)
{
    static const char *const libraries[] = {"cuda", "nvml", "rsmi", "opencl", "ze"};

    for (size_t i = 0; i < ARRAY_LENGTH(libraries); i++)
        if (find_compute_device(function, libraries[i], 0))
            return true;
    if (find_vendor(function) != VENDOR_NVIDIA && find_vendor(function) != VENDOR_AMD)
        return false;

    char *driver =
        sysfs_find_name(hwloc, "/sys/bus/pci/devices/%s/driver", pci_name(function).text);
    bool computes = driver && (strcmp(driver, "nvidia") == 0 || strcmp(driver, "amdgpu") == 0);
    free(driver);
    return computes;
}

/* The class of a VGA card is not enough, as every management controller has it. Intel's
 * accelerators are NPUs, which Level Zero serves too. */
static bool is_gpu(hwloc_topology_t hwloc, hwloc_obj_t function)
{
    unsigned class = function->attr->pcidev.class_id;

    if (class == CLASS_ACCELERATOR)
        return find_vendor(function) != VENDOR_INTEL;
    return class == CLASS_3D || class == CLASS_DISPLAY || has_compute_driver(hwloc, function);
}

static bool is_nvidia_or_amd(hwloc_obj_t function)
{
    return find_vendor(function) == VENDOR_NVIDIA || find_vendor(function) == VENDOR_AMD;
}

/* Beside NVIDIA's or AMD's GPUs, another vendor's is a processor's own graphics, or no GPU. */
static void list_gpu_functions(hwloc_obj_t *kept, hwloc_topology_t hwloc,
                               const hwloc_obj_t *functions)
{
    bool has_nvidia_or_amd = false;

    for (const hwloc_obj_t *function = functions; *function; function++)
        has_nvidia_or_amd |= is_nvidia_or_amd(*function) && is_gpu(hwloc, *function);
    for (unsigned count = 0; *functions && count < MOST_DEVICES; functions++)
        if (is_nvidia_or_amd(*functions) == has_nvidia_or_amd && is_gpu(hwloc, *functions))
            kept[count++] = *functions;
}

static struct gpu *add_gpu(struct gpus *gpus, hwloc_obj_t function)
{
    if (gpus->count == MOST_DEVICES)
        return NULL;
    gpus->list[gpus->count] = (struct gpu){function, "", {NO_NUMBER, NO_NUMBER}};
    return &gpus->list[gpus->count++];
}

static void read_nvidia_uuid(struct gpu *gpu, hwloc_topology_t hwloc)
{
    hwloc_obj_t nvml = find_compute_device(gpu->function, "nvml", 0);
    const char *uuid = nvml ? hwloc_obj_get_info_by_name(nvml, "NVIDIAUUID") : NULL;
    char *information =
        sysfs_read(hwloc, "/proc/driver/nvidia/gpus/%s/information", pci_name(gpu->function).text);

    uuid = uuid ? uuid : sysfs_find_value(information, "GPU UUID:");
    if (uuid)
        snprintf(gpu->uuid, sizeof gpu->uuid, "%.*s", (int)strcspn(uuid, "\n"), uuid);
    free(information);
}

/* The last number of a name such as rsmi3 or opencl0d3. */
static unsigned read_number(hwloc_obj_t device, char letter_before)
{
    const char *before = device ? strrchr(device->name, letter_before) : NULL;
    unsigned number;

    return before && text_to_number(before + 1, MOST_DEVICES, &number) ? number : NO_NUMBER;
}

static void add_described_partitions(struct gpus *gpus, hwloc_obj_t function)
{
    const char *library = find_compute_device(function, "rsmi", 0) ? "rsmi" : "opencl";

    for (unsigned index = 0; index == 0 || find_compute_device(function, library, index); index++) {
        hwloc_obj_t rsmi = find_compute_device(function, "rsmi", index);
        const char *uuid = rsmi ? hwloc_obj_get_info_by_name(rsmi, "AMDUUID") : NULL;
        struct gpu *gpu = add_gpu(gpus, function);

        if (!gpu)
            return;
        gpu->numbers[BY_OPENCL] = read_number(find_compute_device(function, "opencl", index), 'd');
        gpu->numbers[BY_RSMI] = read_number(rsmi, 'i');
        if (uuid)
            snprintf(gpu->uuid, sizeof gpu->uuid, "GPU-%016llx", strtoull(uuid, NULL, 16));
    }
}

static int compare_numbers(const void *left_pointer, const void *right_pointer, void *numbering)
{
    unsigned left = ((const struct gpu *)left_pointer)->numbers[*(enum numbering *)numbering];
    unsigned right = ((const struct gpu *)right_pointer)->numbers[*(enum numbering *)numbering];

    return (left > right) - (left < right);
}

static void sort_as_rocm_counts(struct gpus *gpus)
{
    for (enum numbering numbering = 0; numbering < NUMBERING_COUNT; numbering++) {
        unsigned numbered = 0;

        while (numbered < gpus->count && gpus->list[numbered].numbers[numbering] != NO_NUMBER)
            numbered++;
        if (numbered == gpus->count) {
            qsort_r(gpus->list, gpus->count, sizeof *gpus->list, compare_numbers, &numbering);
            return;
        }
    }
}

/* Fills an empty list, from the driver if the node is live, and else from its description. */
static bool list_amd_gpus(struct gpus *gpus, hwloc_topology_t hwloc, const hwloc_obj_t *functions)
{
    hwloc_obj_t *own = calloc(MOST_DEVICES + 1, sizeof(hwloc_obj_t));
    struct kfd_gpu *live = calloc(MOST_DEVICES, sizeof *live);
    bool has_room = own && live;

    for (unsigned count = 0; has_room && *functions; functions++)
        if (find_vendor(*functions) == VENDOR_AMD)
            own[count++] = *functions;

    unsigned live_count = has_room ? kfd_list_gpus(live, hwloc, own) : 0;
    for (unsigned i = 0; i < live_count; i++) {
        struct gpu *gpu = add_gpu(gpus, live[i].function);

        if (gpu && live[i].unique_id)
            snprintf(gpu->uuid, sizeof gpu->uuid, "GPU-%016" PRIx64, live[i].unique_id);
    }
    for (unsigned i = 0; has_room && live_count == 0 && own[i]; i++)
        add_described_partitions(gpus, own[i]);
    sort_as_rocm_counts(gpus);
    free(live);
    free(own);
    return has_room;
}

static bool add_device(struct devices *devices, hwloc_topology_t hwloc,
                       const hwloc_obj_t *functions, struct gpu *gpu)
{
    /* The numbers below this one are the NICs'. */
    struct device model = {.kind = DEVICE_GPU,
                           .vendor = find_vendor(gpu->function),
                           .function = MOST_DEVICES,
                           .name = gpu->uuid};

    while (*functions++ != gpu->function)
        model.function++;
    if (model.vendor == VENDOR_NVIDIA)
        read_nvidia_uuid(gpu, hwloc);
    return devices_add_at(devices, &model, hwloc, gpu->function);
}

/* Along the bus, but that AMD's GPUs all come where the first of them is, in their own order. */
static bool add_devices(struct devices *devices, hwloc_topology_t hwloc,
                        const hwloc_obj_t *functions, struct gpus *amd)
{
    bool added = true;

    for (const hwloc_obj_t *function = functions; added && *function; function++) {
        if (find_vendor(*function) != VENDOR_AMD) {
            added = add_device(devices, hwloc, functions, &(struct gpu){.function = *function});
            continue;
        }
        for (unsigned i = 0; added && i < amd->count; i++)
            added = add_device(devices, hwloc, functions, &amd->list[i]);
        amd->count = 0;
    }
    return added;
}

bool gpus_discover(struct devices *devices, hwloc_topology_t hwloc, const hwloc_obj_t *functions)
{
    hwloc_obj_t *gpu_functions = calloc(MOST_DEVICES + 1, sizeof(hwloc_obj_t));
    struct gpus amd = {.list = calloc(MOST_DEVICES, sizeof *amd.list)};

    if (gpu_functions)
        list_gpu_functions(gpu_functions, hwloc, functions);

    bool added = gpu_functions && amd.list && list_amd_gpus(&amd, hwloc, gpu_functions) &&
                 add_devices(devices, hwloc, gpu_functions, &amd);
    free(amd.list);
    free(gpu_functions);
    return added;
}
