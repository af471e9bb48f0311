/* shared-cpu and too-many-threads. A crowd is all the busy threads that cannot leave the CPUs of
 * one of them. */
#include "affinity/doctor/rules.h"

#include "affinity/request/cpulist.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"

/* The share of the surplus threads that must be waiting for a CPU, on average. Threads that take
 * turns, as Python's do, stay below it. */
#define LEAST_WAITING 0.3

/* A busy thread, or a rank that has none. */
struct claim {
    unsigned rank;
    double runnable; /* 0 for the latter */
    hwloc_const_bitmap_t cpus;
    hwloc_bitmap_t objects; /* of the level that is looked at */
};

struct claims {
    struct claim *list; /* the narrowest first */
    unsigned count;
};

struct crowd {
    const struct claim *widest;
    unsigned *thread_counts; /* by rank */
    hwloc_bitmap_t ranks;    /* by their numbers */
    unsigned rank_count;
    unsigned thread_count;
    double runnable;
};

static void add_claim(struct claims *claims, struct claim claim, const struct topology *topology,
                      enum level level)
{
    claim.objects = allocated(topology_objects_of(topology, level, claim.cpus));
    claims->list = grow(claims->list, claims->count, sizeof claim);
    claims->list[claims->count++] = claim;
}

static int compare_claims(const void *left_pointer, const void *right_pointer)
{
    const struct claim *left = left_pointer;
    const struct claim *right = right_pointer;
    int wider = hwloc_bitmap_weight(left->objects) - hwloc_bitmap_weight(right->objects);

    return wider ? wider : hwloc_bitmap_compare(left->objects, right->objects);
}

static struct claims list_claims(const struct observation *node, enum level level)
{
    struct claims claims = {grow(NULL, 0, sizeof *claims.list), 0};

    for (unsigned index = 0; index < node->rank_count; index++) {
        const struct observed_rank *rank = &node->ranks[index];

        for (const struct observed_thread *thread = rank->threads;
             thread < rank->threads + rank->thread_count; thread++)
            if (thread->is_busy)
                add_claim(&claims, (struct claim){index, thread->runnable, thread->cpus, NULL},
                          node->topology, level);
        if (level == LEVEL_CORE && observed_rank_count_busy(rank) == 0)
            add_claim(&claims, (struct claim){index, 0, rank->cpus, NULL}, node->topology, level);
    }
    qsort(claims.list, claims.count, sizeof *claims.list, compare_claims);
    return claims;
}

static void clear_claims(struct claims *claims)
{
    for (unsigned i = 0; i < claims->count; i++)
        hwloc_bitmap_free(claims->list[i].objects);
    free(claims->list);
}

static hwloc_bitmap_t find_unclaimed(const struct claims *claims, const struct observation *node,
                                     enum level level)
{
    hwloc_bitmap_t idle = allocated(topology_objects_of(node->topology, level, node->cpus));
    hwloc_bitmap_t choice = allocated(topology_objects_of(node->topology, level, node->taken_cpus));

    hwloc_bitmap_andnot(idle, idle, choice);
    for (unsigned i = 0; i < claims->count; i++) {
        hwloc_bitmap_and(choice, idle, claims->list[i].objects);
        if (!hwloc_bitmap_iszero(choice))
            hwloc_bitmap_clr(idle, (unsigned)hwloc_bitmap_first(choice));
    }
    hwloc_bitmap_free(choice);
    return idle;
}

hwloc_bitmap_t rules_find_idle(const struct observation *node, enum level level)
{
    struct claims claims = list_claims(node, level);
    hwloc_bitmap_t idle = find_unclaimed(&claims, node, level);

    clear_claims(&claims);
    return idle;
}

static struct crowd gather_crowd(const struct claims *claims, const struct claim *widest,
                                 const struct observation *node)
{
    struct crowd crowd = {.widest = widest,
                          .thread_counts = allocate(node->rank_count, sizeof(unsigned)),
                          .ranks = allocate_set()};

    for (const struct claim *claim = claims->list; claim < claims->list + claims->count; claim++) {
        if (claim->runnable == 0 || !hwloc_bitmap_isincluded(claim->objects, widest->objects))
            continue;
        crowd.rank_count += crowd.thread_counts[claim->rank]++ == 0;
        crowd.thread_count++;
        crowd.runnable += claim->runnable;
        hwloc_bitmap_set(crowd.ranks, node->ranks[claim->rank].number);
    }
    return crowd;
}

static void note_sharing(struct finding *finding, const struct crowd *crowd,
                         const struct observation *node, enum level level, unsigned idle_count)
{
    hwloc_const_bitmap_t shared =
        level == LEVEL_CORE ? crowd->widest->objects : crowd->widest->cpus;
    const char *noun = level == LEVEL_CORE ? "core" : "CPU";
    hwloc_bitmap_t ranks = finding_note(
        finding, "%u ranks (%s) have %u busy threads on %s%s %s, while %u other %s%s idle.",
        crowd->rank_count, cpulist_quote(crowd->ranks).text, crowd->thread_count, noun,
        text_plural((size_t)hwloc_bitmap_weight(shared)), cpulist_quote(shared).text, idle_count,
        noun, idle_count == 1 ? " is" : "s are");

    for (unsigned index = 0; index < node->rank_count; index++)
        if (crowd->thread_counts[index] > 0)
            hwloc_bitmap_set(ranks, index);
}

/* Ranks that each start a thread for every CPU, and have the same ones, are at fault together. */
static void note_threads(struct finding *finding, const struct crowd *crowd,
                         const struct observation *node, bool has_no_way_out)
{
    unsigned width = (unsigned)hwloc_bitmap_weight(crowd->widest->objects);

    for (unsigned index = 0; index < node->rank_count; index++) {
        unsigned count = crowd->thread_counts[index];

        if (count > width || (count > 1 && has_no_way_out))
            hwloc_bitmap_set(
                finding_note(finding, "Rank %u has %u busy threads on %u CPU%s (%s)%s.",
                             node->ranks[index].number, count, width, text_plural(width),
                             cpulist_quote(crowd->widest->cpus).text,
                             crowd->rank_count > 1 ? ", which other ranks use too" : ""),
                index);
    }
}

static void check_level(struct findings *findings, const struct observation *node, enum level level)
{
    struct claims claims = list_claims(node, level);
    hwloc_bitmap_t idle = find_unclaimed(&claims, node, level);
    unsigned idle_count = (unsigned)hwloc_bitmap_weight(idle);

    for (const struct claim *claim = claims.list; claim < claims.list + claims.count; claim++) {
        if (claim > claims.list && compare_claims(claim, claim - 1) == 0)
            continue;

        struct crowd crowd = gather_crowd(&claims, claim, node);
        int width = hwloc_bitmap_weight(claim->objects);
        int surplus = (int)crowd.thread_count - width;
        bool is_crowded =
            width > 0 && surplus > 0 && crowd.runnable - width >= LEAST_WAITING * surplus;
        if (is_crowded && crowd.rank_count > 1 && idle_count > 0)
            note_sharing(&findings->of_kind[FINDING_SHARED_CPU], &crowd, node, level, idle_count);
        if (is_crowded && level == LEVEL_THREAD)
            note_threads(&findings->of_kind[FINDING_TOO_MANY_THREADS], &crowd, node,
                         idle_count == 0);
        free(crowd.thread_counts);
        hwloc_bitmap_free(crowd.ranks);
    }
    hwloc_bitmap_free(idle);
    clear_claims(&claims);
}

void rules_check_crowding(struct findings *findings, const struct observation *node)
{
    check_level(findings, node, LEVEL_THREAD);
    check_level(findings, node, LEVEL_CORE);
}
