/* Memory that a process's neighbours can map, so that they copy to and from it without the kernel.
 * It is one sparse memory file as large as the machine's memory, which each neighbour maps once.
 * Freed blocks go back to the kernel, so no mapping ever has to be withdrawn.
 *
 * Pages that are never touched cost nothing. So a block takes up a power of two, and a free one is
 * only ever used again for its own size. */
#ifndef COMM_LINK_ARENA_H
#define COMM_LINK_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as {0}, and opens on first use. */
struct arena {
    char *start;
    size_t size;
    int descriptor;
    size_t unused; /* the offset from which no block has been yet */
    size_t blocks_in_use;
    struct free_block *free_blocks[64]; /* by the logarithm of their size */
};

/* Zeroed pages; or NULL if the memory must come from elsewhere. */
void *arena_allocate(struct arena *arena, size_t size);

/* False if the address is not in the arena. */
bool arena_free(struct arena *arena, void *address, size_t size);

/* Blocks that are in use stay mapped. */
void arena_close(struct arena *arena);

/* Maps another's, or returns NULL. */
char *arena_map(int descriptor, size_t size);

#endif
