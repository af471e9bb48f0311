#include "affinity/report/report.h"

#include "affinity/report/markup.h"
#include "affinity/request/cpulist.h"

#include <stdlib.h>
#include <string.h>

/* CPUs and memory are always in quotes, as a list may have commas. */
static bool describe_place(FILE *stream, const struct topology *topology, hwloc_const_bitmap_t cpus,
                           const struct resource_lists *lists)
{
    char *list = cpulist_format(cpus);

    (void)topology;
    if (!list)
        return false;
    fprintf(stream, "\"%s\",\"%s\",", list, lists->memory ? lists->memory : "");
    free(list);
    if (lists->gpus)
        fprintf(stream, strpbrk(lists->gpus, ",-") ? "\"%s\"" : "%s", lists->gpus);
    fputc(',', stream);
    markup_write_csv(stream, lists->nics ? lists->nics : "");
    return true;
}

static void write_rank(const struct report *report, unsigned rank, const char *fields)
{
    fprintf(report->stream, "%u,%u,", rank, report->layout->ranks[rank].node);
    markup_write_csv(report->stream, layout_machine(report->layout, rank)->name);
    fprintf(report->stream, ",%s\n", fields);
}

bool report_write_csv(struct report *report, struct error *error)
{
    fputs("rank,node,host,cpus,mems,gpus,nics\n", report->stream);
    return report_each_rank(report, describe_place, write_rank, error);
}
