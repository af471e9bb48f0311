#include "affinity/layout/devices.h"

#include "affinity/layout/nics.h"
#include "common/text.h"

#include <stdlib.h>

/* The devices from which a node's ranks choose. */
struct candidates {
    unsigned rank_count; /* of the role */
    unsigned count;
    struct candidate {
        const struct device *device;
        unsigned number; /* as in a rank's set */
        unsigned users;
        unsigned bridges; /* the most that a NIC shares with a GPU of the rank that is choosing */
    } list[];
};

/* One role's choice of one kind of device. */
struct assignment {
    struct layout *layout;
    const struct request *request;
    unsigned role;
    const struct part_devices *parts;
    bool of_nics;
    struct candidates **candidates; /* per node that has ranks of the role */
    unsigned **distances;           /* per binding, to each candidate; made on first use */
    hwloc_bitmap_t own;             /* of the rank that is choosing */
};

static void name_gpu_option(const struct request *request, struct error *error)
{
    if (request->map.kind == MAP_GPU && request->gpu_count <= 1)
        error_unmet(error, "%smap=gpu: ", request->prefix);
    else if (request->gpu_count == 1 || request->gpu_count == ALL_DEVICES)
        error_unmet(error, "%sgpu=%s: ", request->prefix,
                    request->gpu_count == 1 ? "nearest" : "all");
    else
        error_unmet(error, "%sgpu=%u: ", request->prefix, request->gpu_count);
}

bool devices_refuse_gpus(const struct machine *machine, const struct request *request,
                         struct error *error)
{
    name_gpu_option(request, error);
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

static bool refuse_too_few(const struct assignment *assignment, const struct machine *machine,
                           unsigned count, struct error *error)
{
    const struct request *request = assignment->request;

    if (count == 0)
        return (assignment->of_nics ? nics_refuse : devices_refuse_gpus)(machine, request, error);
    if (assignment->of_nics)
        error_unmet(error, "%snic=%s,%u: ", request->prefix, text_quote(request->nic).text,
                    request->nic_count);
    else
        name_gpu_option(request, error);
    error_append(error, "%s offers only %u. Write %u, or all", text_quote(machine->name).text,
                 count, count);
    return false;
}

static bool find_offered(const struct assignment *assignment, unsigned node, hwloc_bitmap_t numbers)
{
    const struct machine *machine = &assignment->layout->machines[node];
    const struct part_devices *part =
        assignment->parts ? &assignment->parts[node] : &(struct part_devices){0};
    hwloc_const_bitmap_t of_part = assignment->of_nics ? part->nics : part->gpus;
    unsigned gpu_count = machine_count_gpus(machine);

    if (of_part)
        return hwloc_bitmap_copy(numbers, of_part) == 0;
    hwloc_bitmap_zero(numbers);
    if (assignment->of_nics)
        return nics_find(numbers, &machine->topology->devices, assignment->request->nic);
    return gpu_count == 0 || hwloc_bitmap_set_range(numbers, 0, (int)gpu_count - 1) == 0;
}

static struct candidates *list_candidates(const struct assignment *assignment, unsigned node)
{
    const struct machine *machine = &assignment->layout->machines[node];
    hwloc_bitmap_t numbers = assignment->own;

    if (!find_offered(assignment, node, numbers))
        return NULL;

    struct candidates *candidates = calloc(
        1, sizeof *candidates + (size_t)hwloc_bitmap_weight(numbers) * sizeof *candidates->list);
    for (int number = -1; candidates && (number = hwloc_bitmap_next(numbers, number)) >= 0;)
        candidates->list[candidates->count++] = (struct candidate){
            .device = assignment->of_nics ? &machine->topology->devices.list[number]
                                          : machine_find_gpu(machine, (unsigned)number),
            .number = (unsigned)number,
        };
    return candidates;
}

/* Another role may know a NIC by another name. */
static bool uses(const struct assignment *assignment, const struct rank *rank,
                 const struct candidate *candidate)
{
    const struct device *devices = assignment->layout->machines[rank->node].topology->devices.list;

    if (!assignment->of_nics)
        return devices_hold(rank->gpus, candidate->number);
    for (int nic = -1; rank->nics && (nic = hwloc_bitmap_next(rank->nics, nic)) >= 0;)
        if (devices[nic].function == candidate->device->function)
            return true;
    return false;
}

/* Lists each node's candidates, with the users that they have so far. False without memory. */
static bool take_stock(const struct assignment *assignment)
{
    const struct layout *layout = assignment->layout;
    const struct rank *end = layout->ranks + layout->rank_count;

    for (const struct rank *rank = layout->ranks; rank < end; rank++) {
        struct candidates **candidates = &assignment->candidates[rank->node];

        if (rank->role != assignment->role)
            continue;
        if (!*candidates && !(*candidates = list_candidates(assignment, rank->node)))
            return false;
        (*candidates)->rank_count++;
    }
    for (const struct rank *rank = layout->ranks; rank < end; rank++) {
        struct candidates *candidates = assignment->candidates[rank->node];
        bool counts = assignment->of_nics ? rank->nics && rank->role < assignment->role
                                          : rank->gpus && rank->role <= assignment->role;

        for (unsigned i = 0; counts && candidates && i < candidates->count; i++)
            candidates->list[i].users += uses(assignment, rank, &candidates->list[i]);
    }
    return true;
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

/* `gpus` may be NULL. */
static void count_shared_bridges(struct candidates *nics, const struct machine *machine,
                                 hwloc_const_bitmap_t gpus)
{
    for (unsigned i = 0; i < nics->count; i++)
        nics->list[i].bridges = 0;
    for (int number = -1; gpus && (number = hwloc_bitmap_next(gpus, number)) >= 0;) {
        const struct device *gpu = machine_find_gpu(machine, (unsigned)number);

        for (unsigned i = 0; gpu->bridge_count > 0 && i < nics->count; i++) {
            unsigned count = device_count_shared_bridges(gpu, nics->list[i].device);

            nics->list[i].bridges = count > nics->list[i].bridges ? count : nics->list[i].bridges;
        }
    }
}

/* Of the NICs that share the deepest bridge with the rank's GPUs, or else of all that it lacks: the
 * least used of the nearest, and the first on a tie. */
static struct candidate *choose(const struct assignment *assignment, const struct rank *rank)
{
    struct candidates *candidates = assignment->candidates[rank->node];
    const unsigned *distances = assignment->distances[rank->binding];
    struct candidate *best = NULL;
    unsigned shortest = 0;

    for (unsigned i = 0; i < candidates->count; i++) {
        struct candidate *candidate = &candidates->list[i];
        bool is_better =
            !best || (candidate->bridges != best->bridges ? candidate->bridges > best->bridges
                      : distances[i] != shortest          ? distances[i] < shortest
                                                          : candidate->users < best->users);

        if (is_better && !hwloc_bitmap_isset(assignment->own, candidate->number)) {
            best = candidate;
            shortest = distances[i];
        }
    }
    return best;
}

static unsigned count_wanted(const struct assignment *assignment,
                             const struct candidates *candidates)
{
    unsigned asked =
        assignment->of_nics ? assignment->request->nic_count : assignment->request->gpu_count;

    if (asked != ALL_DEVICES)
        return asked;
    return candidates->count > candidates->rank_count ? candidates->count / candidates->rank_count
                                                      : 1;
}

static bool serve_rank(const struct assignment *assignment, struct rank *rank, struct error *error)
{
    struct layout *layout = assignment->layout;
    const struct machine *machine = &layout->machines[rank->node];
    struct candidates *candidates = assignment->candidates[rank->node];
    unsigned **distances = &assignment->distances[rank->binding];
    unsigned wanted = count_wanted(assignment, candidates);
    hwloc_bitmap_t own = assignment->own;

    if (!*distances)
        *distances =
            measure_distances(candidates, machine->topology, layout->bindings[rank->binding].cpus);
    hwloc_bitmap_zero(own);
    if (!*distances ||
        (!assignment->of_nics && rank->gpus && hwloc_bitmap_copy(own, rank->gpus) != 0))
        return error_no_memory(error);
    if (assignment->of_nics)
        count_shared_bridges(candidates, machine, rank->gpus);
    for (unsigned count = (unsigned)hwloc_bitmap_weight(own); count < wanted; count++) {
        struct candidate *chosen = choose(assignment, rank);

        if (!chosen)
            return refuse_too_few(assignment, machine, candidates->count, error);
        chosen->users++;
        if (hwloc_bitmap_set(own, chosen->number) != 0)
            return error_no_memory(error);
    }
    return layout_keep_devices(layout, own, assignment->of_nics ? &rank->nics : &rank->gpus) ||
           error_no_memory(error);
}

static bool assign(struct assignment assignment, struct error *error)
{
    struct layout *layout = assignment.layout;

    assignment.candidates = calloc(layout->node_count, sizeof(struct candidates *));
    assignment.distances = calloc(layout->binding_count + 1, sizeof(unsigned *));
    assignment.own = hwloc_bitmap_alloc();

    bool assigned = (assignment.candidates && assignment.distances && assignment.own &&
                     take_stock(&assignment)) ||
                    error_no_memory(error);
    for (unsigned rank = 0; assigned && rank < layout->rank_count; rank++)
        assigned = layout->ranks[rank].role != assignment.role ||
                   serve_rank(&assignment, &layout->ranks[rank], error);

    for (unsigned i = 0; assignment.candidates && i < layout->node_count; i++)
        free(assignment.candidates[i]);
    for (unsigned i = 0; assignment.distances && i < layout->binding_count; i++)
        free(assignment.distances[i]);
    free(assignment.candidates);
    free(assignment.distances);
    hwloc_bitmap_free(assignment.own);
    return assigned;
}

bool devices_assign_gpus(struct layout *layout, const struct request *request, unsigned role,
                         const struct part_devices *parts, struct error *error)
{
    return request->gpu_count == 0 || assign((struct assignment){.layout = layout,
                                                                 .request = request,
                                                                 .role = role,
                                                                 .parts = parts},
                                             error);
}

bool devices_assign_nics(struct layout *layout, const struct request *request, unsigned role,
                         const struct part_devices *parts, struct error *error)
{
    return request->nic_count == 0 || assign((struct assignment){.layout = layout,
                                                                 .request = request,
                                                                 .role = role,
                                                                 .parts = parts,
                                                                 .of_nics = true},
                                             error);
}
