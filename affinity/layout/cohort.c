#include "affinity/layout/cohort.h"

#include <stdlib.h>
#include <string.h>

static void cohort_destroy(struct cohort *cohort)
{
    free(cohort->pass);
    counters_destroy(cohort->counters);
    sweep_clear(&cohort->sweep);
    groups_clear(&cohort->groups);
    selection_clear(&cohort->selection);
    free(cohort);
}

static struct cohort *cohort_make(const struct machine *machine, const struct request *request,
                                  bool cuts_at_one_level)
{
    struct cohort *cohort = calloc(1, sizeof *cohort);

    if (!cohort)
        return NULL;
    cohort->machine = machine;
    if (selection_make(&cohort->selection, machine, request) &&
        groups_make(&cohort->groups, &cohort->selection, request, cuts_at_one_level) &&
        sweep_make(&cohort->sweep, &cohort->selection, &cohort->groups, &request->map)) {
        cohort->counters =
            counters_create(&cohort->selection, &cohort->groups, request, machine->most_ranks);
        cohort->pass = calloc(cohort->sweep.length + 1, sizeof *cohort->pass);
    }
    if (!cohort->counters || !cohort->pass) {
        cohort_destroy(cohort);
        return NULL;
    }
    cohort_rewind(cohort);
    return cohort;
}

/* How many ranks the limits admit in the first pass; 0 without memory. */
static unsigned count_room(const struct machine *machine, const struct request *request,
                           bool cuts_at_one_level)
{
    struct cohort *cohort = cohort_make(machine, request, cuts_at_one_level);

    if (!cohort)
        return 0;
    cohort_apply_limits(cohort);

    unsigned room = cohort->pass_length;
    cohort_destroy(cohort);
    return room;
}

/* A group of cores that were passed on can touch two limited objects, and so leave less room. */
static struct cohort *cohort_create(const struct machine *machine, const struct request *request)
{
    bool has_limits = false;

    for (enum level level = LEVEL_NUMA; level < LEVEL_CORE; level++)
        has_limits |= request->limits[level] > 0;
    return cohort_make(machine, request,
                       has_limits && request->bind_width > 1 &&
                           count_room(machine, request, true) >
                               count_room(machine, request, false));
}

static struct cohort *find_cohort(const struct cohorts *cohorts, const struct machine *machine)
{
    for (unsigned i = cohorts->count; i-- > 0;)
        if (machine_is_like(cohorts->list[i]->machine, machine))
            return cohorts->list[i];
    return NULL;
}

bool cohorts_make(struct cohorts *cohorts, const struct machine *machines, unsigned node_count,
                  const struct request *request)
{
    *cohorts = (struct cohorts){.node_count = node_count};
    cohorts->list = calloc(node_count, sizeof(struct cohort *));
    cohorts->of_node = calloc(node_count, sizeof(struct cohort *));
    if (!cohorts->list || !cohorts->of_node)
        return false;

    for (unsigned node = 0; node < node_count; node++) {
        struct cohort *cohort = find_cohort(cohorts, &machines[node]);

        if (!cohort) {
            cohort = cohort_create(&machines[node], request);
            if (!cohort)
                return false;
            cohorts->list[cohorts->count++] = cohort;
        }
        cohorts->of_node[node] = cohort;
    }
    return true;
}

void cohorts_clear(struct cohorts *cohorts)
{
    for (unsigned i = 0; i < cohorts->count; i++)
        cohort_destroy(cohorts->list[i]);
    free(cohorts->list);
    free(cohorts->of_node);
    *cohorts = (struct cohorts){0};
}

void cohort_rewind(struct cohort *cohort)
{
    cohort->pass_length = cohort->sweep.length;
    memcpy(cohort->pass, cohort->sweep.positions, cohort->pass_length * sizeof *cohort->pass);
}

void cohort_apply_limits(struct cohort *cohort)
{
    unsigned kept = 0;

    for (unsigned i = 0; i < cohort->pass_length; i++)
        if (counters_admit(cohort->counters, cohort->pass[i].anchor))
            cohort->pass[kept++] = cohort->pass[i];
    cohort->pass_length = kept;
}
