/* Which file the dynamic linker gets, when a program asks it for a library. */
#ifndef COMM_AUDIT_REDIRECT_H
#define COMM_AUDIT_REDIRECT_H

#include <link.h>
#include <stdbool.h>

/* Our libraries are in the folder of this file. */
void redirect_start(const char *own_path);

bool redirect_is_ours(const char *path);

/* Takes note of a library that has been opened. */
void redirect_note(const char *path);

/* The name or path itself, or another path, which lasts until the next call. */
const char *redirect_find(const char *wanted, const struct link_map *asker);

#endif
