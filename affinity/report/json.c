/* Every string here is our own, made of digits or fixed words, so none needs escaping. */
#include "affinity/report/report.h"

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

static void write_rank(FILE *stream, const struct layout *layout, unsigned rank,
                       const char *members)
{
    fprintf(stream, "%s\n  {\"rank\": %u, \"node\": %u, %s}", rank ? "," : "", rank,
            layout->ranks[rank].node, members);
}

bool report_write_json(FILE *stream, const struct layout *layout, const struct request *request)
{
    struct note notes[LEVEL_COUNT];
    unsigned note_count = report_notes(layout, request, notes);

    fputs("{\"ranks\": [", stream);
    if (!report_each_rank(stream, layout, describe_binding, write_rank))
        return false;
    fputs("\n], \"notes\": [", stream);
    for (unsigned i = 0; i < note_count; i++)
        fprintf(stream, "%s\"%s\"", i ? ", " : "", notes[i].text);
    fputs("]}\n", stream);
    return true;
}
