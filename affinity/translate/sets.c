#include "affinity/translate/sets.h"

#include "affinity/bounds.h"
#include "affinity/request/cpulist.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

hwloc_bitmap_t sets_add(struct sets *sets, struct error *error)
{
    hwloc_bitmap_t *items = reallocarray(sets->items, sets->count + 1, sizeof(hwloc_bitmap_t));

    if (items)
        sets->items = items;
    if (items && (items[sets->count] = hwloc_bitmap_alloc()))
        return items[sets->count++];
    error_no_memory(error);
    return NULL;
}

bool sets_add_objects(struct sets *sets, const struct topology *topology, enum level level,
                      hwloc_const_bitmap_t cpus, struct error *error)
{
    hwloc_bitmap_t *of_object = calloc(topology->thread_count, sizeof(hwloc_bitmap_t));
    bool added = of_object || error_no_memory(error);

    for (unsigned row = 0; added && row < topology->thread_count; row++) {
        const struct hardware_thread *thread = &topology->threads[row];
        int object = thread->objects[level];

        if (object == NO_OBJECT || !hwloc_bitmap_isset(cpus, thread->os_index))
            continue;
        added =
            (of_object[object] || (of_object[object] = sets_add(sets, error))) &&
            (hwloc_bitmap_set(of_object[object], thread->os_index) == 0 || error_no_memory(error));
    }
    free(of_object);
    return added;
}

static bool read_mask(const char *text, hwloc_bitmap_t set, struct error *error)
{
    const char *digits = strncasecmp(text, "0x", 2) == 0 ? text + 2 : text;
    size_t length = strlen(digits);

    if (length == 0 || strspn(digits, "0123456789abcdefABCDEF") < length ||
        length * 4 > MOST_OS_INDEX + 1)
        return error_malformed(error, "'%s' is no hexadecimal mask, such as 0xf0",
                               text_quote(text).text);
    for (unsigned bit = 0; bit < length * 4; bit++) {
        int digit = tolower((unsigned char)digits[length - 1 - bit / 4]);
        unsigned value = (unsigned)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);

        if ((value >> bit % 4 & 1) && hwloc_bitmap_set(set, bit) != 0)
            return error_no_memory(error);
    }
    return !hwloc_bitmap_iszero(set) ||
           error_malformed(error, "the mask %s is empty. Set a bit in it", text_quote(text).text);
}

static bool read_ranges(char *text, char joiner, hwloc_bitmap_t set, struct error *error)
{
    for (char *cursor = text; *cursor; cursor++)
        if (*cursor == joiner)
            *cursor = ',';

    hwloc_bitmap_t listed = cpulist_parse(text, error);
    bool read = listed && (hwloc_bitmap_copy(set, listed) == 0 || error_no_memory(error));

    hwloc_bitmap_free(listed);
    return read;
}

static bool read_entry(char *text, const struct list_syntax *syntax, hwloc_bitmap_t set,
                       struct error *error)
{
    unsigned number;

    if (syntax->kind == LIST_OF_MASKS)
        return read_mask(text, set, error);
    if (syntax->kind == LIST_OF_RANGES)
        return read_ranges(text, syntax->joiner, set, error);
    if (!text_to_number(text, MOST_OS_INDEX, &number))
        return error_malformed(error, "'%s' is no number from 0 to %d", text_quote(text).text,
                               MOST_OS_INDEX);
    return hwloc_bitmap_set(set, number) == 0 || error_no_memory(error);
}

static bool add_entry(struct sets *sets, char *text, const struct list_syntax *syntax,
                      struct error *error)
{
    char *mark = syntax->times ? strchr(text, syntax->times) : NULL;
    unsigned times = 1;

    if (mark && (!text_to_number(mark + 1, MOST_RANKS, &times) || times == 0))
        return error_malformed(error, "in '%s', a count from 1 must follow the '%c'",
                               text_quote(text).text, syntax->times);
    if (sets->count + times > MOST_NODE_THREADS)
        return error_malformed(error, "the list is longer than the limit of %d entries",
                               MOST_NODE_THREADS);
    if (mark)
        *mark = '\0';
    while (times-- > 0) {
        hwloc_bitmap_t set = sets_add(sets, error);

        if (!set || !read_entry(text, syntax, set, error))
            return false;
    }
    return true;
}

bool sets_add_list(struct sets *sets, const char *text, const struct list_syntax *syntax,
                   struct error *error)
{
    const char separators[] = {syntax->separator, '\0'};
    char *copy = strdup(text);
    bool added = copy || error_no_memory(error);

    for (char *rest = copy; added && rest;) {
        char *entry = strsep(&rest, separators);

        /* Lists that a loop has joined often end in their separator. */
        if (*entry || rest || sets->count == 0)
            added = *entry ? add_entry(sets, entry, syntax, error)
                           : error_malformed(error,
                                             "entry %u of the list is empty. Is a shell "
                                             "variable not set?",
                                             sets->count + 1);
    }
    free(copy);
    return added;
}

unsigned sets_find(const struct sets *sets, hwloc_const_bitmap_t cpus)
{
    unsigned index = 0;

    while (index < sets->count && !hwloc_bitmap_intersects(sets->items[index], cpus))
        index++;
    return index;
}

void sets_clear(struct sets *sets)
{
    for (unsigned i = 0; i < sets->count; i++)
        hwloc_bitmap_free(sets->items[i]);
    free(sets->items);
    *sets = (struct sets){0};
}
