#include "comm/coll/sparse.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Areas are made of these, and reach one beyond their data, for the padding of an element. */
#define GRAIN ((ptrdiff_t)1 << 16)
#define LONGEST_STEP ((ptrdiff_t)1 << 33)

enum {
    PLACES_TO_TRY = 64
};

static int compare_starts(const void *left, const void *right)
{
    ptrdiff_t first = ((const struct run *)left)->start;
    ptrdiff_t second = ((const struct run *)right)->start;

    return (first > second) - (first < second);
}

static struct sparse_room *list_runs(const struct data *model)
{
    for (size_t most = 16;; most *= 4) {
        struct sparse_room *room = malloc(sizeof *room + most * sizeof *room->areas);

        if (!room)
            return NULL;
        room->area_count = most;
        if (datatype_list_runs(model->type, 0, 0, model->size, room->areas, &room->area_count) ==
            model->size)
            return room;
        free(room);
    }
}

static void merge_into_areas(struct sparse_room *room)
{
    size_t run_count = room->area_count;
    ptrdiff_t reached = 0;

    qsort(room->areas, run_count, sizeof *room->areas, compare_starts);
    room->area_count = 0;
    for (size_t i = 0; i < run_count; i++) {
        ptrdiff_t start = (room->areas[i].start & -GRAIN) - GRAIN;
        ptrdiff_t end =
            ((room->areas[i].start + (ptrdiff_t)room->areas[i].length) & -GRAIN) + 2 * GRAIN;

        if (i == 0 || start > reached)
            room->areas[room->area_count++].start = reached = start;
        reached = end > reached ? end : reached;

        struct run *last = &room->areas[room->area_count - 1];
        last->length = (size_t)(reached - last->start);
    }
}

static void unmap_first(const struct sparse_room *room, size_t count)
{
    for (size_t i = 0; i < count; i++)
        munmap(address_add(room->buffer, room->areas[i].start), room->areas[i].length);
}

static bool map_at(struct sparse_room *room, ptrdiff_t shift)
{
    room->buffer = address_add(NULL, shift);
    for (size_t i = 0; i < room->area_count; i++) {
        void *wanted = address_add(room->buffer, room->areas[i].start);
        void *given = mmap(wanted, room->areas[i].length, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

        if (given == wanted)
            continue;
        if (given != MAP_FAILED)
            munmap(given, room->areas[i].length);
        unmap_first(room, i);
        return false;
    }
    return true;
}

/* The lowest addresses are mostly free. Data that reaches from there up to the stack can only be
 * shifted a little. */
static bool find_place(struct sparse_room *room, ptrdiff_t home)
{
    for (ptrdiff_t place = 1; place <= PLACES_TO_TRY; place++)
        if (map_at(room, place * LONGEST_STEP - room->areas[0].start))
            return true;
    for (ptrdiff_t step = LONGEST_STEP; step >= GRAIN; step /= 2)
        for (ptrdiff_t place = 1; place <= PLACES_TO_TRY; place++)
            if (map_at(room, home + place * step) || map_at(room, home - place * step))
                return true;
    return false;
}

struct sparse_room *sparse_room_create(const struct data *model)
{
    struct sparse_room *room = list_runs(model);

    if (!room)
        return NULL;
    merge_into_areas(room);
    if (find_place(room, (ptrdiff_t)model->buffer & -GRAIN))
        return room;
    free(room);
    return NULL;
}

void sparse_room_destroy(struct sparse_room *room)
{
    if (room)
        unmap_first(room, room->area_count);
    free(room);
}
