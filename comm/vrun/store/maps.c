#include "comm/vrun/store/maps.h"

#include "comm/vrun/failure.h"
#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* See the kernel's admin-guide/mm/pagemap. */
#define PAGE_IS_PRESENT (UINT64_C(1) << 63)
#define PAGE_IS_SWAPPED (UINT64_C(1) << 62)
#define PAGE_IS_THE_FILE (UINT64_C(1) << 61)

/* "START-END rwxp OFFSET DEVICE INODE   PATH" */
static struct area read_area(char *line)
{
    static const char deleted[] = " (deleted)";
    struct area area = {0};

    area.extent.start = strtoull(line, &line, 16);
    area.extent.end = strtoull(line + 1, &line, 16);
    area.protection = (line[1] == 'r' ? PROT_READ : 0) | (line[2] == 'w' ? PROT_WRITE : 0) |
                      (line[3] == 'x' ? PROT_EXEC : 0);
    area.is_shared = line[4] == 's';
    area.offset = strtoull(line + 5, &line, 16);
    line += strcspn(line, "/[");
    area.path = *line == '/' ? line : NULL;
    area.is_deleted = strlen(line) >= sizeof deleted &&
                      strcmp(strchr(line, '\0') - strlen(deleted), deleted) == 0;
    return area;
}

void maps_read(struct maps *maps)
{
    size_t line_count = 0;

    *maps = (struct maps){
        .pages = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC),
        .memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC),
    };
    if (maps->pages < 0 || maps->memory < 0 ||
        !(maps->text = file_read("/proc/self/maps", 1024 * MEBIBYTE, NULL)))
        host_fail("to store a rank, the maps, pagemap and mem of /proc/self must be read: %s",
                  strerror(errno));
    for (const char *end = maps->text; (end = strchr(end, '\n')); end++)
        line_count++;
    maps->areas = host_allocate(line_count, sizeof *maps->areas);
    for (char *rest = maps->text; maps->count < line_count;)
        maps->areas[maps->count++] = read_area(strsep(&rest, "\n"));
}

void maps_clear(struct maps *maps)
{
    free(maps->areas);
    free(maps->text);
    close(maps->pages);
    close(maps->memory);
}

const struct area *maps_find(const struct maps *maps, uintptr_t address)
{
    size_t low = 0;

    for (size_t high = maps->count; low < high;) {
        size_t middle = (low + high) / 2;

        if (maps->areas[middle].extent.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return &maps->areas[low];
}

bool maps_find_written(const struct maps *maps, uintptr_t start, size_t count, bool *are_written)
{
    uint64_t entries[MAPS_MOST_PAGES];
    size_t size = count * sizeof *entries;

    if (pread(maps->pages, entries, size, (off_t)(start / PAGE_BYTES * sizeof *entries)) !=
        (ssize_t)size)
        return false;
    for (size_t i = 0; i < count; i++)
        are_written[i] =
            (entries[i] & (PAGE_IS_PRESENT | PAGE_IS_SWAPPED)) && !(entries[i] & PAGE_IS_THE_FILE);
    return true;
}
