/* Layouts in which somebody has chosen every rank's CPUs. Like layout_create(), these
 * borrow the machines, and add memory and devices as the request says. */
#ifndef AFFINITY_LAYOUT_BY_HAND_H
#define AFFINITY_LAYOUT_BY_HAND_H

#include "affinity/layout/layout.h"
#include "affinity/request/rankfile.h"

/* Places the file's first `rank_count` ranks; with 0, all of them. */
struct layout *layout_from_rankfile(const struct request *request, const struct rankfile *rankfile,
                                    const struct machine *machines, unsigned node_count,
                                    unsigned rank_count, struct error *error);

/* Reads the request's rankfile for that, if it has one; and otherwise is layout_create(). */
struct layout *layout_from_request(const struct request *request, const struct machine *machines,
                                   unsigned node_count, unsigned rank_count, struct error *error);

/* One node's ranks, from lists of OS numbers that are not trusted. */
struct layout *layout_from_lists(const struct request *request, const struct machine *machine,
                                 const char *const *lists, unsigned rank_count,
                                 struct error *error);

#endif
