#include "affinity/machine/kfd.h"

#include "affinity/bounds.h"
#include "affinity/machine/pci.h"
#include "affinity/machine/sysfs.h"

#include <errno.h>
#include <stdlib.h>

enum {
    FUNCTION_BITS = 3
};

static uint64_t read_property(const char *properties, const char *name)
{
    const char *value = sysfs_find_value(properties, name);

    return value ? strtoull(value, NULL, 10) : 0;
}

/* The driver writes a partition's number where the function's would be. */
static hwloc_obj_t find_function(const hwloc_obj_t *functions, const char *properties)
{
    uint64_t address =
        read_property(properties, "domain") << 16 | read_property(properties, "location_id");
    hwloc_obj_t of_same_device = NULL;

    for (; *functions; functions++) {
        if (pci_address(*functions) == address)
            return *functions;
        if (!of_same_device && pci_address(*functions) >> FUNCTION_BITS == address >> FUNCTION_BITS)
            of_same_device = *functions;
    }
    return of_same_device;
}

static bool is_claimed(const struct kfd_gpu *gpus, unsigned count, hwloc_obj_t function)
{
    for (unsigned i = 0; i < count; i++)
        if (gpus[i].function == function)
            return true;
    return false;
}

/* The driver says nothing of the GPUs that a device cgroup hides, but they keep their numbers. They
 * are not ours to use, so it will do to give them the functions that are left, in order. */
static void place_hidden_gpus(struct kfd_gpu *gpus, unsigned count, const hwloc_obj_t *functions)
{
    unsigned function_count = 0;
    unsigned next = 0;

    while (functions[function_count])
        function_count++;
    for (unsigned i = 0; i < function_count; i++) {
        unsigned partitions =
            is_claimed(gpus, count, functions[i]) ? 0 : divide_up(count, function_count);

        for (; partitions > 0 && next < count; next++) {
            if (!gpus[next].function) {
                gpus[next].function = functions[i];
                partitions--;
            }
        }
    }
    for (; next < count; next++)
        if (!gpus[next].function)
            gpus[next].function = next > 0 ? gpus[next - 1].function : functions[0];
}

unsigned kfd_list_gpus(struct kfd_gpu *gpus, hwloc_topology_t hwloc, const hwloc_obj_t *functions)
{
    unsigned count = 0;

    for (unsigned node = 0; *functions && node < MOST_DEVICES; node++) {
        char *properties =
            sysfs_read(hwloc, "/sys/class/kfd/kfd/topology/nodes/%u/properties", node);

        if (!properties && errno != EPERM && errno != EACCES)
            break;
        if (!properties || read_property(properties, "simd_count") > 0)
            gpus[count++] = (struct kfd_gpu){
                .function = properties ? find_function(functions, properties) : NULL,
                .unique_id = read_property(properties, "unique_id"),
            };
        free(properties);
    }
    place_hidden_gpus(gpus, count, functions);
    return count;
}
