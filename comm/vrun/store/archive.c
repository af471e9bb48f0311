#include "comm/vrun/store/archive.h"

#include "comm/core/rank.h"
#include "comm/vrun/failure.h"

#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct numbered {
    void *object;
    uint32_t number;
};

void archive_begin(struct archive *archive)
{
    if (!archive->has_own_chunk)
        archive->chunk = process_allocate(&this_process, ARCHIVE_CHUNK);
    archive->end = archive->is_loading ? 0 : ARCHIVE_CHUNK;
}

static void turn_chunk(struct archive *archive)
{
    size_t length = archive->pass_chunk(archive, archive->chunk,
                                        archive->is_loading ? ARCHIVE_CHUNK : archive->position);

    if (length == 0)
        archive_fail(archive, "its record is cut short");
    archive->position = 0;
    archive->end = archive->is_loading ? length : ARCHIVE_CHUNK;
}

static void keep(void *object)
{
    (void)object;
}

bool archive_end(struct archive *archive)
{
    if (!archive->is_loading && !archive_has_failed(archive) && archive->position > 0)
        turn_chunk(archive);
    if (!archive->has_own_chunk)
        free(archive->chunk);
    tdestroy(archive->numbers, free);
    table_clear(&archive->objects, keep);
    return !archive_has_failed(archive);
}

void archive_fail(struct archive *archive, const char *format, ...)
{
    va_list arguments;

    if (archive_has_failed(archive))
        return;
    va_start(arguments, format);
    vsnprintf(archive->error.text, sizeof archive->error.text, format, arguments);
    va_end(arguments);
    archive->error.kind = ERROR_UNMET;
    if (archive->must_not_fail)
        host_fail("cannot load rank %d: %s", archive->rank->world_rank, archive->error.text);
}

void archive_bytes(struct archive *archive, void *bytes, size_t length)
{
    for (char *next = bytes; length > 0;) {
        if (archive->position == archive->end && !archive_has_failed(archive))
            turn_chunk(archive);
        if (archive_has_failed(archive)) {
            if (archive->is_loading)
                memset(next, 0, length);
            return;
        }

        char *place = archive->chunk + archive->position;
        size_t part =
            length < archive->end - archive->position ? length : archive->end - archive->position;
        memcpy(archive->is_loading ? next : place, archive->is_loading ? place : next, part);
        archive->position += part;
        next += part;
        length -= part;
    }
}

uint64_t archive_number(struct archive *archive, uint64_t number)
{
    archive_bytes(archive, &number, sizeof number);
    return number;
}

void *archive_array(struct archive *archive, void *array, size_t count, size_t size)
{
    if (archive->is_loading)
        array = host_allocate(count, size);
    archive_bytes(archive, array, count * size);
    return array;
}

/* Its size with the NUL comes first, which is 0 for NULL. */
void archive_text(struct archive *archive, char **text)
{
    size_t size = archive_number(archive, *text ? strlen(*text) + 1 : 0);

    if (archive->is_loading) {
        free(*text);
        *text = size > 0 ? host_allocate(size, 1) : NULL;
    }
    if (*text)
        archive_bytes(archive, *text, size);
}

static int compare(const void *left, const void *right)
{
    uintptr_t first = (uintptr_t)((const struct numbered *)left)->object;
    uintptr_t second = (uintptr_t)((const struct numbered *)right)->object;

    return (first > second) - (first < second);
}

void archive_presume(struct archive *archive, void *object)
{
    struct numbered *numbered = host_allocate(1, sizeof *numbered);

    numbered->object = object;
    if (!table_add(&archive->objects, object, &numbered->number) ||
        !tsearch(numbered, &archive->numbers, compare))
        host_fail("out of memory for the objects of rank %d", archive->rank->world_rank);
}

bool archive_object(struct archive *archive, void *place, size_t size)
{
    enum {
        NONE,
        NEW,
        FIRST_KNOWN
    };
    struct numbered wanted;

    memcpy(&wanted.object, place, sizeof wanted.object);

    struct numbered **known = tfind(&wanted, &archive->numbers, compare);
    uint64_t mention = archive_number(archive, known           ? FIRST_KNOWN + (*known)->number
                                               : wanted.object ? NEW
                                                               : NONE);
    if (archive->is_loading) {
        wanted.object = mention == NONE ? NULL
                        : mention == NEW
                            ? host_allocate(1, size)
                            : table_get(&archive->objects, (uint32_t)(mention - FIRST_KNOWN));
        memcpy(place, &wanted.object, sizeof wanted.object);
    }
    if (mention == NEW)
        archive_presume(archive, wanted.object);
    return mention == NEW;
}

/* A new table gives its indexes in order. */
void archive_table(struct archive *archive, struct table *table,
                   void *(*describe)(struct archive *archive, void *object))
{
    uint64_t size = archive_number(archive, table->size);

    for (uint32_t index = 0, added; index < size; index++) {
        void *object = table_get(table, index);

        if (archive_number(archive, object != NULL))
            object = describe(archive, object);
        if (archive->is_loading && !table_add(table, object, &added))
            archive_fail(archive, "out of memory");
    }
    for (uint32_t index = (uint32_t)size; archive->is_loading && index-- > 0;)
        if (!table_get(table, index))
            table_remove(table, index);
}

void *archive_provide(void *object, size_t size)
{
    return object ? object : host_allocate(1, size);
}
