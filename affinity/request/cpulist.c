#include "affinity/request/cpulist.h"

#include "affinity/bounds.h"
#include "common/text.h"

struct scanner {
    const char *cursor;
    unsigned most;  /* the highest number allowed */
    size_t strided; /* how many numbers have been set one by one */
    struct error *error;
};

static bool scan_number(struct scanner *scanner, unsigned *number)
{
    scanner->cursor = text_skip_blanks(scanner->cursor);
    if (text_scan_number(&scanner->cursor, scanner->most, number)) {
        scanner->cursor = text_skip_blanks(scanner->cursor);
        return true;
    }
    if (*scanner->cursor >= '0' && *scanner->cursor <= '9')
        return error_malformed(scanner->error, "a number is above the limit of %u", scanner->most);
    return error_malformed(scanner->error,
                           "a number is missing. Write a list such as 0-3,8,16-30:2");
}

static bool skip_character(struct scanner *scanner, char character)
{
    if (*scanner->cursor != character)
        return false;
    scanner->cursor++;
    return true;
}

static bool scan_range(struct scanner *scanner, hwloc_bitmap_t set)
{
    struct error *error = scanner->error;
    unsigned first;
    unsigned stride = 1;

    if (!scan_number(scanner, &first))
        return false;
    unsigned last = first;
    if (skip_character(scanner, '-') &&
        (!scan_number(scanner, &last) ||
         (skip_character(scanner, ':') && !scan_number(scanner, &stride))))
        return false;
    if (last < first)
        return error_malformed(error, "the range %u-%u runs backwards. Write %u-%u", first, last,
                               last, first);
    if (stride == 0)
        return error_malformed(error, "a stride must be at least 1");
    if (stride == 1)
        return hwloc_bitmap_set_range(set, first, (int)last) == 0 || error_no_memory(error);
    scanner->strided += (last - first) / stride;
    if (scanner->strided > MOST_RANKS)
        return error_malformed(error, "the list has more numbers than the limit of %d", MOST_RANKS);
    for (unsigned index = first; index <= last; index += stride)
        if (hwloc_bitmap_set(set, index) != 0)
            return error_no_memory(error);
    return true;
}

static bool scan_list(struct scanner *scanner, hwloc_bitmap_t set)
{
    do {
        if (!scan_range(scanner, set))
            return false;
    } while (skip_character(scanner, ','));
    return !*scanner->cursor ||
           error_malformed(scanner->error, "'%s' does not belong in a list such as 0-3,8,16-30:2",
                           text_quote(scanner->cursor).text);
}

static hwloc_bitmap_t parse(const char *text, unsigned most, struct error *error)
{
    struct scanner scanner = {.cursor = text, .most = most, .error = error};
    hwloc_bitmap_t set = hwloc_bitmap_alloc();

    if (set ? scan_list(&scanner, set) : error_no_memory(error))
        return set;
    hwloc_bitmap_free(set);
    return NULL;
}

hwloc_bitmap_t cpulist_parse(const char *text, struct error *error)
{
    return parse(text, MOST_OS_INDEX, error);
}

hwloc_bitmap_t cpulist_parse_ranks(const char *text, struct error *error)
{
    return parse(text, MOST_RANKS - 1, error);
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
