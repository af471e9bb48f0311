/* Telling another srun which nodes to use, in a file, as a command line would not hold them. */
#ifndef SPANK_SRUN_NODELIST_H
#define SPANK_SRUN_NODELIST_H

#include "spank/srun/relaunch.h"

/* Adds --nodelist with these names. */
bool nodelist_add(struct relaunch *relaunch, const char *const *names, size_t count,
                  struct error *error);

/* Drops the options with which the user chose nodes. */
void nodelist_drop_choice(struct relaunch *relaunch);

/* Names the nodes that have ranks. `counts` are those of layout_count_per_node(). */
bool nodelist_add_used(struct relaunch *relaunch, const struct layout *layout,
                       const unsigned *counts, struct error *error);

/* Names every rank's node, with the arbitrary distribution. */
bool nodelist_add_each_rank(struct relaunch *relaunch, const struct layout *layout,
                            struct error *error);

#endif
