#include "affinity/report/report.h"

#include "affinity/report/markup.h"
#include "affinity/request/cpulist.h"

#include <stdlib.h>

static bool describe_place(FILE *stream, const struct topology *topology, hwloc_const_bitmap_t cpus,
                           const struct resource_lists *lists)
{
    char *list = cpulist_format(cpus);

    (void)topology;
    if (!list)
        return false;
    fprintf(stream, "\"cpus\": \"%s\"", list);
    free(list);
    if (lists->memory)
        fprintf(stream, ", \"mems\": \"%s\"", lists->memory);
    if (lists->gpus)
        fprintf(stream, ", \"gpus\": \"%s\"", lists->gpus);
    if (lists->nics) {
        fputs(", \"nics\": ", stream);
        markup_write_json(stream, lists->nics);
    }
    return true;
}

static void write_rank(const struct report *report, unsigned rank, const char *members)
{
    fprintf(report->stream, "%s\n  {\"rank\": %u, \"node\": %u, %s", rank ? "," : "", rank,
            report->layout->ranks[rank].node, members);
    if (report->has_host_names) {
        fputs(", \"host\": ", report->stream);
        markup_write_json(report->stream, layout_machine(report->layout, rank)->name);
    }
    fputc('}', report->stream);
}

bool report_write_json(struct report *report, struct error *error)
{
    fputs("{\"ranks\": [", report->stream);
    if (!report_each_rank(report, describe_place, write_rank, error))
        return false;
    fputs("\n], \"notes\": [", report->stream);
    for (size_t i = 0; i < report->notes.count; i++) {
        fputs(i ? ", " : "", report->stream);
        markup_write_json(report->stream, report->notes.items[i]);
    }
    fputs("]}\n", report->stream);
    words_clear(&report->notes);
    return true;
}
