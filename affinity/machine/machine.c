#include "affinity/machine/machine.h"

static bool have_same_gpus(const struct machine *machine, const struct machine *other)
{
    unsigned number = 0;

    if (!machine->gpus || !other->gpus)
        return machine->gpus == other->gpus;
    while (machine->gpus[number] && machine->gpus[number] == other->gpus[number])
        number++;
    return machine->gpus[number] == other->gpus[number];
}

bool machine_is_like(const struct machine *machine, const struct machine *other)
{
    return machine->topology == other->topology && machine->most_ranks == other->most_ranks &&
           hwloc_bitmap_isequal(machine->allowed_cpus, other->allowed_cpus) &&
           have_same_gpus(machine, other);
}

bool machines_are_whole(const struct machine *machines, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (hwloc_bitmap_weight(machines[i].allowed_cpus) < (int)machines[i].topology->thread_count)
            return false;
    return true;
}

const struct device *machine_find_gpu(const struct machine *machine, unsigned number)
{
    if (!machine->gpus)
        return topology_find_gpu(machine->topology, number);
    return number < machine_count_gpus(machine) ? machine->gpus[number] : NULL;
}

unsigned machine_count_gpus(const struct machine *machine)
{
    const struct devices *devices = &machine->topology->devices;
    unsigned count = 0;

    while (machine->gpus && machine->gpus[count])
        count++;
    for (unsigned i = 0; !machine->gpus && i < devices->count; i++)
        count += devices->list[i].kind == DEVICE_GPU;
    return count;
}
