/* hwloc's synthetic descriptions of a node, made safe to give to hwloc. */
#ifndef AFFINITY_MACHINE_SYNTHETIC_H
#define AFFINITY_MACHINE_SYNTHETIC_H

#include "common/error.h"

/* Checks the limits, and gives a description of the same node that hwloc loads quickly, for the
 * caller to free. What is malformed in other ways is left for hwloc to refuse. */
char *synthetic_prepare(const char *description, struct error *error);

#endif
