#include "affinity/layout/selection.h"

#include <stdlib.h>
#include <string.h>

static bool is_wanted(const struct machine *machine, const struct request *request,
                      unsigned os_index)
{
    hwloc_const_bitmap_t performance_cpus = machine->topology->performance_cpus;

    if (!hwloc_bitmap_isset(machine->allowed_cpus, os_index) ||
        (request->cpus && !hwloc_bitmap_isset(request->cpus, os_index)))
        return false;
    if (request->cpu_kind == CPU_KIND_ANY || hwloc_bitmap_iszero(performance_cpus))
        return true;
    return (bool)hwloc_bitmap_isset(performance_cpus, os_index) ==
           (request->cpu_kind == CPU_KIND_PERFORMANCE);
}

/* `dropped` is scratch space for a count per object. A core's threads are adjacent. */
static void drop_spare_cores(struct selection *selection, const struct request *request,
                             unsigned *dropped)
{
    unsigned kept = 0;
    int core = NO_OBJECT;
    bool is_spare = false;

    for (unsigned i = 0; i < selection->thread_count; i++) {
        const int *objects = selection->threads[i].objects;
        int object = objects[request->spare_level];

        if (objects[LEVEL_CORE] != core)
            is_spare = object != NO_OBJECT && ++dropped[object] <= request->spare_count;
        core = objects[LEVEL_CORE];
        if (!is_spare)
            selection->threads[kept++] = selection->threads[i];
    }
    selection->thread_count = kept;
}

static void keep_first_threads(struct selection *selection, unsigned per_core)
{
    unsigned kept = 0;
    unsigned taken = 0;
    int core = NO_OBJECT;

    for (unsigned i = 0; i < selection->thread_count; i++) {
        taken = selection->threads[i].objects[LEVEL_CORE] == core ? taken + 1 : 1;
        core = selection->threads[i].objects[LEVEL_CORE];
        if (taken <= per_core)
            selection->threads[kept++] = selection->threads[i];
    }
    selection->thread_count = kept;
}

/* `new_numbers` is scratch space, indexed by the old number + 1 and holding the new one + 1. */
static void renumber_level(struct selection *selection, enum level level, unsigned *new_numbers)
{
    memset(new_numbers, 0, (selection->topology->thread_count + 1) * sizeof *new_numbers);
    for (unsigned i = 0; i < selection->thread_count; i++) {
        int *object = &selection->threads[i].objects[level];

        if (!new_numbers[*object + 1])
            new_numbers[*object + 1] = ++selection->object_counts[level];
        *object = (int)new_numbers[*object + 1] - 1;
    }
    selection->anonymous[level] = (int)new_numbers[NO_OBJECT + 1] - 1;
}

bool selection_make(struct selection *selection, const struct machine *machine,
                    const struct request *request)
{
    const struct topology *topology = machine->topology;
    unsigned *scratch = calloc(topology->thread_count + 1, sizeof *scratch);

    *selection = (struct selection){.topology = topology};
    selection->threads = calloc(topology->thread_count, sizeof *selection->threads);
    if (!scratch || !selection->threads) {
        free(scratch);
        return false;
    }
    for (unsigned i = 0; i < topology->thread_count; i++)
        if (is_wanted(machine, request, topology->threads[i].os_index))
            selection->threads[selection->thread_count++] = topology->threads[i];
    if (request->spare_count)
        drop_spare_cores(selection, request, scratch);
    if (request->smt)
        keep_first_threads(selection, request->smt);
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        renumber_level(selection, level, scratch);
    free(scratch);
    return true;
}

void selection_clear(struct selection *selection)
{
    free(selection->threads);
    selection->threads = NULL;
}

enum level selection_enclosing_level(const struct selection *selection, const struct map *map,
                                     enum level level)
{
    enum level enclosing = LEVEL_NODE;

    for (unsigned i = 0; i < map->length; i++)
        if (selection_is_outside(selection, map->levels[i], level) &&
            selection_is_outside(selection, enclosing, map->levels[i]))
            enclosing = map->levels[i];
    return enclosing;
}
