#include "affinity/report/report.h"

#include "affinity/report/markup.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <stdlib.h>

static char *describe_binding(const struct topology *topology, const struct binding *binding)
{
    char *cpus = cpulist_format(binding->cpus);
    char *memory = binding->memory ? cpulist_format(binding->memory) : NULL;
    char *members = NULL;

    (void)topology;
    if (cpus && memory)
        members = text_format("\"cpus\": \"%s\", \"mems\": \"%s\"", cpus, memory);
    else if (cpus && !binding->memory)
        members = text_format("\"cpus\": \"%s\"", cpus);
    free(cpus);
    free(memory);
    return members;
}

static void write_rank(const struct report *report, unsigned rank, const char *members)
{
    const struct rank *place = &report->layout->ranks[rank];
    const struct device *nic = layout_nic(report->layout, rank);

    fprintf(report->stream, "%s\n  {\"rank\": %u, \"node\": %u, %s", rank ? "," : "", rank,
            place->node, members);
    if (place->gpu != NO_DEVICE)
        fprintf(report->stream, ", \"gpus\": \"%d\"", place->gpu);
    if (nic) {
        fputs(", \"nics\": ", report->stream);
        markup_write_json(report->stream, nic->name);
    }
    fputc('}', report->stream);
}

bool report_write_json(struct report *report, struct error *error)
{
    fputs("{\"ranks\": [", report->stream);
    if (!report_each_rank(report, describe_binding, write_rank, error))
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
