#include "spank/gres.h"

#include "affinity/bounds.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

/* Moves `*entry` on to the next one of GPUs, and returns where the one after that starts. Commas in
 * brackets do not end an entry. NULL if there is none. */
static const char *find_gpu_entry(const char **entry)
{
    while (*entry && **entry) {
        const char *name =
            text_after(*entry, "gres") ? *entry + strspn(*entry + 4, ":/") + 4 : *entry;
        const char *rest = text_after(name, "gpu");
        const char *end = *entry + strcspn(*entry, ",(");

        end = *end == '(' ? strchrnul(end, ')') : end;
        end += strspn(end, "),");
        if (rest && strchr(":(,", *rest))
            return end;
        *entry = end;
    }
    return NULL;
}

unsigned gres_count_gpus(const char *gres)
{
    unsigned total = 0;

    for (const char *next; (next = find_gpu_entry(&gres)); gres = next) {
        size_t length = strcspn(gres, ",(");
        const char *last = memrchr(gres, ':', length);
        unsigned count;

        last = last ? last + 1 : gres;
        total += text_scan_number(&last, MOST_RANKS, &count) && last == gres + length ? count : 1;
    }
    return total;
}

hwloc_bitmap_t gres_read_gpus(const char *detail)
{
    hwloc_bitmap_t gpus = hwloc_bitmap_alloc();

    for (const char *next; gpus && (next = find_gpu_entry(&detail)); detail = next) {
        const char *indexes = text_after(detail + strcspn(detail, ",("), "(IDX:");
        char *list = indexes ? strndup(indexes, strcspn(indexes, ")")) : NULL;
        struct error ignored;
        hwloc_bitmap_t some = list ? cpulist_parse(list, &ignored) : NULL;

        if (some)
            hwloc_bitmap_or(gpus, gpus, some);
        hwloc_bitmap_free(some);
        free(list);
    }
    return gpus;
}

void gres_keep_first_of_each(hwloc_bitmap_t gpus, unsigned per_task)
{
    unsigned place = 0;

    for (int gpu = -1; (gpu = hwloc_bitmap_next(gpus, gpu)) >= 0; place++)
        if (per_task && place % per_task != 0)
            hwloc_bitmap_clr(gpus, (unsigned)gpu);
}
