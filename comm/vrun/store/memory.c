/* The image of a slot: each area, and then those of its pages that have been written. So it holds
 * no library's code, only the path and the fingerprint of its file. A file that has no path any
 * more, such as the shim, is held whole. */
#include "comm/vrun/store/parts.h"

#include "comm/vrun/host.h"
#include "comm/vrun/store/fingerprint.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The path of the program itself, which may lie elsewhere after a restart. */
#define THE_PROGRAM ""

/* An area as it is recorded. A start of 0 follows the last. */
struct piece {
    struct area area;
    char *path;
    struct fingerprint fingerprint;
};

static void archive_piece(struct archive *archive, struct piece *piece)
{
    ARCHIVE_FIELD(archive, piece->area.extent.end);
    ARCHIVE_FIELD(archive, piece->area.protection);
    ARCHIVE_FIELD(archive, piece->area.is_shared);
    ARCHIVE_FIELD(archive, piece->area.offset);
    archive_text(archive, &piece->path);
    ARCHIVE_FIELD(archive, piece->fingerprint.length);
    ARCHIVE_FIELD(archive, piece->fingerprint.crc);
}

static const char *name_file(const struct piece *piece)
{
    return strcmp(piece->path, THE_PROGRAM) == 0 ? this_host.executable.path : piece->path;
}

static int open_file(struct archive *archive, const struct piece *piece)
{
    int descriptor = open(name_file(piece), O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (descriptor < 0)
        archive_fail(archive, "it has mapped %s: %s", text_quote(name_file(piece)).text,
                     strerror(errno));
    return descriptor;
}

static bool is_zero(const char *page)
{
    return !page[0] && memcmp(page, page + 1, PAGE_BYTES - 1) == 0;
}

/* Each page follows its address. Returns how many it has read. The kernel must read those that
 * could fault. */
static size_t save_run(struct archive *archive, const struct maps *maps, const struct piece *piece,
                       uintptr_t start, size_t count)
{
    static char copies[MAPS_MOST_PAGES * PAGE_BYTES];
    bool may_fault = piece->area.is_deleted || !(piece->area.protection & PROT_READ);
    ssize_t length = may_fault ? pread(maps->memory, copies, count * PAGE_BYTES, (off_t)start)
                               : (ssize_t)(count * PAGE_BYTES);
    size_t read_count = length > 0 ? (size_t)length / PAGE_BYTES : 0;
    char *page = may_fault ? copies : (char *)start;

    for (size_t i = 0; i < read_count; i++, page += PAGE_BYTES) {
        if (piece->path || !is_zero(page)) {
            archive_number(archive, start + i * PAGE_BYTES);
            archive_bytes(archive, page, PAGE_BYTES);
        }
    }
    return read_count;
}

/* An area may reach beyond the end of its file, where there is nothing to read. */
static void save_pages(struct archive *archive, const struct maps *maps, const struct piece *piece)
{
    struct extent extent = piece->area.extent;
    bool are_written[MAPS_MOST_PAGES];

    for (uintptr_t start = extent.start; start < extent.end && !archive_has_failed(archive);
         start += MAPS_MOST_PAGES * PAGE_BYTES) {
        size_t left = (extent.end - start) / PAGE_BYTES;
        size_t count = left < MAPS_MOST_PAGES ? left : MAPS_MOST_PAGES;
        bool is_read = maps_find_written(maps, start, count, are_written);

        if (piece->area.is_deleted) {
            save_run(archive, maps, piece, start, count);
            continue;
        }
        for (size_t first = 0, end = 0; is_read && first < count; first = ++end) {
            while (end < count && are_written[end])
                end++;
            is_read = end == first || save_run(archive, maps, piece, start + first * PAGE_BYTES,
                                               end - first) == end - first;
        }
        if (!is_read)
            archive_fail(archive, "its memory at %p cannot be read", (void *)start);
    }
    archive_number(archive, 0);
}

static void save_area(struct archive *archive, const struct maps *maps, const struct area *area)
{
    struct piece piece = {.area = *area};

    if (area->is_shared && (area->is_deleted || (area->protection & PROT_WRITE)))
        archive_fail(archive, "it has a shared mapping of %s",
                     text_quote(area->path ? area->path : "memory").text);
    if (area->path && !area->is_deleted) {
        piece.path =
            strcmp(area->path, this_host.executable.path) == 0 ? THE_PROGRAM : (char *)area->path;

        int descriptor = open_file(archive, &piece);
        piece.fingerprint = fingerprint_of_file(descriptor);
        close(descriptor);
    }
    archive_number(archive, area->extent.start);
    archive_piece(archive, &piece);
    save_pages(archive, maps, &piece);
}

static void map_piece(struct archive *archive, struct slot *slot, const struct piece *piece)
{
    const struct area *area = &piece->area;
    int descriptor = piece->path ? open_file(archive, piece) : -1;
    int flags = MAP_FIXED_NOREPLACE | MAP_NORESERVE | (area->is_shared ? MAP_SHARED : MAP_PRIVATE) |
                (piece->path ? 0 : MAP_ANONYMOUS);

    if (descriptor >= 0 &&
        !fingerprint_is_same(fingerprint_of_file(descriptor), piece->fingerprint))
        archive_fail(archive, "%s is not the same file as when it was loaded",
                     text_quote(name_file(piece)).text);

    long result = archive_has_failed(archive)
                      ? 0
                      : slot_map(slot, area->extent.start, area->extent.end - area->extent.start,
                                 area->is_shared ? area->protection : PROT_READ | PROT_WRITE, flags,
                                 descriptor, piece->path ? (off_t)area->offset : 0);
    if (result < 0)
        archive_fail(archive, "its memory cannot be mapped: %s", slot_explain((int)-result));
    if (descriptor >= 0)
        close(descriptor);
}

static void load_area(struct archive *archive, struct slot *slot, uintptr_t start)
{
    struct piece piece = {.area.extent.start = start};

    archive_piece(archive, &piece);
    map_piece(archive, slot, &piece);
    free(piece.path);

    size_t length = piece.area.extent.end - start;
    if (start == slot->stack.start)
        slot_spare_huge_pages(slot);
    for (uintptr_t page; (page = archive_number(archive, 0));)
        archive_bytes(archive, (void *)page, PAGE_BYTES);
    if (!archive_has_failed(archive) &&
        slot_protect(slot, start, length, piece.area.protection) < 0)
        archive_fail(archive, "its memory cannot be protected: %s", slot_explain(errno));
}

void archive_memory(struct archive *archive, struct slot *slot, const struct maps *maps)
{
    ARCHIVE_FIELD(archive, slot->stack.end);
    ARCHIVE_FIELD(archive, slot->heap_end);
    if (archive->is_loading) {
        for (uintptr_t start; (start = archive_number(archive, 0));)
            load_area(archive, slot, start);
        return;
    }
    for (const struct area *area = maps_find(maps, slot->whole.start);
         area < maps->areas + maps->count && area->extent.start < slot->whole.end; area++)
        save_area(archive, maps, area);
    archive_number(archive, 0);
}
