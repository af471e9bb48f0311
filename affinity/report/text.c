#include "affinity/report/report.h"

#include "common/text.h"

#include <stdlib.h>

static bool is_bound(const struct topology *topology, unsigned thread, hwloc_const_bitmap_t cpus)
{
    return hwloc_bitmap_isset(cpus, topology->threads[thread].os_index);
}

/* "0-1", or "0,2-3": the bound threads among the rows of one core. */
static void write_core_threads(FILE *stream, const struct topology *topology, unsigned first,
                               unsigned end, hwloc_const_bitmap_t cpus)
{
    const char *separator = "";

    for (unsigned thread = first; thread < end; thread++) {
        unsigned run_start = thread;

        if (!is_bound(topology, thread, cpus))
            continue;
        while (thread + 1 < end && is_bound(topology, thread + 1, cpus))
            thread++;
        fprintf(stream, "%s%u", separator, run_start - first);
        if (thread > run_start)
            fprintf(stream, "-%u", thread - first);
        separator = ",";
    }
}

/* The rows from the first core with a bound thread to the last such. A line is made for each rank,
 * so the rest of a large node is passed over without a look at the bitmap. */
static struct span find_bound_rows(const struct topology *topology, hwloc_const_bitmap_t cpus)
{
    const struct hardware_thread *threads = topology->threads;
    unsigned lowest = (unsigned)hwloc_bitmap_first(cpus);
    unsigned range = (unsigned)hwloc_bitmap_last(cpus) - lowest;
    unsigned first = 0;
    unsigned end = topology->thread_count;

    while (first < end && threads[first].os_index - lowest > range)
        first++;
    while (first < end && threads[end - 1].os_index - lowest > range)
        end--;
    while (first > 0 && first < end &&
           threads[first - 1].objects[LEVEL_CORE] == threads[first].objects[LEVEL_CORE])
        first--;
    return (struct span){first, end - first};
}

/* "socket 0[core 0[hwt 0-1]], socket 0[core 1[hwt 0]]" */
static void write_cores(FILE *stream, const struct topology *topology, struct span bound,
                        hwloc_const_bitmap_t cpus)
{
    const char *separator = "";

    for (struct span rows = {bound.first, 0};
         topology_next_object(topology, LEVEL_CORE, bound, &rows);) {
        const int *objects = topology->threads[rows.first].objects;

        if (!topology_has_any(topology, rows, cpus))
            continue;
        fprintf(stream, "%ssocket %d[core %d[hwt ", separator, objects[LEVEL_SOCKET],
                objects[LEVEL_CORE]);
        write_core_threads(stream, topology, rows.first, rows.first + rows.count, cpus);
        fputs("]]", stream);
        separator = ", ";
    }
}

/* "[BB/B.][../..]" */
static void write_picture(FILE *stream, const struct topology *topology, struct span bound,
                          hwloc_const_bitmap_t cpus)
{
    fputc('[', stream);
    for (unsigned thread = 0; thread < topology->thread_count; thread++) {
        const int *objects = topology->threads[thread].objects;
        const int *before = topology->threads[thread ? thread - 1 : 0].objects;

        if (objects[LEVEL_SOCKET] != before[LEVEL_SOCKET])
            fputs("][", stream);
        else if (objects[LEVEL_CORE] != before[LEVEL_CORE])
            putc_unlocked('/', stream);
        putc_unlocked(thread - bound.first < bound.count && is_bound(topology, thread, cpus) ? 'B'
                                                                                             : '.',
                      stream);
    }
    fputc(']', stream);
}

static bool describe_place(FILE *stream, const struct topology *topology, hwloc_const_bitmap_t cpus,
                           const struct resource_lists *lists)
{
    struct span bound = find_bound_rows(topology, cpus);

    write_cores(stream, topology, bound, cpus);
    fputs(": ", stream);
    write_picture(stream, topology, bound, cpus);
    if (lists->memory)
        fprintf(stream, " memory %s", lists->memory);
    if (lists->gpus)
        fprintf(stream, " GPU %s", lists->gpus);
    if (lists->nics)
        fprintf(stream, " NIC %s", text_quote(lists->nics).text);
    return true;
}

#define LINE_FORMAT "[%s] MCW rank %u bound to %s\n"

char *report_line(const struct machine *machine, unsigned rank, const struct binding *binding,
                  const struct rank *place)
{
    char *description = report_describe(describe_place, machine->topology, binding, place);
    char *line = description ? text_format(LINE_FORMAT, machine->name, rank, description) : NULL;

    free(description);
    return line;
}

static void write_rank(const struct report *report, unsigned rank, const char *description)
{
    fprintf(report->stream, LINE_FORMAT, layout_machine(report->layout, rank)->name, rank,
            description);
}

bool report_write_text(struct report *report, struct error *error)
{
    return report_each_rank(report, describe_place, write_rank, error);
}
