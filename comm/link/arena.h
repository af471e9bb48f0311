/* Memory that a process's neighbours can map, so that they copy to and from it without the kernel.
 * It is one sparse memory file as large as the machine's memory, of which each neighbour maps the
 * start. Freed blocks go back to the kernel, so no mapping ever has to be withdrawn.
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

/* A mapping of the start of another's arena. Those that it has outgrown stay, since pointers lead
 * there. The whole arenas of a large node's ranks would not fit one address space. */
struct arena_view {
    char *start;
    size_t size;
    struct arena_view *smaller;
};

/* Returns a view of at least so many bytes, in front of the given one, which may be NULL. On
 * failure it returns that. */
struct arena_view *arena_view_widen(struct arena_view *view, int descriptor, size_t size);
void arena_view_close(struct arena_view *view);

#endif
