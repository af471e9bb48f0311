#include "affinity/report/report.h"

#include <stdlib.h>

unsigned report_notes(const struct layout *layout, const struct request *request,
                      struct note notes[LEVEL_COUNT])
{
    unsigned count = 0;

    for (unsigned i = 0; request->map.spelled_out && i < request->map.length; i++) {
        enum level level = request->map.levels[i];
        enum level outer = layout->coincides_with[level];

        /* `h` is required, and `b` never does anything: neither is news. */
        if (outer == level || level == LEVEL_THREAD || level == LEVEL_BOARD)
            continue;
        outer = outer == LEVEL_BOARD ? LEVEL_NODE : outer;
        snprintf(notes[count++].text, sizeof notes->text,
                 "the token %s does nothing here: no %s (%s) has more than one %s",
                 level_token(level), level_noun(outer), level_token(outer), level_noun(level));
    }
    return count;
}

bool report_each_rank(FILE *stream, const struct layout *layout, binding_describer *describe,
                      rank_writer *write)
{
    char **descriptions = calloc(layout->binding_count, sizeof *descriptions);
    unsigned rank = 0;

    if (!descriptions)
        return false;
    for (; rank < layout->rank_count; rank++) {
        const struct rank *place = &layout->ranks[rank];
        char **description = &descriptions[place->binding];

        if (!*description)
            *description =
                describe(layout->machines[place->node].topology, layout_binding(layout, rank));
        if (!*description)
            break;
        write(stream, layout, rank, *description);
    }
    for (unsigned i = 0; i < layout->binding_count; i++)
        free(descriptions[i]);
    free(descriptions);
    return rank == layout->rank_count;
}
