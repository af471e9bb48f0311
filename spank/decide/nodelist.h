/* Telling another srun which nodes to use, in a file, as a command line would not hold them. */
#ifndef SPANK_DECIDE_NODELIST_H
#define SPANK_DECIDE_NODELIST_H

#include "spank/decide/relaunch.h"

/* Adds --nodelist with these names. NULL is a lack of memory, which the relaunch notes. */
void nodelist_add(struct relaunch *relaunch, const char *const *names, size_t count);

/* Drops the options with which the user chose nodes. */
void nodelist_drop_choice(struct relaunch *relaunch);

/* Names the nodes that have ranks. `counts` are those of layout_count_per_node(). */
void nodelist_add_used(struct relaunch *relaunch, const struct layout *layout,
                       const unsigned *counts);

/* Names every rank's node, with the arbitrary distribution. */
void nodelist_add_each_rank(struct relaunch *relaunch, const struct layout *layout);

#endif
