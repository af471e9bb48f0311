/* A layout for people and for programs. The writers are false without memory; errors of the stream
 * are left for the caller to find. */
#ifndef AFFINITY_REPORT_REPORT_H
#define AFFINITY_REPORT_REPORT_H

#include "affinity/layout/layout.h"

#include <stdio.h>

/* One rank's line, in the shape of Open MPI's --report-bindings, and with its newline:
 *     [n1] MCW rank 1 bound to socket 1[core 2[hwt 0-1]]: [../..][BB/..]
 * Sockets, cores and threads have their logical numbers. The caller frees it; NULL without memory.
 */
char *report_line(const struct machine *machine, unsigned rank, const struct binding *binding);

/* Such a line for every rank. */
bool report_write_text(FILE *stream, const struct layout *layout, const struct request *request);

bool report_write_json(FILE *stream, const struct layout *layout, const struct request *request);

struct note {
    char text[128];
};

/* Remarks on tokens of the map that do nothing. Returns how many it wrote. */
unsigned report_notes(const struct layout *layout, const struct request *request,
                      struct note notes[LEVEL_COUNT]);

/* For the writers: `describe` is called once for each binding in use, however many ranks share it,
 * and `write` for each rank with that text. */
typedef char *binding_describer(const struct topology *topology, const struct binding *binding);
typedef void rank_writer(FILE *stream, const struct layout *layout, unsigned rank,
                         const char *description);
bool report_each_rank(FILE *stream, const struct layout *layout, binding_describer *describe,
                      rank_writer *write);

#endif
