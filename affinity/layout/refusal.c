#include "affinity/layout/refusal.h"

#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <stdlib.h>

enum {
    MOST_NODES_NAMED = 4
};

bool refuse_no_cpus(const struct machine *machine, const struct request *request,
                    struct error *error)
{
    const char *prefix = request->prefix;

    if (hwloc_bitmap_iszero(machine->allowed_cpus))
        return error_unmet(
            error, "no rank fits: no CPU is left of those that are allowed. Ask for more cores");
    if (request->spare_count)
        return error_unmet(error,
                           "no rank fits: %sspare=%u:%s leaves none of the CPUs %s%s. Spare fewer, "
                           "or ask for whole nodes",
                           prefix, request->spare_count, level_token(request->spare_level),
                           cpulist_quote(machine->allowed_cpus).text,
                           request->cpus ? " that you name" : "");
    return error_unmet(
        error, "no rank fits: %scpus names none of the allowed CPUs, which are %s. Name others",
        prefix, cpulist_quote(machine->allowed_cpus).text);
}

static bool describe_empty_sweep(const struct cohorts *cohorts, const struct request *request,
                                 struct error *error)
{
    enum level level = request->bind_level;
    const char *prefix = request->prefix;
    unsigned most_threads = 0;
    unsigned most_objects = 0;

    for (unsigned i = 0; i < cohorts->count; i++) {
        const struct selection *selection = &cohorts->list[i]->selection;
        unsigned objects =
            selection->object_counts[level] - (selection->anonymous[level] != NO_OBJECT);

        most_objects = objects > most_objects ? objects : most_objects;
        if (selection->thread_count > most_threads)
            most_threads = selection->thread_count;
    }
    if (most_threads == 0)
        return refuse_no_cpus(cohorts->list[0]->machine, request, error);
    if (most_objects == 0)
        return error_unmet(error,
                           "no rank fits: %sbind=%u%s needs an %s, and the allowed CPUs have none. "
                           "Bind to another level",
                           prefix, request->bind_width, level_token(level), level_noun(level));
    return error_unmet(error,
                       "no rank fits: %sbind=%u%s needs %u %ss, and no node offers more than %u. "
                       "Ask for more cores, or bind to fewer",
                       prefix, request->bind_width, level_token(level), request->bind_width,
                       level_noun(level), most_objects);
}

bool refuse_empty_sweep(const struct cohorts *cohorts, const struct request *request,
                        struct error *error)
{
    describe_empty_sweep(cohorts, request, error);
    for (unsigned i = 0; i < cohorts->count; i++)
        error->lacks_room |= !machines_are_whole(cohorts->list[i]->machine, 1);
    return false;
}

/* " (8 on each of 2 nodes)", or " (8 on n1, 4 on n2)". */
static void append_node_counts(const struct layout *layout, struct error *error)
{
    unsigned *counts = layout_count_per_node(layout);
    unsigned alike = 1;

    if (!counts)
        return;
    while (alike < layout->node_count && counts[alike] == counts[0])
        alike++;
    if (alike == layout->node_count && alike > 1) {
        error_append(error, " (%u on each of %u nodes)", counts[0], alike);
    } else {
        for (unsigned node = 0; node < layout->node_count && node < MOST_NODES_NAMED; node++)
            error_append(error, "%s%u on %.64s", node ? ", " : " (", counts[node],
                         text_quote(layout->machines[node].name).text);
        error_append(error, layout->node_count > MOST_NODES_NAMED ? ", ...)" : ")");
    }
    free(counts);
}

/* Names the limits that stopped the rest. False if none did, and the hardware simply ran out. */
static bool append_limits(unsigned levels, const struct request *request, struct error *error)
{
    bool named = false;

    for (enum level level = LEVEL_COUNT; level-- > 0;) {
        if (!(levels >> level & 1) || !request->limits[level])
            continue;
        if (!named)
            error_append(error, "%smppr=", request->prefix);
        error_append(error, "%s%u:%s", named ? "," : "", request->limits[level],
                     level_token(level));
        named = true;
    }
    return named;
}

/* Whether the binding, and not the hardware, is why some threads are no positions. */
static bool binding_leaves_threads_out(const struct cohorts *cohorts)
{
    for (unsigned i = 0; i < cohorts->count; i++)
        if (cohorts->list[i]->sweep.length < cohorts->list[i]->selection.thread_count)
            return true;
    return false;
}

bool refuse_surplus(const struct layout *layout, const struct cohorts *cohorts,
                    const struct request *request, unsigned wanted, struct error *error)
{
    error_unmet(error, "%u ranks do not fit: ", wanted);

    unsigned levels = 0;
    for (unsigned i = 0; i < cohorts->count; i++)
        levels |= counters_decisive_levels(cohorts->list[i]->counters);

    bool limited = append_limits(levels, request, error);
    bool needs_nodes = limited && levels < 1U << LEVEL_L2;
    if (limited)
        error_append(error, " allows %u", layout->rank_count);
    else if (binding_leaves_threads_out(cohorts))
        error_append(error, "%sbind=%u%s leaves room for %u", request->prefix, request->bind_width,
                     level_token(request->bind_level), layout->rank_count);
    else
        error_append(error, "the usable hardware threads take %u", layout->rank_count);
    append_node_counts(layout, error);
    error_append(error, ". Ask for more %s, %sor add %soversubscribe",
                 needs_nodes ? "nodes" : "cores", limited ? "raise the limit, " : "",
                 request->prefix);
    if (request->cpus)
        error_append(error, ". Here %scpus leaves only CPU%s %s", request->prefix,
                     text_plural((size_t)hwloc_bitmap_weight(request->cpus)),
                     cpulist_quote(request->cpus).text);
    if (request->spare_count)
        error_append(error, ". Here %sspare=%u:%s leaves cores unused", request->prefix,
                     request->spare_count, level_token(request->spare_level));
    error->lacks_nodes = limited && levels == 1U << LEVEL_NODE;
    return error_for_room(error);
}
