#include "spank/gpu_bind.h"

#include "affinity/bounds.h"
#include "common/text.h"

#include <limits.h>
#include <slurm/slurm.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LIST_CHARACTERS "0123456789abcdefABCDEFxX*,"

/* A kind's first row is the spelling that we write. */
static const struct {
    const char *name;
    enum gpu_bind_kind kind;
} spellings[] = {
    {"none", GPU_BIND_NONE},          {"closest", GPU_BIND_CLOSEST}, {"single:", GPU_BIND_SINGLE},
    {"per_task:", GPU_BIND_PER_TASK}, {"map_gpu:", GPU_BIND_MAP},    {"mask_gpu:", GPU_BIND_MASK},
    {"map:", GPU_BIND_MAP},           {"mask:", GPU_BIND_MASK},
};

static const char *skip_word(const char *text, const char *word)
{
    return strncasecmp(text, word, strlen(word)) == 0 ? text + strlen(word) : NULL;
}

struct gpu_bind gpu_bind_parse(const char *text)
{
    text = skip_word(text, "verbose,") ? skip_word(text, "verbose,") : text;
    for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++) {
        const char *rest = skip_word(text, spellings[i].name);
        struct gpu_bind bind = {.kind = spellings[i].kind};

        if (!rest)
            continue;
        if (bind.kind == GPU_BIND_MAP || bind.kind == GPU_BIND_MASK)
            bind.list = rest;
        else if ((bind.kind == GPU_BIND_SINGLE || bind.kind == GPU_BIND_PER_TASK) &&
                 (!text_scan_number(&rest, MOST_RANKS, &bind.count) || bind.count == 0))
            break;
        return bind;
    }
    return (struct gpu_bind){GPU_BIND_NONE};
}

void gpu_bind_write(FILE *stream, struct gpu_bind bind)
{
    size_t row = 0;

    while (spellings[row].kind != bind.kind)
        row++;
    fputs(spellings[row].name, stream);
    if (bind.list)
        fwrite(bind.list, 1, strspn(bind.list, LIST_CHARACTERS), stream);
    else if (bind.count)
        fprintf(stream, "%u", bind.count);
}

bool gpu_bind_follows_cpus(struct gpu_bind bind)
{
    return bind.kind == GPU_BIND_CLOSEST || bind.kind == GPU_BIND_SINGLE ||
           (bind.kind == GPU_BIND_PER_TASK && SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 11, 0));
}

/* Reads "VALUE" or "VALUE*REPEAT", and moves past its comma. False at the end of the list. */
static bool scan_item(const char **cursor, unsigned long long *value, unsigned *repeat)
{
    char *end;

    *value = strtoull(*cursor, &end, 0);
    if (end == *cursor)
        return false;
    *cursor = end + (*end == '*');
    if (*end != '*' || !text_scan_number(cursor, MOST_RANKS, repeat) || *repeat == 0)
        *repeat = 1;
    *cursor += **cursor == ',';
    return true;
}

unsigned gpu_bind_count_listed(struct gpu_bind bind)
{
    unsigned long long value;
    unsigned count = 0;

    for (unsigned repeat;
         bind.list && count < MOST_RANKS && scan_item(&bind.list, &value, &repeat);)
        count += repeat;
    return count;
}

static unsigned long long find_item(struct gpu_bind bind, unsigned task)
{
    unsigned count = gpu_bind_count_listed(bind);
    unsigned long long value = 0;
    unsigned repeat;

    task = count ? task % count : 0;
    while (scan_item(&bind.list, &value, &repeat) && task >= repeat)
        task -= repeat;
    return value;
}

void gpu_bind_name(hwloc_bitmap_t gpus, struct gpu_bind bind, unsigned task, unsigned gpu_count,
                   hwloc_const_bitmap_t slurms)
{
    unsigned long long item = bind.list ? find_item(bind, task) : 0;
    int number = -1;

    for (unsigned gpu = 0; bind.list && gpu < gpu_count; gpu++) {
        number = slurms ? hwloc_bitmap_next(slurms, number) : number + 1;
        if (bind.kind == GPU_BIND_MAP
                ? item == (unsigned)number
                : (unsigned)number < sizeof item * CHAR_BIT && item >> number & 1)
            hwloc_bitmap_set(gpus, gpu);
    }
    for (unsigned gpu = 0; bind.count && gpu < gpu_count; gpu++)
        if (gpu / bind.count == task)
            hwloc_bitmap_set(gpus, gpu);
    /* As Slurm does for a task whose GPUs are none of the step's. */
    if (hwloc_bitmap_iszero(gpus))
        hwloc_bitmap_set(gpus, 0);
}

/* Adds all the GPUs that tie as nearest, or only the first. */
static void add_nearest(hwloc_bitmap_t gpus, const struct machine *machine,
                        hwloc_const_bitmap_t rows, hwloc_bitmap_t taken)
{
    unsigned count = machine_count_gpus(machine);
    unsigned shortest = UINT_MAX;

    for (unsigned gpu = 0; gpu < count; gpu++) {
        unsigned distance = device_distance(machine_find_gpu(machine, gpu), rows);

        if (distance < shortest && !(taken && hwloc_bitmap_isset(taken, gpu)))
            shortest = distance;
    }
    for (unsigned gpu = 0; gpu < count; gpu++) {
        if (device_distance(machine_find_gpu(machine, gpu), rows) != shortest ||
            (taken && hwloc_bitmap_isset(taken, gpu)))
            continue;
        hwloc_bitmap_set(gpus, gpu);
        if (taken) {
            hwloc_bitmap_set(taken, gpu);
            return;
        }
    }
}

bool gpu_bind_find_nearest(hwloc_bitmap_t gpus, const struct layout *layout, unsigned rank,
                           unsigned count, hwloc_bitmap_t taken)
{
    const struct machine *machine = layout_machine(layout, rank);
    unsigned gpu_count = machine_count_gpus(machine);
    hwloc_bitmap_t rows =
        topology_objects_of(machine->topology, LEVEL_THREAD, layout_binding(layout, rank)->cpus);

    if (!rows)
        return false;
    if (count == 0)
        add_nearest(gpus, machine, rows, NULL);
    for (unsigned i = 0; i < count && i < gpu_count; i++) {
        if (hwloc_bitmap_weight(taken) == (int)gpu_count)
            hwloc_bitmap_zero(taken);
        add_nearest(gpus, machine, rows, taken);
    }
    hwloc_bitmap_free(rows);
    return !hwloc_bitmap_iszero(gpus);
}
