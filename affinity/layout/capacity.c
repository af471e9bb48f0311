#include "affinity/layout/capacity.h"

#include "affinity/bounds.h"
#include "affinity/layout/cohort.h"

static bool count(struct capacity *capacity, struct cohort *cohort, const struct request *request)
{
    capacity->thread_count = cohort->selection.thread_count;
    capacity->position_count = cohort->sweep.length;
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        if (!(capacity->skipped[level] = hwloc_bitmap_alloc()))
            return false;
    for (unsigned i = 0; i < cohort->sweep.length; i++) {
        unsigned anchor = cohort->sweep.positions[i].anchor;
        unsigned full_levels = counters_full_levels(cohort->counters, anchor);

        capacity->room += counters_admit(cohort->counters, anchor);
        for (enum level level = 0; level < LEVEL_COUNT; level++)
            if (full_levels >> level & 1)
                hwloc_bitmap_set(capacity->skipped[level],
                                 cohort->selection.threads[anchor].os_index);
    }
    while (request_repeats_sweep(request) && cohort->pass_length > 0 &&
           capacity->room <= MOST_RANKS) {
        cohort_apply_limits(cohort);
        capacity->room += cohort->pass_length;
    }
    return true;
}

bool capacity_measure(struct capacity *capacity, const struct machine *machine,
                      const struct request *request)
{
    struct cohorts cohorts;

    *capacity = (struct capacity){0};

    bool taken =
        cohorts_make(&cohorts, machine, 1, request) && count(capacity, cohorts.list[0], request);
    cohorts_clear(&cohorts);
    return taken;
}

void capacity_clear(struct capacity *capacity)
{
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        hwloc_bitmap_free(capacity->skipped[level]);
    *capacity = (struct capacity){0};
}
