#include "affinity/report/report.h"

#include <stdlib.h>

void report_add_notes(struct words *notes, const struct layout *layout,
                      const struct request *request)
{
    for (unsigned i = 0; request->map.spelled_out && i < request->map.length; i++) {
        enum level level = request->map.levels[i];
        enum level outer = layout->coincides_with[level];

        /* `h` is required, and `b` never does anything: neither is news. */
        if (outer == level || level == LEVEL_THREAD || level == LEVEL_BOARD)
            continue;
        outer = outer == LEVEL_BOARD ? LEVEL_NODE : outer;
        words_add_format(notes, "the token %s does nothing here: no %s (%s) has more than one %s",
                         level_token(level), level_noun(outer), level_token(outer),
                         level_noun(level));
    }
}

bool report_each_rank(const struct report *report, binding_describer *describe, rank_writer *write,
                      struct error *error)
{
    const struct layout *layout = report->layout;
    char **descriptions = calloc(layout->binding_count, sizeof *descriptions);
    unsigned rank = 0;

    if (!descriptions)
        return error_no_memory(error);
    for (; rank < layout->rank_count; rank++) {
        const struct rank *place = &layout->ranks[rank];
        char **description = &descriptions[place->binding];

        if (!*description)
            *description =
                describe(layout->machines[place->node].topology, layout_binding(layout, rank));
        if (!*description)
            break;
        write(report, rank, *description);
    }
    for (unsigned i = 0; i < layout->binding_count; i++)
        free(descriptions[i]);
    free(descriptions);
    return rank == layout->rank_count || error_no_memory(error);
}
