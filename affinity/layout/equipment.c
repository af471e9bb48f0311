#include "affinity/layout/equipment.h"

#include "common/text.h"

#include <fnmatch.h>
#include <stdlib.h>

enum {
    MOST_NAMES_LISTED = 12
};

/* The devices from which a node's ranks choose. */
struct shelf {
    unsigned count;
    struct offer {
        unsigned device;
        unsigned users;
    } offers[];
};

/* Both are made on first use. */
struct store {
    struct shelf **shelves; /* per node */
    unsigned **distances;   /* per binding, to each device */
};

static bool assign_memory(struct layout *layout, const struct request *request, struct error *error)
{
    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        const struct machine *machine = layout_machine(layout, rank);
        struct binding *binding = &layout->bindings[layout->ranks[rank].binding];

        if (binding->memory)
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

static bool has_kind(const struct devices *devices, enum device_kind kind)
{
    for (unsigned i = 0; i < devices->count; i++)
        if (devices->list[i].kind == kind)
            return true;
    return false;
}

bool equipment_refuse_gpus(const struct machine *machine, const struct request *request,
                           struct error *error)
{
    error_unmet(error, "%s%s: ", request->prefix, request->map.by_gpu ? "map=gpu" : "gpu=nearest");
    if (has_kind(&machine->topology->devices, DEVICE_GPU))
        error_append(
            error,
            "the step has none of the GPUs of %s. Ask for some, with Slurm's --gpus-per-node",
            text_quote(machine->name).text);
    else
        error_append(error, "%s has no GPU. Choose nodes that have one, or leave the option out",
                     text_quote(machine->name).text);
    return false;
}

static bool refuse_nics(const struct machine *machine, const struct request *request,
                        struct error *error)
{
    const struct devices *devices = &machine->topology->devices;
    unsigned listed = 0;

    error_unmet(error, "%snic=%s: %s has no such network device", request->prefix,
                text_quote(request->nic).text, text_quote(machine->name).text);
    for (unsigned i = 0; i < devices->count && listed <= MOST_NAMES_LISTED; i++) {
        if (devices->list[i].kind == DEVICE_GPU)
            continue;
        error_append(error, "%s%.32s", listed ? ", " : ". Choose from: ",
                     listed < MOST_NAMES_LISTED ? text_quote(devices->list[i].name).text : "...");
        listed++;
    }
    if (listed == 0)
        error_append(error, ", and no other on its PCI bus. Leave the option out");
    return false;
}

static void stock_gpus(struct shelf *shelf, const struct machine *machine)
{
    for (const struct device *gpu; (gpu = machine_find_gpu(machine, shelf->count));)
        shelf->offers[shelf->count++].device = (unsigned)(gpu - machine->topology->devices.list);
}

/* A PCI function is on offer once, under its first name that fits. */
static void stock_nics(struct shelf *shelf, const struct devices *devices, const char *pattern)
{
    enum device_kind usual = has_kind(devices, DEVICE_FABRIC) ? DEVICE_FABRIC : DEVICE_INTERFACE;
    const struct device *last = NULL;

    for (unsigned i = 0; i < devices->count; i++) {
        const struct device *device = &devices->list[i];
        bool fits = text_is_word(pattern, "nearest")
                        ? device->kind == usual
                        : device->kind != DEVICE_GPU && fnmatch(pattern, device->name, 0) == 0;

        if (fits && (!last || last->function != device->function)) {
            shelf->offers[shelf->count++].device = i;
            last = device;
        }
    }
}

static struct shelf *stock_shelf(const struct machine *machine, const char *nic_pattern)
{
    const struct devices *devices = &machine->topology->devices;
    struct shelf *shelf = calloc(1, sizeof *shelf + devices->count * sizeof *shelf->offers);

    if (shelf && nic_pattern)
        stock_nics(shelf, devices, nic_pattern);
    else if (shelf)
        stock_gpus(shelf, machine);
    return shelf;
}

static unsigned *measure_distances(const struct topology *topology, hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t rows = topology_objects_of(topology, LEVEL_THREAD, cpus);
    unsigned *distances = rows ? calloc(topology->devices.count + 1, sizeof *distances) : NULL;

    for (unsigned i = 0; distances && i < topology->devices.count; i++)
        distances[i] = device_distance(&topology->devices.list[i], rows);
    hwloc_bitmap_free(rows);
    return distances;
}

/* The least used of the nearest, and the first on a tie. */
static unsigned take_nearest(struct shelf *shelf, const unsigned *distances)
{
    struct offer *best = &shelf->offers[0];

    for (struct offer *offer = best + 1; offer < shelf->offers + shelf->count; offer++)
        if (distances[offer->device] < distances[best->device] ||
            (distances[offer->device] == distances[best->device] && offer->users < best->users))
            best = offer;
    best->users++;
    return (unsigned)(best - shelf->offers);
}

/* Gives out network devices if there is a pattern, and otherwise GPUs. */
static bool hand_out(struct layout *layout, struct store *store, const struct request *request,
                     const char *nic_pattern, struct error *error)
{
    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        const struct machine *machine = layout_machine(layout, rank);
        struct rank *place = &layout->ranks[rank];
        struct shelf **shelf = &store->shelves[place->node];
        unsigned **distances = &store->distances[place->binding];

        if (!*shelf)
            *shelf = stock_shelf(machine, nic_pattern);
        if (!*distances)
            *distances = measure_distances(machine->topology, layout_binding(layout, rank)->cpus);
        if (!*shelf || !*distances)
            return error_no_memory(error);
        if ((*shelf)->count == 0)
            return nic_pattern ? refuse_nics(machine, request, error)
                               : equipment_refuse_gpus(machine, request, error);

        unsigned taken = take_nearest(*shelf, *distances);
        if (nic_pattern)
            place->nic = (short)(*shelf)->offers[taken].device;
        else
            place->gpu = (short)taken;
    }
    return true;
}

static bool assign_devices(struct layout *layout, const struct request *request,
                           const char *nic_pattern, struct error *error)
{
    struct store store = {
        .shelves = calloc(layout->node_count, sizeof(struct shelf *)),
        .distances = calloc(layout->binding_count, sizeof(unsigned *)),
    };
    bool assigned = store.shelves && store.distances
                        ? hand_out(layout, &store, request, nic_pattern, error)
                        : error_no_memory(error);

    for (unsigned i = 0; store.shelves && i < layout->node_count; i++)
        free(store.shelves[i]);
    for (unsigned i = 0; store.distances && i < layout->binding_count; i++)
        free(store.distances[i]);
    free(store.shelves);
    free(store.distances);
    return assigned;
}

bool equipment_assign(struct layout *layout, const struct request *request, struct error *error)
{
    return (request->memory_policy == MEMORY_NONE || assign_memory(layout, request, error)) &&
           (!request->nearest_gpu || request->map.by_gpu ||
            assign_devices(layout, request, NULL, error)) &&
           (!request->nic || assign_devices(layout, request, request->nic, error));
}
