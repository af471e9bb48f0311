#include "affinity/doctor/advice.h"

#include "affinity/doctor/rules.h"
#include "affinity/doctor/simulation.h"
#include "common/text.h"

#include <limits.h>

#define BIT(kind) (1U << (kind))

/* What the ranks of the job have in common, or any of them has. */
struct traits {
    unsigned most_threads; /* busy ones, in a rank */
    unsigned least_share;  /* of a node's cores, for a rank */
    unsigned owned_cores;
    unsigned launch_count; /* the most on a node */
    bool is_by_srun;
    bool has_gpus;
    bool has_nics;
    bool has_mpi;
    bool has_openmp;
    bool has_own_thread_count;
};

struct search {
    const struct observations *observed;
    struct traits traits;
    unsigned found;
    unsigned left; /* under the best so far */
    struct advice best;
    bool best_has_openmp;
    bool best_has_more_ranks;
};

static void add_traits(struct traits *traits, const struct observation *node)
{
    unsigned cores = topology_count_objects(node->topology, LEVEL_CORE, node->cpus);

    traits->owned_cores += node->owned_cores;
    for (const struct observed_rank *rank = node->ranks; rank < node->ranks + node->rank_count;
         rank++) {
        if (observed_rank_count_busy(rank) > traits->most_threads)
            traits->most_threads = observed_rank_count_busy(rank);
        if (cores / node->rank_count < traits->least_share)
            traits->least_share = cores / node->rank_count;
        if (rank->launch >= traits->launch_count)
            traits->launch_count = rank->launch + 1;
        traits->is_by_srun &= rank->is_by_srun;
        traits->has_gpus |= !hwloc_bitmap_iszero(rank->gpus);
        traits->has_nics |= !hwloc_bitmap_iszero(rank->nics);
        traits->has_mpi |= rank->has_mpi;
        traits->has_openmp |= rank->has_openmp;
        traits->has_own_thread_count |= rank->has_own_thread_count;
    }
}

/* The kinds that are left, or all if the engine refuses. */
static unsigned simulate(const struct search *search, const struct options *options,
                         unsigned rank_count)
{
    struct observations simulated;
    unsigned left = UINT_MAX;

    if (simulation_run(&simulated, search->observed, options, rank_count)) {
        struct findings *findings = rules_apply(&simulated);

        left = findings_list_kinds(findings, simulated.count);
        findings_free(findings, simulated.count);
    }
    simulation_clear(&simulated);
    return left;
}

/* OpenMP starts a thread for each CPU unasked. The option would also bind the first thread to one
 * CPU, and with it all threads that the program starts by itself. */
static struct options drop_needless_openmp(struct options options, const struct traits *traits)
{
    if (traits->has_openmp && !traits->has_own_thread_count &&
        !options.values[OPTION_OVERSUBSCRIBE])
        options.values[OPTION_OMP] = NULL;
    return options;
}

static void try_options(struct search *search, const struct options *options, unsigned rank_count)
{
    unsigned left = search->left ? simulate(search, options, rank_count) : UINT_MAX;
    struct options advised = drop_needless_openmp(*options, &search->traits);
    struct words *words = &search->best.options;

    if (left & ~search->found || __builtin_popcount(left) >= __builtin_popcount(search->left))
        return;
    search->left = left;
    search->best_has_openmp = advised.values[OPTION_OMP] != NULL;
    search->best_has_more_ranks = rank_count > 0;
    words_clear(words);
    if (rank_count)
        words_add_format(words, "--ntasks=%u", rank_count);
    options_spell_for_srun(&advised, words);
    if (search->traits.launch_count > 1)
        words_add_format(words, "--lama-part=0/%u", search->traits.launch_count);
}

/* Without a width, each rank gets its whole share, unless srun's -c narrows that. */
static void try_widths(struct search *search, struct options options)
{
    char share[sizeof "4294967295c"];
    char threads[sizeof share];
    const char *const widths[] = {NULL, share, "numa", threads};

    snprintf(share, sizeof share, "%uc", search->traits.least_share);
    snprintf(threads, sizeof threads, "%uc", search->traits.most_threads);
    for (size_t i = 0; i < ARRAY_LENGTH(widths); i++) {
        options.values[OPTION_BIND] = widths[i];
        try_options(search, &options, 0);
    }
}

static void try_maps(struct search *search, struct options options)
{
    options.values[OPTION_MAP] = "gpu";
    if (search->traits.has_gpus)
        try_widths(search, options);
    options.values[OPTION_MAP] = "even";
    options.values[OPTION_GPU] = search->traits.has_gpus ? "nearest" : NULL;
    try_widths(search, options);
    options.values[OPTION_OVERSUBSCRIBE] = "yes";
    if (search->traits.least_share == 0)
        try_options(search, &options, 0);
}

/* Without MPI, more ranks would only be more copies of the same work. */
static void try_more_ranks(struct search *search, struct options options)
{
    options.values[OPTION_MAP] = options.values[OPTION_BIND] = "core";
    if (search->traits.has_mpi && search->traits.most_threads == 1 &&
        simulation_has_one_launch(search->observed))
        try_options(search, &options, search->traits.owned_cores);
}

/* What changes the program's own threads or ranks comes last, and only where those are at fault. */
static void try_all(struct search *search)
{
    bool is_idle = search->found & BIT(FINDING_IDLE_CPUS);
    struct options options = {0};

    if (search->found & BIT(FINDING_REMOTE_MEMORY))
        options.values[OPTION_MEMBIND] = "local";
    if (!(search->found & BIT(FINDING_FAR_NIC)))
        try_maps(search, options);
    if (search->traits.has_nics) {
        options.values[OPTION_NIC] = "nearest";
        try_maps(search, options);
    }
    if (is_idle && !search->traits.has_openmp)
        try_more_ranks(search, options);
    options.values[OPTION_OMP] = "yes";
    if (is_idle || search->found & BIT(FINDING_TOO_MANY_THREADS))
        try_maps(search, options);
}

static void add_remarks(struct words *remarks, const struct search *search)
{
    const struct traits *traits = &search->traits;

    if (search->best.options.count > 0)
        words_add(remarks,
                  "Leave out any binding of your own, such as taskset, numactl, --cpu-bind "
                  "or a script that chooses devices.");
    if (search->best.options.count > 0 && !traits->is_by_srun)
        words_add(remarks, "Without srun, write --NAME for --lama-NAME, and put "
                           "'lama exec OPTIONS --' before the program.");
    if (search->best.options.count > 0 && traits->launch_count > 1)
        words_add_format(remarks,
                         "Launches that run side by side need a part each, from 0/%u to %u/%u.",
                         traits->launch_count, traits->launch_count - 1, traits->launch_count);
    if (search->best_has_more_ranks)
        words_add(remarks,
                  "Give the number of tasks to the launcher in place of its own, and leave "
                  "out -c, in the job too.");
    if (search->best_has_openmp && traits->has_own_thread_count)
        words_add(remarks, "Unset OMP_NUM_THREADS, which would override --lama-omp.");
    if (search->best_has_openmp && !traits->has_openmp)
        words_add(remarks, "The program does not seem to use OpenMP. Have it start as many threads "
                           "as OMP_NUM_THREADS then says.");
    if (search->found & BIT(FINDING_IDLE_CPUS) && traits->most_threads == 0)
        words_add(remarks,
                  "No rank computed. If they were waiting for something, look again later.");
    else if (search->found & BIT(FINDING_IDLE_CPUS))
        words_add_format(remarks, "If the program cannot use more %s, ask Slurm for fewer CPUs.",
                         search->best_has_more_ranks ? "ranks" : "threads");
}

struct advice advice_find(const struct observations *observed, unsigned found)
{
    struct search search = {.observed = observed,
                            .traits = {.least_share = UINT_MAX, .is_by_srun = true},
                            .found = found,
                            .left = found};

    for (unsigned node = 0; node < observed->count; node++)
        add_traits(&search.traits, &observed->nodes[node]);
    try_all(&search);
    search.best.cured = found & ~search.left;
    add_remarks(&search.best.remarks, &search);
    return search.best;
}

void advice_clear(struct advice *advice)
{
    words_clear(&advice->options);
    words_clear(&advice->remarks);
}
