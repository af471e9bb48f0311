/* Questions about an object that the dynamic linker has mapped. It is not relocated yet, so dlsym()
 * cannot answer them. */
#ifndef COMM_AUDIT_OBJECT_H
#define COMM_AUDIT_OBJECT_H

#include <link.h>
#include <stdbool.h>

bool object_defines(const struct link_map *object, const char *symbol);

/* Whether it was linked against a library of this name. */
bool object_needs(const struct link_map *object, const char *library);

/* Whether it has this one of the DF_ flags. */
bool object_has_flag(const struct link_map *object, ElfW(Xword) flag);

#endif
