#include "affinity/report/report.h"

#include "affinity/report/markup.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <stdlib.h>

/* Always in quotes: a list has commas. */
static char *describe_binding(const struct topology *topology, const struct binding *binding)
{
    char *cpus = cpulist_format(binding->cpus);
    char *memory = binding->memory ? cpulist_format(binding->memory) : NULL;
    char *fields = cpus && (memory || !binding->memory)
                       ? text_format("\"%s\",\"%s\"", cpus, memory ? memory : "")
                       : NULL;

    (void)topology;
    free(cpus);
    free(memory);
    return fields;
}

static void write_rank(const struct report *report, unsigned rank, const char *fields)
{
    const struct rank *place = &report->layout->ranks[rank];
    const struct device *nic = layout_nic(report->layout, rank);

    fprintf(report->stream, "%u,%u,", rank, place->node);
    markup_write_csv(report->stream, layout_machine(report->layout, rank)->name);
    fprintf(report->stream, ",%s,", fields);
    if (place->gpu != NO_DEVICE)
        fprintf(report->stream, "%d", place->gpu);
    fputc(',', report->stream);
    markup_write_csv(report->stream, nic ? nic->name : "");
    fputc('\n', report->stream);
}

bool report_write_csv(struct report *report, struct error *error)
{
    fputs("rank,node,host,cpus,mems,gpus,nics\n", report->stream);
    return report_each_rank(report, describe_binding, write_rank, error);
}
