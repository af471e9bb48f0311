#include "comm/link/arena.h"

#include "comm/link/memory_file.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

struct block {
    struct list node;
    size_t offset;
    size_t size;
};

char *arena_map(int descriptor, size_t size)
{
    char *start = memory_file_map(descriptor, size);

    /* A core dump would make every page of it real. */
    if (start)
        madvise(start, size, MADV_DONTDUMP);
    return start;
}

/* Where the address space is limited, the program needs it more. */
static bool open_arena(struct arena *arena)
{
    size_t size = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    struct rlimit addresses;
    int descriptor = getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur == RLIM_INFINITY
                         ? memory_file_create("lama-arena", size)
                         : -1;

    if (descriptor < 0)
        return false;
    if (!(arena->start = arena_map(descriptor, size))) {
        close(descriptor);
        return false;
    }
    arena->size = size;
    arena->descriptor = descriptor;
    list_init(&arena->blocks);
    return true;
}

/* The first gap that is large enough. */
void *arena_allocate(struct arena *arena, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t offset = 0;

    if ((!arena->start && !open_arena(arena)) || size > arena->size)
        return NULL;
    size = (size + page - 1) / page * page;

    struct list *next = arena->blocks.next;
    for (; next != &arena->blocks && OWNER_OF(next, struct block, node)->offset - offset < size;
         next = next->next)
        offset =
            OWNER_OF(next, struct block, node)->offset + OWNER_OF(next, struct block, node)->size;

    struct block *block = size <= arena->size - offset ? malloc(sizeof *block) : NULL;
    if (!block)
        return NULL;
    *block = (struct block){.offset = offset, .size = size};
    list_append(next, &block->node);
    return arena->start + offset;
}

bool arena_free(struct arena *arena, void *address)
{
    if (!arena->start)
        return false;
    LIST_FOR_EACH (node, &arena->blocks) {
        struct block *block = OWNER_OF(node, struct block, node);

        if (arena->start + block->offset == address) {
            madvise(address, block->size, MADV_REMOVE);
            list_remove(node);
            free(block);
            return true;
        }
    }
    return false;
}

void arena_close(struct arena *arena)
{
    if (!arena->start)
        return;
    if (list_is_empty(&arena->blocks))
        munmap(arena->start, arena->size);
    while (!list_is_empty(&arena->blocks))
        free(list_take_first(&arena->blocks));
    close(arena->descriptor);
}
