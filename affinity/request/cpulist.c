#include "affinity/request/cpulist.h"

#include "affinity/bounds.h"
#include "common/text.h"

static bool scan_number(const char **cursor, unsigned *number, struct error *error)
{
    *cursor = text_skip_blanks(*cursor);
    if (text_scan_number(cursor, MOST_OS_INDEX, number)) {
        *cursor = text_skip_blanks(*cursor);
        return true;
    }
    if (**cursor >= '0' && **cursor <= '9')
        return error_malformed(error, "a number is above the limit of %d", MOST_OS_INDEX);
    return error_malformed(error, "a number is missing. Write a list such as 0-3,8,16-30:2");
}

static bool skip_character(const char **cursor, char character)
{
    if (**cursor != character)
        return false;
    ++*cursor;
    return true;
}

static bool scan_range(const char **cursor, hwloc_bitmap_t set, struct error *error)
{
    unsigned first;
    unsigned stride = 1;

    if (!scan_number(cursor, &first, error))
        return false;
    unsigned last = first;
    if (skip_character(cursor, '-')) {
        if (!scan_number(cursor, &last, error))
            return false;
        if (skip_character(cursor, ':') && !scan_number(cursor, &stride, error))
            return false;
    }
    if (last < first)
        return error_malformed(error, "the range %u-%u runs backwards. Write %u-%u", first, last,
                               last, first);
    if (stride == 0)
        return error_malformed(error, "a stride must be at least 1");
    for (unsigned index = first; index <= last; index += stride)
        if (hwloc_bitmap_set(set, index) != 0)
            return error_no_memory(error);
    return true;
}

static bool scan_list(const char *text, hwloc_bitmap_t set, struct error *error)
{
    do {
        if (!scan_range(&text, set, error))
            return false;
    } while (skip_character(&text, ','));
    if (*text)
        return error_malformed(error, "'%s' does not belong in a list such as 0-3,8,16-30:2",
                               text_quote(text).text);
    return true;
}

hwloc_bitmap_t cpulist_parse(const char *text, struct error *error)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();

    if (set ? scan_list(text, set, error) : error_no_memory(error))
        return set;
    hwloc_bitmap_free(set);
    return NULL;
}

char *cpulist_format(hwloc_const_bitmap_t set)
{
    char *text = NULL;

    return hwloc_bitmap_list_asprintf(&text, set) < 0 ? NULL : text;
}

struct quoted cpulist_quote(hwloc_const_bitmap_t set)
{
    char *list = cpulist_format(set);
    struct quoted quoted = text_quote(list && *list ? list : "none");

    free(list);
    return quoted;
}
