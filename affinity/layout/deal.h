/* Dealing a number among weights: each gets its proportion, rounded down, and the rest goes one
 * each to the largest remainders, the first on a tie. */
#ifndef AFFINITY_LAYOUT_DEAL_H
#define AFFINITY_LAYOUT_DEAL_H

#include <stdbool.h>

/* Replaces each of the `count` weights by its share, unless all are 0. False without memory. */
bool deal(unsigned total, unsigned *weights, unsigned count);

#endif
