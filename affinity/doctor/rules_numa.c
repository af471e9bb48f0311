/* unbound, crosses-numa and remote-memory. */
#include "affinity/doctor/rules.h"

#include "affinity/report/amount.h"
#include "affinity/request/cpulist.h"
#include "affinity/traffic/allocate.h"
#include "common/file.h"

/* Below this, a rank's pages are mostly those of its start, and fit in a cache. */
#define LEAST_BYTES (8.0 * MEBIBYTE)

/* Of those that the job has. */
static unsigned count_cores_of_largest_domain(const struct observation *node)
{
    const struct topology *topology = node->topology;
    unsigned *counts = allocate(topology->object_counts[LEVEL_NUMA], sizeof *counts);
    unsigned most = 0;

    for (struct span core = {0};
         topology_next_object(topology, LEVEL_CORE, topology_rows(topology), &core);) {
        unsigned *count = &counts[topology->threads[core.first].objects[LEVEL_NUMA]];

        *count += topology_has_any(topology, core, node->cpus);
        most = *count > most ? *count : most;
    }
    free(counts);
    return most;
}

static unsigned count_objects(const struct observation *node, enum level level,
                              hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t objects = allocated(topology_objects_of(node->topology, level, cpus));
    int count = hwloc_bitmap_weight(objects);

    hwloc_bitmap_free(objects);
    return (unsigned)count;
}

static bool has_roaming_thread(const struct observation *node, const struct observed_rank *rank)
{
    for (unsigned i = 0; i < rank->thread_count; i++)
        if (rank->threads[i].is_busy && count_objects(node, LEVEL_NUMA, rank->threads[i].cpus) > 1)
            return true;
    return false;
}

static bool shares_its_cpus(const struct observation *node, const struct observed_rank *rank)
{
    for (const struct observed_rank *other = node->ranks; other < node->ranks + node->rank_count;
         other++)
        if (other != rank && hwloc_bitmap_intersects(other->cpus, rank->cpus) &&
            observed_rank_count_busy(other) > 0)
            return true;
    return false;
}

/* A rank that needs several domains, and has them to itself, is sound. */
static void check_span(struct findings *findings, const struct observation *node, unsigned index,
                       unsigned domain_cores)
{
    const struct observed_rank *rank = &node->ranks[index];
    unsigned domains = count_objects(node, LEVEL_NUMA, rank->cpus);
    unsigned cores = count_objects(node, LEVEL_CORE, rank->cpus);

    if (domains > 1 && cores <= domain_cores)
        hwloc_bitmap_set(finding_note(&findings->of_kind[FINDING_CROSSES_NUMA],
                                      "Rank %u has %u cores in %u NUMA domains (CPUs %s), and the "
                                      "job has %u in one domain.",
                                      rank->number, cores, domains, cpulist_quote(rank->cpus).text,
                                      domain_cores),
                         index);
    else if (has_roaming_thread(node, rank) &&
             (observed_rank_count_busy(rank) <= domain_cores || shares_its_cpus(node, rank)))
        hwloc_bitmap_set(finding_note(&findings->of_kind[FINDING_UNBOUND],
                                      "Rank %u is busy, and free to move between %u NUMA domains "
                                      "(CPUs %s).",
                                      rank->number, domains, cpulist_quote(rank->cpus).text),
                         index);
}

void rules_check_numa(struct findings *findings, const struct observation *node)
{
    unsigned domain_cores = count_cores_of_largest_domain(node);

    for (unsigned index = 0; index < node->rank_count; index++) {
        const struct observed_rank *rank = &node->ranks[index];
        double bytes = rank->near_bytes + rank->far_bytes;

        check_span(findings, node, index, domain_cores);
        if (bytes >= LEAST_BYTES && rank->far_bytes > rank->near_bytes)
            hwloc_bitmap_set(finding_note(&findings->of_kind[FINDING_REMOTE_MEMORY],
                                          "Rank %u has %.0f%% of its %s on NUMA node %s, far from "
                                          "its CPUs (%s).",
                                          rank->number, 100 * rank->far_bytes / bytes,
                                          amount_of_bytes(bytes).text,
                                          cpulist_quote(rank->far_memory).text,
                                          cpulist_quote(rank->cpus).text),
                             index);
    }
}
