/* The shortest request for which the engine gives an old line's layout. */
#ifndef AFFINITY_TRANSLATE_SEARCH_H
#define AFFINITY_TRANSLATE_SEARCH_H

#include "affinity/translate/old_job.h"

/* Adds srun's options to `found`, or nothing if there is no such request. Fails only for memory. */
bool search_request(struct words *found, const struct old_job *job, struct error *error);

/* Whether each rank has the same node and CPUs in both. */
bool search_is_same(const struct layout *layout, const struct layout *other);

#endif
