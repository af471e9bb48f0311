/* Slurm's lists of names, such as "login,rack[1-2]n[01-16,20]". */
#ifndef AFFINITY_REQUEST_HOSTLIST_H
#define AFFINITY_REQUEST_HOSTLIST_H

#include "common/error.h"
#include "common/words.h"

/* Adds each name. Clear the names either way. */
bool hostlist_expand(struct words *names, const char *list, struct error *error);

#endif
