/* A node's hardware as a flat table: a row per hardware thread, in hwloc's logical order, with the
 * thread's object at each of the nine levels. It covers the whole machine, whatever part of it a
 * job may use. */
#ifndef AFFINITY_MACHINE_TOPOLOGY_H
#define AFFINITY_MACHINE_TOPOLOGY_H

#include "affinity/machine/device.h"
#include "affinity/machine/memory.h"
#include "affinity/request/level.h"
#include "common/error.h"

#include <hwloc.h>

/* The object of a thread that lacks a cache level. */
enum {
    NO_OBJECT = -1
};

struct hardware_thread {
    unsigned os_index;
    int objects[LEVEL_COUNT]; /* numbered from 0, in the order of their first threads */
};

struct topology {
    unsigned thread_count;
    struct hardware_thread *threads;
    unsigned object_counts[LEVEL_COUNT];
    unsigned depths[LEVEL_COUNT];    /* each level's place in the nesting; 0 is outermost */
    hwloc_bitmap_t performance_cpus; /* empty unless there are several kinds of CPU */
    hwloc_bitmap_t (*domain_memory)[MEMORY_KIND_COUNT]; /* per NUMA domain, OS numbers of nodes */
    struct devices devices;                             /* none, unless they were asked for */

    /* Stands for any GPU whose place is not known, and so lies on the whole node. */
    struct device unplaced_gpu;
    struct span all_rows;
};

/* Reads a loaded hwloc topology, which it does not keep. */
struct topology *topology_from_hwloc(hwloc_topology_t hwloc, struct error *error);

void topology_destroy(struct topology *topology);

/* For those who fill the table themselves: create it, set `threads`, then let topology_index()
 * derive the counts and the nesting, and make empty sets of memory. Both fail only for memory. */
struct topology *topology_create(unsigned thread_count);
bool topology_index(struct topology *topology);

/* Whether no OS number is used twice, or is above the limit. */
bool topology_has_distinct_cpus(const struct topology *topology);

/* By its number among all the node's GPUs. NULL beyond the last. */
const struct device *topology_find_gpu(const struct topology *topology, unsigned number);

/* How many objects of a level have a thread among `cpus`. Each object's rows must be adjacent, as
 * those of a core always are. */
unsigned topology_count_objects(const struct topology *topology, enum level level,
                                hwloc_const_bitmap_t cpus);

/* The NUMA nodes that serve `cpus`, as a set that the caller frees; NULL without memory. */
hwloc_bitmap_t topology_memory_of(const struct topology *topology, hwloc_const_bitmap_t cpus,
                                  enum memory_kind kind);

/* The logical numbers of a level's objects that have a thread among `cpus`; likewise. */
hwloc_bitmap_t topology_objects_of(const struct topology *topology, enum level level,
                                   hwloc_const_bitmap_t cpus);

static inline struct span topology_rows(const struct topology *topology)
{
    return (struct span){0, topology->thread_count};
}

bool topology_has_any(const struct topology *topology, struct span rows, hwloc_const_bitmap_t cpus);

/* Moves `rows` on to the next run of rows `within` that have one object of the level. Start it as
 * {within.first, 0}. False after the last. */
bool topology_next_object(const struct topology *topology, enum level level, struct span within,
                          struct span *rows);

#endif
