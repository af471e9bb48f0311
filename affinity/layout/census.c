#include "affinity/layout/census.h"

#include "affinity/bounds.h"
#include "affinity/layout/cohort.h"

static bool count(struct census *census, struct cohort *cohort, const struct request *request)
{
    census->thread_count = cohort->selection.thread_count;
    census->position_count = cohort->sweep.length;
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        if (!(census->skipped[level] = hwloc_bitmap_alloc()))
            return false;
    for (unsigned i = 0; i < cohort->sweep.length; i++) {
        unsigned anchor = cohort->sweep.positions[i].anchor;
        unsigned full_levels = ledger_full_levels(cohort->ledger, anchor);

        census->room += ledger_admit(cohort->ledger, anchor);
        for (enum level level = 0; level < LEVEL_COUNT; level++)
            if (full_levels >> level & 1)
                hwloc_bitmap_set(census->skipped[level],
                                 cohort->selection.threads[anchor].os_index);
    }
    while (request_repeats_sweep(request) && cohort->pass_length > 0 &&
           census->room <= MOST_RANKS) {
        cohort_apply_limits(cohort);
        census->room += cohort->pass_length;
    }
    return true;
}

bool census_take(struct census *census, const struct machine *machine,
                 const struct request *request)
{
    struct cohorts cohorts;

    *census = (struct census){0};

    bool taken =
        cohorts_make(&cohorts, machine, 1, request) && count(census, cohorts.list[0], request);
    cohorts_clear(&cohorts);
    return taken;
}

void census_clear(struct census *census)
{
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        hwloc_bitmap_free(census->skipped[level]);
    *census = (struct census){0};
}
