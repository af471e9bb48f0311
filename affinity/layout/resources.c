#include "affinity/layout/resources.h"

#include "common/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAMES_LISTED = 12
};

/* The devices from which a node's ranks choose. */
struct candidates {
    unsigned count;
    struct candidate {
        const struct device *device;
        unsigned users;
    } list[];
};

/* Both are made on first use. */
struct cache {
    struct candidates **candidates; /* per node */
    unsigned **distances;           /* per binding, to each candidate */
};

static bool assign_memory(struct layout *layout, const struct role *role, struct error *error)
{
    const struct request *request = role->request;

    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        const struct machine *machine = layout_machine(layout, rank);
        struct binding *binding = &layout->bindings[layout->ranks[rank].binding];

        if (!role_has_rank(role, rank) || binding->memory)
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

bool resources_refuse_gpus(const struct machine *machine, const struct request *request,
                           struct error *error)
{
    error_unmet(error, "%s%s: ", request->prefix, request->map.by_gpu ? "map=gpu" : "gpu=nearest");
    if (topology_find_gpu(machine->topology, 0))
        error_append(error,
                     "the step has none of the GPUs of %s. Ask for some with Slurm's "
                     "--gpus-per-node; in a job, give that and --exclusive to sbatch or salloc",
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
    bool is_down = false;
    unsigned listed = 0;

    for (const struct device *nic = devices->list; nic < devices->list + devices->count; nic++)
        is_down |= nic->is_down && (text_is_word(request->nic, "nearest") ||
                                    fnmatch(request->nic, nic->name, 0) == 0);
    error_unmet(error, "%snic=%s: %s has no such network device%s", request->prefix,
                text_quote(request->nic).text, text_quote(machine->name).text,
                is_down ? " with a port that is up" : "");
    for (unsigned i = 0; i < devices->count && listed <= MOST_NAMES_LISTED; i++) {
        if (devices->list[i].kind == DEVICE_GPU || devices->list[i].is_down)
            continue;
        error_append(error, "%s%.32s", listed ? ", " : ". Choose from: ",
                     listed < MOST_NAMES_LISTED ? text_quote(devices->list[i].name).text : "...");
        listed++;
    }
    if (strchr(request->nic, ','))
        error_append(error, ". For several, write one pattern, such as 'hsn[01]'");
    if (listed == 0)
        error_append(error, ", and no other on its PCI bus. Leave the option out");
    return false;
}

static enum fabric find_best_fabric(const struct devices *devices)
{
    enum fabric best = FABRIC_OTHER;

    for (const struct device *nic = devices->list; nic < devices->list + devices->count; nic++)
        if (nic->kind != DEVICE_GPU && !nic->is_down && nic->fabric > best)
            best = nic->fabric;
    return best;
}

/* `nearest` knows a NIC by its OpenFabrics name, or else by its interface. */
static bool is_usual_name(const struct devices *devices, const struct device *nic)
{
    return nic->kind == DEVICE_VERBS ||
           (nic->kind == DEVICE_INTERFACE && !devices_find_name(devices, nic, DEVICE_VERBS));
}

/* A PCI function is a candidate once, under its first name that fits. */
static void list_nics(struct candidates *candidates, const struct devices *devices,
                      const char *pattern)
{
    enum fabric best = find_best_fabric(devices);
    const struct device *last = NULL;

    for (const struct device *nic = devices->list; nic < devices->list + devices->count; nic++) {
        if (nic->kind == DEVICE_GPU || nic->is_down || (last && last->function == nic->function))
            continue;
        if (text_is_word(pattern, "nearest") ? nic->fabric == best && is_usual_name(devices, nic)
                                             : fnmatch(pattern, nic->name, 0) == 0)
            candidates->list[candidates->count++].device = last = nic;
    }
}

static struct candidates *list_candidates(const struct machine *machine, const char *nic_pattern)
{
    const struct devices *devices = &machine->topology->devices;
    unsigned room = nic_pattern ? devices->count : machine_count_gpus(machine);
    struct candidates *candidates = calloc(1, sizeof *candidates + room * sizeof *candidates->list);

    if (candidates && nic_pattern)
        list_nics(candidates, devices, nic_pattern);
    for (; candidates && !nic_pattern && candidates->count < room; candidates->count++)
        candidates->list[candidates->count].device = machine_find_gpu(machine, candidates->count);
    return candidates;
}

static unsigned *measure_distances(const struct candidates *candidates,
                                   const struct topology *topology, hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t rows = topology_objects_of(topology, LEVEL_THREAD, cpus);
    unsigned *distances = rows ? calloc(candidates->count + 1, sizeof *distances) : NULL;

    for (unsigned i = 0; distances && i < candidates->count; i++)
        distances[i] = device_distance(candidates->list[i].device, rows);
    hwloc_bitmap_free(rows);
    return distances;
}

/* Of those that share the deepest bridge with the GPU, if there is one: the least used of the
 * nearest, and the first on a tie. */
static unsigned take_best(struct candidates *candidates, const unsigned *distances,
                          const struct device *gpu)
{
    struct candidate *list = candidates->list;
    unsigned best = 0;
    unsigned most_bridges = 0;

    for (unsigned i = 0; i < candidates->count; i++) {
        unsigned bridges = gpu ? device_count_shared_bridges(gpu, list[i].device) : 0;
        bool is_better = distances[i] != distances[best] ? distances[i] < distances[best]
                                                         : list[i].users < list[best].users;

        if (bridges > most_bridges || (bridges == most_bridges && is_better)) {
            best = i;
            most_bridges = bridges;
        }
    }
    list[best].users++;
    return best;
}

static const struct device *find_gpu(const struct layout *layout, unsigned rank)
{
    short gpu = layout->ranks[rank].gpu;

    return gpu == NO_DEVICE ? NULL : machine_find_gpu(layout_machine(layout, rank), (unsigned)gpu);
}

/* Counts the ranks of other roles as users of their devices. False without memory. */
static bool count_other_users(const struct layout *layout, struct cache *cache,
                              const struct role *role, const char *nic_pattern)
{
    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        const struct rank *place = &layout->ranks[rank];
        struct candidates **candidates = &cache->candidates[place->node];

        if (role_has_rank(role, rank) || (nic_pattern ? place->nic : place->gpu) == NO_DEVICE)
            continue;
        if (!*candidates &&
            !(*candidates = list_candidates(layout_machine(layout, rank), nic_pattern)))
            return false;
        for (unsigned i = 0; i < (*candidates)->count; i++) {
            struct candidate *candidate = &(*candidates)->list[i];

            candidate->users +=
                nic_pattern ? candidate->device->function == layout_nic(layout, rank)->function
                            : i == (unsigned)place->gpu;
        }
    }
    return true;
}

/* Gives out network devices if there is a pattern, and otherwise GPUs. */
static bool hand_out(struct layout *layout, struct cache *cache, const struct role *role,
                     const char *nic_pattern, struct error *error)
{
    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        if (!role_has_rank(role, rank))
            continue;

        const struct machine *machine = layout_machine(layout, rank);
        struct rank *place = &layout->ranks[rank];
        struct candidates **candidates = &cache->candidates[place->node];
        unsigned **distances = &cache->distances[place->binding];

        if (!*candidates)
            *candidates = list_candidates(machine, nic_pattern);
        if (*candidates && !*distances)
            *distances = measure_distances(*candidates, machine->topology,
                                           layout_binding(layout, rank)->cpus);
        if (!*candidates || !*distances)
            return error_no_memory(error);
        if ((*candidates)->count == 0)
            return nic_pattern ? refuse_nics(machine, role->request, error)
                               : resources_refuse_gpus(machine, role->request, error);
        if (!nic_pattern) {
            place->gpu = (short)take_best(*candidates, *distances, NULL);
            continue;
        }

        const struct device *nic =
            (*candidates)->list[take_best(*candidates, *distances, find_gpu(layout, rank))].device;
        place->nic = (short)(nic - machine->topology->devices.list);
    }
    return true;
}

static bool assign_devices(struct layout *layout, const struct role *role, const char *nic_pattern,
                           struct error *error)
{
    struct cache cache = {
        .candidates = calloc(layout->node_count, sizeof(struct candidates *)),
        .distances = calloc(layout->binding_count, sizeof(unsigned *)),
    };
    bool assigned =
        cache.candidates && cache.distances && count_other_users(layout, &cache, role, nic_pattern)
            ? hand_out(layout, &cache, role, nic_pattern, error)
            : error_no_memory(error);

    for (unsigned i = 0; cache.candidates && i < layout->node_count; i++)
        free(cache.candidates[i]);
    for (unsigned i = 0; cache.distances && i < layout->binding_count; i++)
        free(cache.distances[i]);
    free(cache.candidates);
    free(cache.distances);
    return assigned;
}

bool resources_assign_nics(struct layout *layout, const struct role *role, struct error *error)
{
    return !role->request->nic || assign_devices(layout, role, role->request->nic, error);
}

bool resources_assign(struct layout *layout, const struct role *role, struct error *error)
{
    const struct request *request = role->request;

    return (request->memory_policy == MEMORY_NONE || assign_memory(layout, role, error)) &&
           (!request->nearest_gpu || request->map.by_gpu ||
            assign_devices(layout, role, NULL, error)) &&
           resources_assign_nics(layout, role, error);
}

struct layout *resources_finish(struct layout *layout, bool is_placed,
                                const struct request *request, struct error *error)
{
    if (is_placed && resources_assign(layout, &(struct role){.request = request}, error))
        return layout;
    layout_destroy(layout);
    return NULL;
}
