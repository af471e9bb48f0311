/* The kinds of fault in a placement, and what was seen of one. */
#ifndef AFFINITY_DOCTOR_FINDING_H
#define AFFINITY_DOCTOR_FINDING_H

#include <hwloc.h>

enum finding_kind {
    FINDING_SHARED_CPU,
    FINDING_TOO_MANY_THREADS,
    FINDING_IDLE_CPUS,
    FINDING_UNBOUND,
    FINDING_CROSSES_NUMA,
    FINDING_REMOTE_MEMORY,
    FINDING_FAR_GPU,
    FINDING_FAR_NIC,
    FINDING_SHARED_GPU,
    FINDING_KIND_COUNT
};

extern const char *const finding_names[FINDING_KIND_COUNT];

/* Of one kind, on one node. Starts as {0}, which is no finding. */
struct finding {
    char *evidence; /* a sentence about the first of the ranks; foreign text in it is quoted */
    hwloc_bitmap_t ranks; /* indexes into the node's */
};

struct findings {
    struct finding of_kind[FINDING_KIND_COUNT];
};

/* Returns the ranks, for the caller to add to. Only the first evidence is kept. */
hwloc_bitmap_t finding_note(struct finding *finding, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void finding_clear(struct finding *finding);

/* For the findings of several nodes: the kinds that any has, with a bit for each. */
unsigned findings_list_kinds(const struct findings *findings, unsigned node_count);
void findings_free(struct findings *findings, unsigned node_count);

#endif
