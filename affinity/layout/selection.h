/* What remains of a node for a request: the allowed threads that `cpus`, `spare` and `smt` leave.
 */
#ifndef AFFINITY_LAYOUT_SELECTION_H
#define AFFINITY_LAYOUT_SELECTION_H

#include "affinity/machine/machine.h"
#include "affinity/request/request.h"

/* The rows are in logical order, and objects are numbered anew by their first remaining thread.
 * Threads that lack a cache level share one anonymous object of it, so no row has NO_OBJECT. */
struct selection {
    const struct topology *topology;
    unsigned thread_count;
    struct hardware_thread *threads;
    unsigned object_counts[LEVEL_COUNT];
    int anonymous[LEVEL_COUNT]; /* that object's number, or NO_OBJECT */
};

/* False without memory. Clear the selection either way. */
bool selection_make(struct selection *selection, const struct machine *machine,
                    const struct request *request);

void selection_clear(struct selection *selection);

/* Whether `level` lies outside `other` in this node's nesting. */
static inline bool selection_is_outside(const struct selection *selection, enum level level,
                                        enum level other)
{
    return selection->topology->depths[level] < selection->topology->depths[other];
}

/* The innermost level of the map that lies outside `level`; LEVEL_NODE if there is none. */
enum level selection_enclosing_level(const struct selection *selection, const struct map *map,
                                     enum level level);

#endif
