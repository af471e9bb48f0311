#include "affinity/report/report.h"

#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <stdlib.h>

#define LINE_FORMAT "[%s] MCW rank %u bound to %s\n"

/* The first row after `first` that belongs to another core. */
static unsigned find_core_end(const struct topology *topology, unsigned first)
{
    unsigned end = first + 1;

    while (end < topology->thread_count && topology->threads[end].objects[LEVEL_CORE] ==
                                               topology->threads[first].objects[LEVEL_CORE])
        end++;
    return end;
}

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

/* "socket 0[core 0[hwt 0-1]], socket 0[core 1[hwt 0]]" */
static void write_cores(FILE *stream, const struct topology *topology, hwloc_const_bitmap_t cpus)
{
    const char *separator = "";

    for (unsigned first = 0, end; first < topology->thread_count; first = end) {
        const int *objects = topology->threads[first].objects;
        bool used = false;

        end = find_core_end(topology, first);
        for (unsigned thread = first; thread < end; thread++)
            used |= is_bound(topology, thread, cpus);
        if (!used)
            continue;
        fprintf(stream, "%ssocket %d[core %d[hwt ", separator, objects[LEVEL_SOCKET],
                objects[LEVEL_CORE]);
        write_core_threads(stream, topology, first, end, cpus);
        fputs("]]", stream);
        separator = ", ";
    }
}

/* "[BB/B.][../..]" */
static void write_picture(FILE *stream, const struct topology *topology, hwloc_const_bitmap_t cpus)
{
    fputc('[', stream);
    for (unsigned thread = 0; thread < topology->thread_count; thread++) {
        const int *objects = topology->threads[thread].objects;
        const int *before = topology->threads[thread ? thread - 1 : 0].objects;

        if (objects[LEVEL_SOCKET] != before[LEVEL_SOCKET])
            fputs("][", stream);
        else if (objects[LEVEL_CORE] != before[LEVEL_CORE])
            fputc('/', stream);
        fputc(is_bound(topology, thread, cpus) ? 'B' : '.', stream);
    }
    fputc(']', stream);
}

static char *describe_binding(const struct topology *topology, const struct binding *binding)
{
    char *memory = binding->memory ? cpulist_format(binding->memory) : NULL;
    struct text_builder builder;
    char *description = NULL;

    if ((memory || !binding->memory) && text_begin(&builder)) {
        write_cores(builder.stream, topology, binding->cpus);
        fputs(": ", builder.stream);
        write_picture(builder.stream, topology, binding->cpus);
        if (memory)
            fprintf(builder.stream, " memory %s", memory);
        description = text_end(&builder);
    }
    free(memory);
    return description;
}

char *report_line(const struct machine *machine, unsigned rank, const struct binding *binding)
{
    char *description = describe_binding(machine->topology, binding);
    char *line = description ? text_format(LINE_FORMAT, machine->name, rank, description) : NULL;

    free(description);
    return line;
}

static void write_rank(FILE *stream, const struct layout *layout, unsigned rank,
                       const char *description)
{
    fprintf(stream, LINE_FORMAT, layout->machines[layout->ranks[rank].node].name, rank,
            description);
}

bool report_write_text(FILE *stream, const struct layout *layout, const struct request *request)
{
    (void)request;
    return report_each_rank(stream, layout, describe_binding, write_rank);
}
