/* The file MPICH_RANK_ORDER, in which Cray's MPI finds the ranks in the order of the tasks' places.
 */
#include "affinity/report/report.h"

#include <stdlib.h>

bool report_write_rank_order(FILE *stream, const struct location *locations, unsigned count)
{
    unsigned *ranks = locations_walk(locations, count);

    if (!ranks)
        return false;
    fputs(
        "# Save this as MPICH_RANK_ORDER, and set MPICH_RANK_REORDER_METHOD=3. A line is a node.\n",
        stream);
    for (unsigned i = 0; i < count; i++) {
        bool ends_node = i + 1 == count || location_node(&locations[ranks[i + 1]]) !=
                                               location_node(&locations[ranks[i]]);

        fprintf(stream, "%u%c", ranks[i], ends_node ? '\n' : ',');
    }
    free(ranks);
    return true;
}

bool report_write_cray(struct report *report, struct error *error)
{
    struct location *locations = locations_make(report->layout);
    bool is_written =
        locations && report_write_rank_order(report->stream, locations, report->layout->rank_count);

    free(locations);
    return is_written || error_no_memory(error);
}
