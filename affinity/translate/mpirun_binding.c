/* How Open MPI binds a node's processes, one after another. */
#include "affinity/translate/mpirun.h"

#include <stdlib.h>

struct binder {
    const struct mpirun *mpirun;
    const struct topology *topology;
    struct sets locales;
    struct sets objects; /* of the level to bind to */
    unsigned *room;      /* each one's CPUs */
    unsigned *load;      /* its processes */
};

bool mpirun_list_objects(struct sets *objects, const struct machine *machine, enum level level,
                         struct error *error)
{
    return sets_add_objects(objects, machine->topology, level, machine->allowed_cpus, error) &&
           (objects->count > 0 ||
            error_unmet(error, "mpirun would find no %s on the node. Describe it with --node",
                        level_noun(level)));
}

static bool refuse_overload(const struct binder *binder, struct error *error)
{
    if (binder->mpirun->is_5)
        return error_unmet(error,
                           "a %s has no CPUs left for a rank, and what Open MPI 5 does then is not "
                           "modelled. Describe the job's nodes with --node and --nodes",
                           level_noun(binder->mpirun->map.level));
    error_unmet(error,
                "mpirun would refuse to bind more ranks to a %s than it has CPUs for. Describe "
                "the job's nodes with --node and --nodes",
                level_noun(binder->mpirun->bind_level));
    return error_for_room(error);
}

/* A process that is bound to its locale's level stays there. If that is full, it takes the next
 * object with room, or else the nearest one before. */
static unsigned choose_in_place(const struct binder *binder, unsigned locale)
{
    for (unsigned i = locale; i < binder->objects.count; i++)
        if (binder->load[i] < binder->room[i])
            return i;
    for (unsigned i = locale; i-- > 0;)
        if (binder->load[i] < binder->room[i])
            return i;
    return locale;
}

/* Of the objects that the locale touches, 4.1 takes the least used, and 5 the first with room. */
static unsigned choose_object(const struct binder *binder, unsigned locale)
{
    const struct mpirun *mpirun = binder->mpirun;
    unsigned chosen = binder->objects.count;

    if (!mpirun->is_5 && mpirun->map.level == mpirun->bind_level)
        return choose_in_place(binder, locale);
    for (unsigned i = 0; i < binder->objects.count; i++)
        if (hwloc_bitmap_intersects(binder->objects.items[i], binder->locales.items[locale]) &&
            (mpirun->is_5
                 ? chosen == binder->objects.count && binder->load[i] < binder->room[i]
                 : chosen == binder->objects.count || binder->load[i] < binder->load[chosen]))
            chosen = i;
    return chosen;
}

/* In 5, a wide process that is mapped to a whole node gets CPUs of one package. */
static unsigned keep_to_package(const struct binder *binder, const struct sets *packages)
{
    for (unsigned package = 0; package < packages->count; package++) {
        unsigned first = 0;
        unsigned free_count = 0;

        for (unsigned i = binder->objects.count; i-- > 0;) {
            if (binder->load[i] == 0 &&
                hwloc_bitmap_intersects(binder->objects.items[i], packages->items[package])) {
                first = i;
                free_count++;
            }
        }
        if (free_count >= binder->mpirun->width)
            return first;
    }
    return binder->objects.count;
}

static bool bind_process(const struct binder *binder, unsigned process, const struct sets *packages,
                         hwloc_bitmap_t cpus, struct error *error)
{
    const struct mpirun *mpirun = binder->mpirun;
    unsigned locale = mpirun_locale(mpirun, &binder->locales, process);
    hwloc_const_bitmap_t locale_cpus = binder->locales.items[locale];
    unsigned first =
        packages->count ? keep_to_package(binder, packages) : choose_object(binder, locale);
    unsigned width = mpirun->width ? mpirun->width : 1;

    if (!mpirun->is_5 && mpirun->map.level == mpirun->bind_level)
        width = 1;
    if (!mpirun->is_5 && mpirun->map.kind == POLICY_OBJECT &&
        mpirun->width > topology_count_objects(binder->topology, mpirun->cpu_level, locale_cpus))
        return error_unmet(error,
                           "mpirun would refuse PE=%u, as a %s has fewer CPUs. Map by a larger "
                           "object, or by slot",
                           mpirun->width, level_noun(mpirun->map.level));
    for (unsigned i = first; i < first + width; i++) {
        if (i >= binder->objects.count ||
            (mpirun->is_5 && !hwloc_bitmap_intersects(binder->objects.items[i], locale_cpus)) ||
            (++binder->load[i] > binder->room[i] && (mpirun->is_5 || !mpirun->may_overload)))
            return refuse_overload(binder, error);
        if (hwloc_bitmap_or(cpus, cpus, binder->objects.items[i]) != 0)
            return error_no_memory(error);
    }
    return true;
}

bool mpirun_bind(const void *settings, const struct machine *machine, hwloc_bitmap_t *cpus,
                 unsigned count, struct error *error)
{
    const struct mpirun *mpirun = settings;
    struct sets packages = {0};
    struct binder binder = {
        .mpirun = mpirun,
        .topology = machine->topology,
        .room = calloc(machine->topology->thread_count, sizeof *binder.room),
        .load = calloc(machine->topology->thread_count, sizeof *binder.load),
    };
    bool is_unbound = mpirun->bind_level == LEVEL_NODE;
    bool bound = ((binder.room && binder.load) || error_no_memory(error)) &&
                 mpirun_list_objects(&binder.locales, machine, mpirun->map.level, error) &&
                 mpirun_list_objects(&binder.objects, machine, mpirun->bind_level, error);

    if (bound && mpirun->is_5 && mpirun->width > 1 && mpirun->map.level == LEVEL_NODE)
        bound = mpirun_list_objects(&packages, machine, LEVEL_SOCKET, error);
    for (unsigned i = 0; bound && i < binder.objects.count; i++)
        binder.room[i] =
            topology_count_objects(machine->topology, mpirun->cpu_level, binder.objects.items[i]);
    for (unsigned process = 0; bound && process < count; process++)
        bound = is_unbound ? hwloc_bitmap_copy(cpus[process], machine->allowed_cpus) == 0 ||
                                 error_no_memory(error)
                           : bind_process(&binder, process, &packages, cpus[process], error);
    sets_clear(&packages);
    sets_clear(&binder.locales);
    sets_clear(&binder.objects);
    free(binder.room);
    free(binder.load);
    return bound;
}
