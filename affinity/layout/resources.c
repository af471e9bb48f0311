#include "affinity/layout/resources.h"

#include "common/text.h"

static bool assign_memory(struct layout *layout, const struct request *request, unsigned role,
                          struct error *error)
{
    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        const struct machine *machine = layout_machine(layout, rank);
        struct binding *binding = &layout->bindings[layout->ranks[rank].binding];

        if (layout->ranks[rank].role != role || binding->memory)
            continue;
        binding->memory = topology_memory_of(
            machine->topology, binding->cpus,
            request->memory_policy == MEMORY_HBM ? MEMORY_FAST : MEMORY_ORDINARY);
        if (!binding->memory)
            return error_no_memory(error);
        if (request->memory_policy == MEMORY_HBM && hwloc_bitmap_iszero(binding->memory))
            return error_unmet(error,
                               "%smembind=hbm: %s has no high-bandwidth memory that the job may "
                               "use. Write local, or choose other nodes",
                               request->prefix, text_quote(machine->name).text);
    }
    return true;
}

bool resources_assign(struct layout *layout, const struct request *request, unsigned role,
                      const struct part_devices *parts, struct error *error)
{
    return (request->memory_policy == MEMORY_NONE || assign_memory(layout, request, role, error)) &&
           devices_assign_gpus(layout, request, role, parts, error) &&
           devices_assign_nics(layout, request, role, parts, error);
}

struct layout *resources_finish(struct layout *layout, bool is_placed,
                                const struct request *request, struct error *error)
{
    if (is_placed && resources_assign(layout, request, 0, NULL, error))
        return layout;
    layout_destroy(layout);
    return NULL;
}
