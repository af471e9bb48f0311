/* Lists of OS numbers, such as "0-3,8,16-30:2". */
#ifndef AFFINITY_REQUEST_CPULIST_H
#define AFFINITY_REQUEST_CPULIST_H

#include "common/error.h"
#include "common/text.h"

#include <hwloc.h>

/* A bitmap that the caller frees, never an empty one. hwloc's own list parser will not do: it has
 * no strides, no bound, and takes "1-" for an infinite set. */
hwloc_bitmap_t cpulist_parse(const char *text, struct error *error);

/* The same for a list of ranks, whose numbers can be higher. */
hwloc_bitmap_t cpulist_parse_ranks(const char *text, struct error *error);

/* Ascending, with runs as "a-b". The caller frees it; NULL without memory. */
char *cpulist_format(hwloc_const_bitmap_t set);

/* The same for a message: cut short if it is long, and "none" if it is empty. */
struct quoted cpulist_quote(hwloc_const_bitmap_t set);

#endif
