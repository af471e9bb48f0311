#include "affinity/layout/even_map.h"

#include "affinity/layout/blocks.h"
#include "affinity/layout/deal.h"
#include "affinity/layout/refusal.h"
#include "affinity/layout/shares.h"
#include "common/text.h"

#include <stdlib.h>

/* Writes how many objects of a level the request leaves of each node. False without memory. */
static bool count_objects(const struct layout *layout, const struct request *request,
                          enum level level, unsigned *counts)
{
    for (unsigned node = 0; node < layout->node_count; node++) {
        const struct machine *machine = &layout->machines[node];
        struct selection selection;

        if (node > 0 && machine_is_like(machine, machine - 1)) {
            counts[node] = counts[node - 1];
            continue;
        }

        bool counted = selection_make(&selection, machine, request);
        counts[node] = selection.object_counts[level];
        selection_clear(&selection);
        if (!counted)
            return false;
    }
    return true;
}

static bool deal_by_cores(const struct layout *layout, const struct request *request,
                          unsigned rank_count, unsigned *counts)
{
    return count_objects(layout, request, LEVEL_CORE, counts) &&
           deal(rank_count, counts, layout->node_count);
}

/* Takes the first objects of the bind level in a share, as many as the binding is wide. */
static bool take_objects(hwloc_bitmap_t cpus, const struct selection *selection, struct span share,
                         const struct request *request, unsigned *count)
{
    enum level level = request->bind_level;
    int last = NO_OBJECT;

    *count = 0;
    for (unsigned i = share.first; i < share.first + share.count; i++) {
        int object = selection->threads[i].objects[level];

        if (object == selection->anonymous[level])
            continue;
        if (object != last && *count == request->bind_width)
            break;
        *count += object != last;
        last = object;
        if (hwloc_bitmap_set(cpus, selection->threads[i].os_index) != 0)
            return false;
    }
    return true;
}

static bool add_rank(struct layout *layout, unsigned node, const struct selection *selection,
                     struct span share, const struct request *request, struct error *error)
{
    hwloc_bitmap_t cpus = layout_add_rank(layout, node);
    unsigned count = request->bind_width;

    if (!cpus || !(request->has_bind ? take_objects(cpus, selection, share, request, &count)
                                     : share_add_cpus(cpus, selection, share)))
        return error_no_memory(error);
    if (count == request->bind_width)
        return true;
    error_unmet(error, "%sbind=%u%s needs %u %s%s, and a share of %s has only %u", request->prefix,
                request->bind_width, level_token(request->bind_level), request->bind_width,
                level_noun(request->bind_level), text_plural(request->bind_width),
                text_quote(layout->machines[node].name).text, count);
    return error_for_room(error);
}

static bool add_ranks(struct layout *layout, unsigned node, struct selection *selection,
                      unsigned rank_count, const struct request *request, struct error *error)
{
    struct span *shares = shares_make(selection, rank_count);
    bool added = shares || error_no_memory(error);

    if (added && !request->oversubscribe && shares_overlap(shares, rank_count)) {
        error_unmet(error, "two of the %u on %s would have the same hardware thread", rank_count,
                    text_quote(layout->machines[node].name).text);
        added = error_for_room(error);
    }
    for (unsigned rank = 0; added && rank < rank_count; rank++)
        added = add_rank(layout, node, selection, shares[rank], request, error);
    free(shares);
    return added;
}

static bool divide_node(struct layout *layout, unsigned node, unsigned rank_count,
                        const struct request *request, struct error *error)
{
    struct selection selection;
    bool divided =
        selection_make(&selection, &layout->machines[node], request) || error_no_memory(error);

    divided = divided && (selection.thread_count > 0
                              ? add_ranks(layout, node, &selection, rank_count, request, error)
                              : refuse_no_cpus(&layout->machines[node], request, error));
    selection_clear(&selection);
    return divided;
}

static const struct block_map even_map = {deal_by_cores, divide_node};

/* Ends the error of a share with what would fit. */
static bool refuse(struct layout *layout, const struct request *request, unsigned rank_count,
                   struct error *error)
{
    struct error ignored;

    if (!error->lacks_room || error->lacks_nodes)
        return false;
    error_format(error, ERROR_UNMET, "%u rank%s not fit %smap=even: %s. ", rank_count,
                 rank_count == 1 ? " does" : "s do", request->prefix, error->text);
    if (rank_count > 1 && blocks_place_up_to(layout, &even_map, request, rank_count - 1, &ignored))
        error_append(error, "%u would fit. ", layout->rank_count);
    if (request->has_bind)
        error_append(error, "Ask for more cores, or bind to fewer");
    else
        error_append(error, "Ask for more cores, or add %soversubscribe", request->prefix);
    return error_for_room(error);
}

bool even_map_place(struct layout *layout, const struct request *request, unsigned rank_count,
                    struct error *error)
{
    enum level level = request->bind_width > 1 ? request->bind_level : LEVEL_CORE;
    unsigned *counts = calloc(layout->node_count, sizeof *counts);
    bool counted = counts && count_objects(layout, request, level, counts);
    size_t objects = 0;

    for (unsigned node = 0; counted && node < layout->node_count; node++)
        objects += counts[node];
    free(counts);
    if (!counted)
        return error_no_memory(error);
    if (objects == 0)
        return refuse_no_cpus(&layout->machines[0], request, error);
    if (rank_count)
        return blocks_place(layout, &even_map, request, rank_count, error) ||
               refuse(layout, request, rank_count, error);
    return blocks_place_up_to(layout, &even_map, request,
                              objects > request->bind_width ? objects / request->bind_width : 1,
                              error) ||
           refuse(layout, request, 1, error);
}
