#include "affinity/layout/part.h"

#include "affinity/layout/refusal.h"
#include "affinity/layout/shares.h"
#include "common/text.h"

#include <stdlib.h>

static bool refuse_too_many(const struct machine *machine, const struct selection *selection,
                            const struct request *request, struct error *error)
{
    unsigned cores = selection->object_counts[LEVEL_CORE];

    error_unmet(
        error,
        "%spart=%u/%u: two parts of %s would have the same hardware thread. The step has %u "
        "core%s there, so %u would fit. Ask for more cores, or for fewer parts",
        request->prefix, request->part, request->part_count, text_quote(machine->name).text, cores,
        text_plural(cores), cores);
    return error_for_room(error);
}

/* Adds a rank for each part, which has all of it. */
static bool add_parts(struct layout *layout, struct selection *selection,
                      const struct request *request, struct error *error)
{
    unsigned count = request->part_count;

    if (selection->thread_count == 0)
        return refuse_no_cpus(layout->machines, request, error);
    if (count > selection->thread_count)
        return refuse_too_many(layout->machines, selection, request, error);

    struct span *shares = shares_make(selection, count);
    bool added = ((shares && layout_make_room(layout, count)) || error_no_memory(error)) &&
                 (!shares_overlap(shares, count) ||
                  refuse_too_many(layout->machines, selection, request, error));
    for (unsigned i = 0; added && i < count; i++) {
        hwloc_bitmap_t cpus = layout_add_rank(layout, 0);

        added = (cpus && share_add_cpus(cpus, selection, shares[i])) || error_no_memory(error);
    }
    free(shares);
    return added;
}

static bool copy_set(hwloc_bitmap_t *copy, hwloc_const_bitmap_t set)
{
    return !set || (*copy = hwloc_bitmap_dup(set));
}

static bool keep_own(struct part *part, const struct layout *layout, unsigned rank)
{
    return copy_set(&part->cpus, layout_binding(layout, rank)->cpus) &&
           copy_set(&part->devices.gpus, layout->ranks[rank].gpus) &&
           copy_set(&part->devices.nics, layout->ranks[rank].nics);
}

/* A node without such devices is refused only if ranks land on it, and in the request's words. */
static void give_devices(struct layout *layout, const struct request *request)
{
    struct request all = *request;
    struct error ignored;

    all.gpu_count = request_gives_gpus(request) ? ALL_DEVICES : 0;
    all.nic_count = request->nic_count ? ALL_DEVICES : 0;
    devices_assign_gpus(layout, &all, 0, NULL, &ignored);
    devices_assign_nics(layout, &all, 0, NULL, &ignored);
}

bool part_find(struct part *part, const struct machine *machine, const struct request *request,
               struct error *error)
{
    struct layout *layout = layout_create_empty(machine, 1);
    struct request with_all_threads = *request;
    struct selection selection;

    with_all_threads.smt = 0;

    bool found = selection_make(&selection, machine, &with_all_threads) && layout
                     ? add_parts(layout, &selection, request, error)
                     : error_no_memory(error);
    if (found)
        give_devices(layout, request);
    found = found && (keep_own(part, layout, request->part) || error_no_memory(error));
    selection_clear(&selection);
    layout_destroy(layout);
    return found;
}

void part_clear(struct part *part)
{
    hwloc_bitmap_free(part->cpus);
    hwloc_bitmap_free(part->devices.gpus);
    hwloc_bitmap_free(part->devices.nics);
    *part = (struct part){0};
}
