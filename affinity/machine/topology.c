#include "affinity/machine/topology.h"

#include "affinity/bounds.h"
#include "affinity/machine/cpu_kinds.h"
#include "affinity/machine/gpu_discovery.h"
#include "affinity/machine/nic_discovery.h"
#include "affinity/machine/pci.h"

#include <stdlib.h>

struct topology *topology_create(unsigned thread_count)
{
    struct topology *topology = calloc(1, sizeof *topology);

    if (!topology)
        return NULL;
    topology->thread_count = thread_count;
    topology->all_rows = topology_rows(topology);
    topology->unplaced_gpu = (struct device){
        .kind = DEVICE_GPU, .surroundings = &topology->all_rows, .surrounding_count = 1};
    topology->threads = calloc(thread_count, sizeof *topology->threads);
    topology->performance_cpus = hwloc_bitmap_alloc();
    if (topology->threads && topology->performance_cpus)
        return topology;
    topology_destroy(topology);
    return NULL;
}

void topology_destroy(struct topology *topology)
{
    if (!topology)
        return;
    for (unsigned i = 0; topology->domain_memory && i < topology->object_counts[LEVEL_NUMA]; i++)
        for (enum memory_kind kind = 0; kind < MEMORY_KIND_COUNT; kind++)
            hwloc_bitmap_free(topology->domain_memory[i][kind]);
    devices_clear(&topology->devices);
    free(topology->domain_memory);
    hwloc_bitmap_free(topology->performance_cpus);
    free(topology->threads);
    free(topology);
}

/* Levels nest by their number of objects. Threads that lack a level count as one more object. */
static void count_and_nest_levels(struct topology *topology)
{
    unsigned counts[LEVEL_COUNT];

    for (enum level level = 0; level < LEVEL_COUNT; level++) {
        int highest = NO_OBJECT;
        bool some_lack_it = false;

        for (unsigned i = 0; i < topology->thread_count; i++) {
            int object = topology->threads[i].objects[level];

            highest = object > highest ? object : highest;
            some_lack_it |= object == NO_OBJECT;
        }
        topology->object_counts[level] = (unsigned)(highest + 1);
        counts[level] = topology->object_counts[level] + some_lack_it;
    }
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        for (enum level other = 0; other < LEVEL_COUNT; other++)
            if (counts[other] < counts[level] || (counts[other] == counts[level] && other < level))
                topology->depths[level]++;
}

bool topology_index(struct topology *topology)
{
    count_and_nest_levels(topology);

    unsigned domain_count = topology->object_counts[LEVEL_NUMA];
    topology->domain_memory = calloc(domain_count + 1, sizeof *topology->domain_memory);
    if (!topology->domain_memory)
        return false;
    for (unsigned i = 0; i < domain_count; i++)
        for (enum memory_kind kind = 0; kind < MEMORY_KIND_COUNT; kind++)
            if (!(topology->domain_memory[i][kind] = hwloc_bitmap_alloc()))
                return false;
    return true;
}

bool topology_has_distinct_cpus(const struct topology *topology)
{
    hwloc_bitmap_t seen = hwloc_bitmap_alloc();

    if (!seen)
        return false;
    for (unsigned i = 0; i < topology->thread_count; i++)
        hwloc_bitmap_set(seen, topology->threads[i].os_index);
    bool distinct = hwloc_bitmap_weight(seen) == (int)topology->thread_count &&
                    hwloc_bitmap_last(seen) <= MOST_OS_INDEX;
    hwloc_bitmap_free(seen);
    return distinct;
}

static bool is_of_level(hwloc_obj_t object, enum level level)
{
    static const hwloc_obj_type_t types[LEVEL_COUNT] = {
        [LEVEL_NODE] = HWLOC_OBJ_MACHINE,   [LEVEL_BOARD] = HWLOC_OBJ_MACHINE,
        [LEVEL_SOCKET] = HWLOC_OBJ_PACKAGE, [LEVEL_L3] = HWLOC_OBJ_L3CACHE,
        [LEVEL_L2] = HWLOC_OBJ_L2CACHE,     [LEVEL_L1] = HWLOC_OBJ_L1CACHE,
        [LEVEL_CORE] = HWLOC_OBJ_CORE,      [LEVEL_THREAD] = HWLOC_OBJ_PU,
    };

    return level == LEVEL_NUMA ? object->memory_arity > 0 : object->type == types[level];
}

/* What stands for a level above a thread. NULL only for a cache that the thread lacks. */
static hwloc_obj_t find_ancestor(hwloc_topology_t hwloc, hwloc_obj_t thread, enum level level)
{
    for (hwloc_obj_t object = thread; object; object = object->parent)
        if (is_of_level(object, level))
            return object;
    if (level == LEVEL_CORE)
        return thread;
    return level <= LEVEL_SOCKET ? hwloc_get_root_obj(hwloc) : NULL;
}

/* Fills one column. `seen` has room for an object per thread, and ends with the level's objects.
 * Meanwhile each of them points to its place there, which spares a search. */
static void number_objects(struct topology *topology, hwloc_topology_t hwloc, enum level level,
                           hwloc_obj_t *seen)
{
    int count = 0;

    for (unsigned i = 0; i < topology->thread_count; i++) {
        hwloc_obj_t thread = hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PU, i);
        hwloc_obj_t ancestor = find_ancestor(hwloc, thread, level);

        if (ancestor && !ancestor->userdata) {
            seen[count] = ancestor;
            ancestor->userdata = &seen[count++];
        }
        topology->threads[i].os_index = thread->os_index;
        topology->threads[i].objects[level] =
            ancestor ? (int)((hwloc_obj_t *)ancestor->userdata - seen) : NO_OBJECT;
    }
    while (count > 0)
        seen[--count]->userdata = NULL;
}

static bool read_memory(struct topology *topology, hwloc_topology_t hwloc,
                        const hwloc_obj_t *domains, enum memory_kind kind)
{
    hwloc_bitmap_t usable = memory_find_usable(hwloc, kind);
    bool is_read = usable != NULL;

    for (unsigned i = 0; is_read && i < topology->object_counts[LEVEL_NUMA]; i++)
        is_read =
            memory_find_for_domain(hwloc, domains[i], usable, topology->domain_memory[i][kind]);
    hwloc_bitmap_free(usable);
    return is_read;
}

static bool read_devices(struct devices *devices, hwloc_topology_t hwloc)
{
    hwloc_obj_t *functions = pci_list_functions(hwloc);
    bool is_read = functions && nics_discover(devices, hwloc, functions) &&
                   gpus_discover(devices, hwloc, functions);

    free(functions);
    return is_read;
}

static bool fill_table(struct topology *topology, hwloc_topology_t hwloc, hwloc_obj_t *objects)
{
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        if (level != LEVEL_NUMA)
            number_objects(topology, hwloc, level, objects);
    number_objects(topology, hwloc, LEVEL_NUMA, objects);
    if (!topology_index(topology))
        return false;
    for (enum memory_kind kind = 0; kind < MEMORY_KIND_COUNT; kind++)
        if (!read_memory(topology, hwloc, objects, kind))
            return false;
    return cpu_kinds_find_performance(hwloc, topology->performance_cpus) &&
           read_devices(&topology->devices, hwloc);
}

static bool check_size(hwloc_topology_t hwloc, int thread_count, struct error *error)
{
    static const hwloc_obj_type_t numbered_types[] = {HWLOC_OBJ_PU, HWLOC_OBJ_NUMANODE};

    if (thread_count < 1 || thread_count > MOST_NODE_THREADS)
        return error_malformed(error, "a node must have from 1 to %d hardware threads",
                               MOST_NODE_THREADS);
    for (size_t i = 0; i < sizeof numbered_types / sizeof *numbered_types; i++)
        for (hwloc_obj_t object = NULL;
             (object = hwloc_get_next_obj_by_type(hwloc, numbered_types[i], object));)
            if (object->os_index > MOST_OS_INDEX)
                return error_malformed(error, "the OS number %u is above the limit of %d",
                                       object->os_index, MOST_OS_INDEX);
    return true;
}

struct topology *topology_from_hwloc(hwloc_topology_t hwloc, struct error *error)
{
    int thread_count = hwloc_get_nbobjs_by_type(hwloc, HWLOC_OBJ_PU);

    if (!check_size(hwloc, thread_count, error))
        return NULL;

    struct topology *topology = topology_create((unsigned)thread_count);
    hwloc_obj_t *objects = calloc((size_t)thread_count, sizeof(hwloc_obj_t));
    bool is_made = false;
    if (!topology || !objects || !fill_table(topology, hwloc, objects))
        error_no_memory(error);
    else if (!topology_has_distinct_cpus(topology))
        error_malformed(error, "two hardware threads have the same OS number");
    else
        is_made = true;
    free(objects);
    if (is_made)
        return topology;
    topology_destroy(topology);
    return NULL;
}

const struct device *topology_find_gpu(const struct topology *topology, unsigned number)
{
    const struct devices *devices = &topology->devices;

    for (unsigned i = 0; i < devices->count; i++)
        if (devices->list[i].kind == DEVICE_GPU && number-- == 0)
            return &devices->list[i];
    return NULL;
}

unsigned topology_count_objects(const struct topology *topology, enum level level,
                                hwloc_const_bitmap_t cpus)
{
    int highest = NO_OBJECT;
    unsigned count = 0;

    for (unsigned i = 0; i < topology->thread_count; i++) {
        const struct hardware_thread *thread = &topology->threads[i];

        if (thread->objects[level] > highest && hwloc_bitmap_isset(cpus, thread->os_index)) {
            highest = thread->objects[level];
            count++;
        }
    }
    return count;
}

hwloc_bitmap_t topology_memory_of(const struct topology *topology, hwloc_const_bitmap_t cpus,
                                  enum memory_kind kind)
{
    hwloc_bitmap_t memory = hwloc_bitmap_alloc();

    for (unsigned i = 0; memory && i < topology->thread_count; i++) {
        const struct hardware_thread *thread = &topology->threads[i];
        hwloc_const_bitmap_t nodes = topology->domain_memory[thread->objects[LEVEL_NUMA]][kind];

        if (hwloc_bitmap_isset(cpus, thread->os_index) &&
            hwloc_bitmap_or(memory, memory, nodes) != 0) {
            hwloc_bitmap_free(memory);
            return NULL;
        }
    }
    return memory;
}

hwloc_bitmap_t topology_objects_of(const struct topology *topology, enum level level,
                                   hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t objects = hwloc_bitmap_alloc();

    for (unsigned i = 0; objects && i < topology->thread_count; i++) {
        const struct hardware_thread *thread = &topology->threads[i];

        if (thread->objects[level] != NO_OBJECT && hwloc_bitmap_isset(cpus, thread->os_index) &&
            hwloc_bitmap_set(objects, (unsigned)thread->objects[level]) != 0) {
            hwloc_bitmap_free(objects);
            return NULL;
        }
    }
    return objects;
}

bool topology_next_object(const struct topology *topology, enum level level, struct span within,
                          struct span *rows)
{
    unsigned first = rows->first + rows->count;
    unsigned end = first;

    while (end < within.first + within.count &&
           topology->threads[end].objects[level] == topology->threads[first].objects[level])
        end++;
    *rows = (struct span){first, end - first};
    return end > first;
}

bool topology_has_any(const struct topology *topology, struct span rows, hwloc_const_bitmap_t cpus)
{
    for (unsigned row = rows.first; row < rows.first + rows.count; row++)
        if (hwloc_bitmap_isset(cpus, topology->threads[row].os_index))
            return true;
    return false;
}
