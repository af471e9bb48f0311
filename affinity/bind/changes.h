/* Changes to a task's variables: NAME=VALUE for each to set, and NAME= for each to remove. */
#ifndef AFFINITY_BIND_CHANGES_H
#define AFFINITY_BIND_CHANGES_H

#include "common/words.h"

#include <hwloc.h>

/* Sets a variable to a list of numbers, or removes it if the set is NULL. */
void changes_add_set(struct words *changes, const char *name, hwloc_const_bitmap_t set);

/* Sets it to some words, with commas between them, and clears the words. */
void changes_add_list(struct words *changes, const char *name, struct words *list);

/* Some variables we set only where the user has not. A further one, the `mark`, then holds a digest
 * of each from `first` on, so that a step or a `lama exec` within the task knows them for ours. */
void changes_mark_as_ours(struct words *changes, const char *mark, size_t first);
bool variables_has_users(char *const *variables, const char *mark, const char *name);

#endif
