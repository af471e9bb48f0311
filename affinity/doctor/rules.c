/* All the rules, and that for idle-cpus, which looks at the whole job. */
#include "affinity/doctor/rules.h"

#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <math.h>

/* What sleeping threads add up to must not hide that half is idle. */
#define SLACK_CORES 0.2

/* A busy thread counts as a core, even where it has to share one: that is another finding. Ranks
 * that drive GPUs were given their cores along with those. */
static double count_used_cores(const struct observation *node)
{
    double used = hwloc_bitmap_weight(node->taken_cpus);

    for (const struct observed_rank *rank = node->ranks; rank < node->ranks + node->rank_count;
         rank++) {
        if (!hwloc_bitmap_iszero(rank->gpus))
            return node->owned_cores;
        used += fmax(observed_rank_count_busy(rank), rank->load);
    }
    return fmin(used, node->owned_cores);
}

static bool is_half_idle(double used, double owned)
{
    return owned > 0 && used <= owned / 2 + SLACK_CORES;
}

static void note_idle_cpus(struct finding *finding, const struct observation *node)
{
    unsigned owned = node->owned_cores;
    unsigned busy = 0;

    for (unsigned i = 0; i < node->rank_count; i++)
        busy += observed_rank_count_busy(&node->ranks[i]);
    if (node->rank_count == 0)
        finding_note(finding, "The job has %u core%s here, and no rank.", owned,
                     text_plural(owned));
    else
        hwloc_bitmap_set_range(finding_note(finding,
                                            "The job has %u core%s here, and %u busy thread%s.",
                                            owned, text_plural(owned), busy, text_plural(busy)),
                               0, (int)node->rank_count - 1);
}

/* The last node of a job that is otherwise full is no finding, unless it has no rank at all. */
static void check_idleness(struct findings *findings, const struct observations *observations)
{
    double used = 0;
    double owned = 0;

    for (unsigned i = 0; i < observations->count; i++) {
        used += count_used_cores(&observations->nodes[i]);
        owned += observations->nodes[i].owned_cores;
    }
    for (unsigned i = 0; i < observations->count; i++) {
        const struct observation *node = &observations->nodes[i];

        if (is_half_idle(count_used_cores(node), node->owned_cores) &&
            (is_half_idle(used, owned) || node->rank_count == 0))
            note_idle_cpus(&findings[i].of_kind[FINDING_IDLE_CPUS], node);
    }
}

struct findings *rules_apply(const struct observations *observations)
{
    struct findings *findings = allocate(observations->count, sizeof *findings);

    for (unsigned i = 0; i < observations->count; i++) {
        rules_check_crowding(&findings[i], &observations->nodes[i]);
        rules_check_numa(&findings[i], &observations->nodes[i]);
        rules_check_devices(&findings[i], &observations->nodes[i]);
    }
    check_idleness(findings, observations);
    return findings;
}
