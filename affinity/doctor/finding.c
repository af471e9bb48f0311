#include "affinity/doctor/finding.h"

#include "affinity/traffic/allocate.h"

#include <stdarg.h>

const char *const finding_names[FINDING_KIND_COUNT] = {
    "shared-cpu",    "too-many-threads", "idle-cpus", "unbound",   "crosses-numa",
    "remote-memory", "far-gpu",          "far-nic",   "shared-gpu"};

hwloc_bitmap_t finding_note(struct finding *finding, const char *format, ...)
{
    va_list arguments;

    if (finding->evidence)
        return finding->ranks;
    va_start(arguments, format);
    if (vasprintf(&finding->evidence, format, arguments) < 0)
        allocated(NULL);
    va_end(arguments);
    return finding->ranks = allocate_set();
}

void finding_clear(struct finding *finding)
{
    free(finding->evidence);
    hwloc_bitmap_free(finding->ranks);
    *finding = (struct finding){0};
}

unsigned findings_list_kinds(const struct findings *findings, unsigned node_count)
{
    unsigned kinds = 0;

    for (unsigned node = 0; node < node_count; node++)
        for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
            kinds |= findings[node].of_kind[kind].evidence ? 1U << kind : 0;
    return kinds;
}

void findings_free(struct findings *findings, unsigned node_count)
{
    for (unsigned node = 0; node < node_count; node++)
        for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
            finding_clear(&findings[node].of_kind[kind]);
    free(findings);
}
