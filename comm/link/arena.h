/* Memory that a process's neighbours can map, so that they copy to and from it without the kernel.
 * It is one sparse memory file as large as the machine's memory, which each neighbour maps once.
 * Freed blocks go back to the kernel, so no mapping ever has to be withdrawn. */
#ifndef COMM_LINK_ARENA_H
#define COMM_LINK_ARENA_H

#include "common/list.h"

/* Starts as {0}, and opens on first use. */
struct arena {
    char *start;
    size_t size;
    int descriptor;
    struct list blocks; /* in use, by address */
};

/* NULL if the memory must come from elsewhere. */
void *arena_allocate(struct arena *arena, size_t size);

/* False if the address is not a block's. */
bool arena_free(struct arena *arena, void *address);

/* Blocks that are in use stay mapped. */
void arena_close(struct arena *arena);

/* Maps another's, or returns NULL. */
char *arena_map(int descriptor, size_t size);

#endif
