/* The number in a program's output that --metric points at. */
#ifndef AFFINITY_EXPLORE_SCORE_H
#define AFFINITY_EXPLORE_SCORE_H

#include "common/error.h"

#include <regex.h>

/* It is in the last match's first group, or else next on that line. The error is the end of a
 * sentence that starts "the run has printed". */
bool score_find(const regex_t *metric, const char *output, double *score, struct error *error);

#endif
