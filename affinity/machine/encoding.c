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

static bool write_set(FILE *stream, const char *opening, hwloc_const_bitmap_t set)
{
    char *list = cpulist_format(set);

    if (!list)
        return false;
    fprintf(stream, "%s%s", opening, list);
    free(list);
    return true;
}

static void write_device(FILE *stream, const struct device *device)
{
    fputs("/d", stream);
    text_write_escaped(stream, device->name, " /,");
    fprintf(stream, ",%u,%u,%u,%u", device->kind, device->vendor, device->function, device->port);
    for (unsigned i = 0; i < device->surrounding_count; i++)
        fprintf(stream, ",%u,%u", device->surroundings[i].first, device->surroundings[i].count);
    if (device->kind != DEVICE_GPU)
        fprintf(stream, "/n%u,%d", device->fabric, device->is_down);
    for (unsigned i = 0; i < device->bridge_count; i++)
        fprintf(stream, "%s%u", i == 0 ? "/b" : ",", device->bridges[i]);
}

char *topology_encode(const struct topology *topology)
{
    struct text_builder builder;

    if (!text_begin(&builder))
        return NULL;
    fprintf(builder.stream, "%u", topology->thread_count);
    for (int column = OS_COLUMN; column < LEVEL_COUNT; column++)
        write_column(builder.stream, topology, column);
    bool complete = write_set(builder.stream, "/", topology->performance_cpus);
    for (unsigned i = 0; i < topology->object_counts[LEVEL_NUMA]; i++)
        complete &= write_set(builder.stream, "/", topology->domain_memory[i][MEMORY_ORDINARY]);
    for (unsigned i = 0; i < topology->object_counts[LEVEL_NUMA]; i++) {
        if (hwloc_bitmap_iszero(topology->domain_memory[i][MEMORY_FAST]))
            continue;
        fprintf(builder.stream, "/f%u", i);
        complete &= write_set(builder.stream, ",", topology->domain_memory[i][MEMORY_FAST]);
    }
    for (unsigned i = 0; i < topology->devices.count; i++)
        write_device(builder.stream, &topology->devices.list[i]);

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

static bool read_fast_memory(const char *text, struct topology *topology)
{
    unsigned domain;

    return text_scan_number(&text, topology->object_counts[LEVEL_NUMA] - 1, &domain) &&
           *text == ',' && read_set(text + 1, &topology->domain_memory[domain][MEMORY_FAST]);
}

/* Reads a number, and the comma behind it unless it is the last. */
static bool scan_item(const char **cursor, unsigned most, unsigned *number)
{
    if (!text_scan_number(cursor, most, number) || (**cursor && **cursor != ','))
        return false;
    *cursor += **cursor == ',';
    return true;
}

static bool read_device(char *field, struct topology *topology)
{
    const char *name = text_unescape(strsep(&field, ","));
    const char *text = field;
    struct span span = {0};
    unsigned kind;
    unsigned vendor;
    struct device *device = text && *text && topology->devices.count < MOST_DEVICES
                                ? devices_add(&topology->devices, name, (unsigned)strlen(text))
                                : NULL;

    if (!device || !scan_item(&text, DEVICE_KIND_COUNT - 1, &kind) ||
        !scan_item(&text, VENDOR_COUNT - 1, &vendor) ||
        !scan_item(&text, 2 * MOST_DEVICES, &device->function) ||
        !scan_item(&text, UINT8_MAX, &device->port))
        return false;
    device->kind = (enum device_kind)kind;
    device->vendor = (enum vendor)vendor;
    while (*text) {
        if (!scan_item(&text, topology->thread_count, &span.first) ||
            !scan_item(&text, topology->thread_count - span.first, &span.count))
            return false;
        device->surroundings[device->surrounding_count++] = span;
    }
    return span.count == topology->thread_count;
}

static bool read_fabric(const char *text, struct device *nic)
{
    unsigned fabric;
    unsigned is_down;

    if (!scan_item(&text, FABRIC_COUNT - 1, &fabric) || !scan_item(&text, 1, &is_down))
        return false;
    nic->fabric = (enum fabric)fabric;
    nic->is_down = is_down;
    return !*text;
}

static bool read_bridges(const char *text, struct device *device)
{
    if (device->bridges || !(device->bridges = calloc(strlen(text) + 1, sizeof(unsigned))))
        return false;
    while (*text)
        if (!scan_item(&text, UINT32_MAX, &device->bridges[device->bridge_count++]))
            return false;
    return true;
}

static bool read_optional_field(char *field, struct topology *topology)
{
    const struct devices *devices = &topology->devices;
    struct device *last = devices->count > 0 ? &devices->list[devices->count - 1] : NULL;

    switch (*field) {
    case 'f':
        return read_fast_memory(field + 1, topology);
    case 'd':
        return read_device(field + 1, topology);
    case 'n':
        return last && read_fabric(field + 1, last);
    case 'b':
        return last && read_bridges(field + 1, last);
    default:
        return false;
    }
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
        if (!read_set(strsep(&rest, "/"), &topology->domain_memory[i][MEMORY_ORDINARY]))
            return false;
    while (rest)
        if (!read_optional_field(strsep(&rest, "/"), topology))
            return false;
    return true;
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
