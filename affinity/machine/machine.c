#include "affinity/machine/machine.h"

bool machine_is_like(const struct machine *machine, const struct machine *other)
{
    return machine->topology == other->topology && machine->most_ranks == other->most_ranks &&
           hwloc_bitmap_isequal(machine->allowed_cpus, other->allowed_cpus) &&
           (machine->allowed_gpus && other->allowed_gpus
                ? hwloc_bitmap_isequal(machine->allowed_gpus, other->allowed_gpus)
                : machine->allowed_gpus == other->allowed_gpus);
}

const struct device *machine_find_gpu(const struct machine *machine, unsigned number)
{
    const struct devices *devices = &machine->topology->devices;

    for (unsigned i = 0, on_bus = 0; i < devices->count; i++) {
        if (devices->list[i].kind != DEVICE_GPU)
            continue;
        if ((!machine->allowed_gpus || hwloc_bitmap_isset(machine->allowed_gpus, on_bus)) &&
            number-- == 0)
            return &devices->list[i];
        on_bus++;
    }
    return NULL;
}

unsigned machine_count_gpus(const struct machine *machine)
{
    unsigned count = 0;

    while (machine_find_gpu(machine, count))
        count++;
    return count;
}
