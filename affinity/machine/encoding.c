#include "affinity/machine/encoding.h"

#include "affinity/bounds.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

/* Columns are the levels, and this one. */
enum {
    OS_COLUMN = -1
};

static unsigned cell_of(const struct topology *topology, unsigned thread, int column)
{
    const struct hardware_thread *row = &topology->threads[thread];

    return column == OS_COLUMN ? row->os_index : (unsigned)(row->objects[column] + 1);
}

/* How many cells from `thread` on hold `value`. */
static unsigned count_repeats(const struct topology *topology, unsigned thread, int column,
                              unsigned value)
{
    unsigned end = thread;

    while (end < topology->thread_count && cell_of(topology, end, column) == value)
        end++;
    return end - thread;
}

static void write_column(FILE *stream, const struct topology *topology, int column)
{
    for (unsigned thread = 0; thread < topology->thread_count;) {
        unsigned first = cell_of(topology, thread, column);
        unsigned repeat = count_repeats(topology, thread, column, first);
        unsigned count = 1;

        while (count_repeats(topology, thread + count * repeat, column, first + count) == repeat)
            count++;
        fprintf(stream, "%c%u", thread == 0 ? '/' : ',', first);
        if (count > 1)
            fprintf(stream, "+%u", count);
        if (repeat > 1)
            fprintf(stream, "*%u", repeat);
        thread += count * repeat;
    }
}

static bool write_set(FILE *stream, hwloc_const_bitmap_t set)
{
    char *list = cpulist_format(set);

    if (!list)
        return false;
    fprintf(stream, "/%s", list);
    free(list);
    return true;
}

char *topology_encode(const struct topology *topology)
{
    struct text_builder builder;

    if (!text_begin(&builder))
        return NULL;
    fprintf(builder.stream, "%u", topology->thread_count);
    for (int column = OS_COLUMN; column < LEVEL_COUNT; column++)
        write_column(builder.stream, topology, column);
    bool complete = write_set(builder.stream, topology->performance_cpus);
    for (unsigned i = 0; i < topology->object_counts[LEVEL_NUMA]; i++)
        complete &= write_set(builder.stream, topology->domain_memory[i]);

    char *text = text_end(&builder);
    if (complete)
        return text;
    free(text);
    return NULL;
}

static bool scan_factor(const char **cursor, char sign, unsigned *factor)
{
    *factor = 1;
    if (**cursor != sign)
        return true;
    ++*cursor;
    return text_scan_number(cursor, MOST_NODE_THREADS, factor) && *factor > 0;
}

static bool read_column(const char *text, struct topology *topology, int column)
{
    unsigned thread = 0;

    do {
        unsigned first;
        unsigned count;
        unsigned repeat;

        if (!text_scan_number(&text, MOST_OS_INDEX, &first) || !scan_factor(&text, '+', &count) ||
            !scan_factor(&text, '*', &repeat) || count * repeat > topology->thread_count - thread)
            return false;
        for (unsigned i = 0; i < count * repeat; i++, thread++) {
            if (column == OS_COLUMN)
                topology->threads[thread].os_index = first + i / repeat;
            else
                topology->threads[thread].objects[column] = (int)(first + i / repeat) - 1;
        }
    } while (*text++ == ',');
    return text[-1] == '\0' && thread == topology->thread_count;
}

static bool read_set(const char *text, hwloc_bitmap_t *set)
{
    struct error error;

    if (!text || !*text)
        return text != NULL;
    hwloc_bitmap_free(*set);
    *set = cpulist_parse(text, &error);
    return *set != NULL;
}

/* What the engine relies on, and topology_from_hwloc() guarantees. */
static bool is_column_sound(const struct topology *topology, enum level level)
{
    bool is_cache = level >= LEVEL_L3 && level <= LEVEL_L1;
    int next = 0;

    for (unsigned i = 0; i < topology->thread_count; i++) {
        int object = topology->threads[i].objects[level];

        if (object > next || (object == NO_OBJECT && !is_cache))
            return false;
        next += object == next;
    }
    if (level <= LEVEL_BOARD)
        return next == 1;
    return level != LEVEL_THREAD || next == (int)topology->thread_count;
}

static bool read_fields(char *rest, struct topology *topology)
{
    for (int column = OS_COLUMN; column < LEVEL_COUNT; column++) {
        if (!rest || !read_column(strsep(&rest, "/"), topology, column))
            return false;
        if (column != OS_COLUMN && !is_column_sound(topology, (enum level)column))
            return false;
    }
    if (!topology_has_distinct_cpus(topology) || !topology_index(topology) ||
        !read_set(strsep(&rest, "/"), &topology->performance_cpus))
        return false;
    for (unsigned i = 0; i < topology->object_counts[LEVEL_NUMA]; i++)
        if (!read_set(strsep(&rest, "/"), &topology->domain_memory[i]))
            return false;
    return rest == NULL;
}

struct topology *topology_decode(const char *text)
{
    unsigned thread_count;

    if (!text_scan_number(&text, MOST_NODE_THREADS, &thread_count) || thread_count == 0 ||
        *text != '/')
        return NULL;

    struct topology *topology = topology_create(thread_count);
    char *fields = strdup(text + 1);
    if (!topology || !fields || !read_fields(fields, topology)) {
        topology_destroy(topology);
        topology = NULL;
    }
    free(fields);
    return topology;
}
