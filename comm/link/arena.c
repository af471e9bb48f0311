#include "comm/link/arena.h"

#include "comm/link/memory_file.h"
#include "common/text.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

struct free_block {
    struct free_block *next;
    char *start;
};

enum {
    LEAST_VIEW = 16 << 20
};

static char *map(int descriptor, size_t size)
{
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);

    if (start == MAP_FAILED)
        return NULL;
    /* A core dump would make every page of it real. */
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
    if (!(arena->start = map(descriptor, size))) {
        close(descriptor);
        return false;
    }
    arena->size = size;
    arena->descriptor = descriptor;
    return true;
}

static int order_of(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);

    return 64 - __builtin_clzll((size > page ? size : page) - 1);
}

static char *take_first(struct free_block **list)
{
    struct free_block first = **list;

    free(*list);
    *list = first.next;
    return first.start;
}

void *arena_allocate(struct arena *arena, size_t size)
{
    if ((!arena->start && !open_arena(arena)) || size > arena->size)
        return NULL;

    int order = order_of(size);
    char *block = arena->start + arena->unused;
    if (arena->free_blocks[order])
        block = take_first(&arena->free_blocks[order]);
    else if ((size_t)1 << order <= arena->size - arena->unused)
        arena->unused += (size_t)1 << order;
    else
        return NULL;
    arena->blocks_in_use++;
    return block;
}

bool arena_free(struct arena *arena, void *address, size_t size)
{
    if ((uintptr_t)address - (uintptr_t)arena->start >= arena->size)
        return false;

    int order = order_of(size);
    struct free_block *block =
        madvise(address, (size_t)1 << order, MADV_REMOVE) == 0 ? malloc(sizeof *block) : NULL;
    if (block) {
        *block = (struct free_block){arena->free_blocks[order], address};
        arena->free_blocks[order] = block;
    }
    arena->blocks_in_use--;
    return true;
}

void arena_close(struct arena *arena)
{
    if (!arena->start)
        return;
    if (arena->blocks_in_use == 0)
        munmap(arena->start, arena->size);
    for (size_t order = 0; order < ARRAY_LENGTH(arena->free_blocks); order++)
        while (arena->free_blocks[order])
            take_first(&arena->free_blocks[order]);
    close(arena->descriptor);
}

struct arena_view *arena_view_widen(struct arena_view *view, int descriptor, size_t size)
{
    struct arena_view *wider = malloc(sizeof *wider);

    size = (size_t)1 << order_of(size > LEAST_VIEW ? size : LEAST_VIEW);
    if (wider)
        *wider = (struct arena_view){map(descriptor, size), size, view};
    if (wider && wider->start)
        return wider;
    free(wider);
    return view;
}

void arena_view_close(struct arena_view *view)
{
    for (struct arena_view *smaller; view; view = smaller) {
        smaller = view->smaller;
        munmap(view->start, view->size);
        free(view);
    }
}
