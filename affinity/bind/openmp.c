#include "affinity/bind/openmp.h"

#include "affinity/bind/changes.h"
#include "affinity/bounds.h"
#include "common/text.h"

#include <stdlib.h>

#define MARK "LAMA_OMP"

static bool is_set(char *const *variables, const char *name)
{
    return variables_has_users(variables, MARK, name);
}

bool openmp_has_users_count(char *const *variables)
{
    return is_set(variables, "OMP_NUM_THREADS");
}

/* Ranks with the same CPUs divide them. The result counts within those, in logical order. */
static struct span find_share(const struct layout *layout, unsigned rank)
{
    hwloc_const_bitmap_t cpus = layout_binding(layout, rank)->cpus;
    unsigned cpu_count = (unsigned)hwloc_bitmap_weight(cpus);
    unsigned sharers = 1;
    unsigned before = 0;

    for (unsigned other = 0; other < layout->rank_count; other++) {
        if (other != rank && hwloc_bitmap_isequal(cpus, layout_binding(layout, other)->cpus)) {
            sharers++;
            before += other < rank;
        }
    }

    unsigned count = cpu_count > sharers ? cpu_count / sharers : 1;
    return (struct span){before * count % cpu_count, count};
}

/* A place for each CPU, with the threads of a core side by side. */
static void add_places(struct words *changes, const struct topology *topology,
                       hwloc_const_bitmap_t cpus, struct span share)
{
    struct text_builder builder;
    char *setting = NULL;

    if (text_begin(&builder)) {
        fputs("OMP_PLACES", builder.stream);
        for (unsigned row = 0, seen = 0; row < topology->thread_count; row++) {
            unsigned cpu = topology->threads[row].os_index;

            if (!hwloc_bitmap_isset(cpus, cpu))
                continue;
            if (seen >= share.first && seen < share.first + share.count)
                fprintf(builder.stream, "%c{%u}", seen == share.first ? '=' : ',', cpu);
            seen++;
        }
        setting = text_end(&builder);
    }
    changes->incomplete |= !setting;
    words_add(changes, setting ? setting : "");
    free(setting);
}

/* "4,2" is four teams of two. */
static double count_threads(const char *counts)
{
    double product = 1;

    for (unsigned count;
         counts = text_skip_blanks(counts), text_scan_number(&counts, MOST_RANKS, &count);) {
        product *= count;
        counts += *counts == ',';
    }
    return product;
}

bool openmp_describe(struct words *changes, const struct layout *layout, unsigned rank,
                     char *const *variables, struct error *warning)
{
    const char *counts = variables_get(variables, "OMP_NUM_THREADS");
    bool has_count = openmp_has_users_count(variables);
    size_t first_change = changes->count;
    struct span share = find_share(layout, rank);

    /* The standard's variables would override those of the GNU and Intel runtimes. */
    if (!is_set(variables, "GOMP_CPU_AFFINITY") && !is_set(variables, "KMP_AFFINITY")) {
        if (!is_set(variables, "OMP_PLACES"))
            add_places(changes, layout_machine(layout, rank)->topology,
                       layout_binding(layout, rank)->cpus, share);
        /* Fewer threads than places then take a core each, before any shares one. */
        if (!is_set(variables, "OMP_PROC_BIND"))
            words_add(changes, "OMP_PROC_BIND=spread");
    }
    if (!has_count)
        words_add_format(changes, "OMP_NUM_THREADS=%u", share.count);
    changes_mark_as_ours(changes, MARK, first_change);
    return !has_count || count_threads(counts) <= share.count ||
           error_unmet(
               warning,
               "the threads of OMP_NUM_THREADS=%s outnumber a rank's %u CPU%s. Unset it, or "
               "give the ranks more CPUs",
               text_quote(counts).text, share.count, text_plural(share.count));
}
