/* The options `record` and `timeline`: the variables that make a task's MPI programs record their
 * traffic, and the check afterwards that one has. */
#ifndef AFFINITY_BIND_RECORD_H
#define AFFINITY_BIND_RECORD_H

#include "affinity/bind/libraries.h"
#include "affinity/request/request.h"

#include <sys/stat.h>

/* Adds to `changes`, if the request has either. It fails for an MPI program that cannot be
 * recorded. */
bool record_describe(struct words *changes, const struct task_start *task,
                     const struct request *request, struct error *error);

/* From the present folder, for a program that may leave that. The caller frees it; NULL on failure.
 */
char *record_make_absolute(const char *path);

/* The file as it is now. All zeroes if there is none. */
struct stat record_look(const char *path);

/* Whether the file has been written since it was `before`. If not, the warning says why. `prefix`
 * is that of the option, or NULL if only the variable was set. */
bool record_check(const char *path, const struct stat *before, const char *prefix,
                  struct error *warning);

#endif
