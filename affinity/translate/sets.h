/* A growing list of sets of OS numbers: a level's objects, or the entries of a launcher's list. */
#ifndef AFFINITY_TRANSLATE_SETS_H
#define AFFINITY_TRANSLATE_SETS_H

#include "affinity/machine/topology.h"

/* Starts as {0}. Clear it even if filling it has failed. */
struct sets {
    hwloc_bitmap_t *items;
    unsigned count;
};

/* Adds an empty set, and returns it. */
hwloc_bitmap_t sets_add(struct sets *sets, struct error *error);

/* Adds what each object of the level has of `cpus`, in logical order. Empty ones are left out. */
bool sets_add_objects(struct sets *sets, const struct topology *topology, enum level level,
                      hwloc_const_bitmap_t cpus, struct error *error);

/* How a list is written. */
struct list_syntax {
    enum {
        LIST_OF_NUMBERS,
        LIST_OF_MASKS,  /* hexadecimal */
        LIST_OF_RANGES, /* such as 0-3,8 */
    } kind;
    char separator;
    char joiner; /* between the ranges of one entry */
    char times;  /* before the number of times that an entry stands; 0 if there is none */
};

/* Adds the entries of a list. None is empty, and there is at least one. */
bool sets_add_list(struct sets *sets, const char *text, const struct list_syntax *syntax,
                   struct error *error);

/* The first that has any of `cpus`, or the count. */
unsigned sets_find(const struct sets *sets, hwloc_const_bitmap_t cpus);

void sets_clear(struct sets *sets);

#endif
