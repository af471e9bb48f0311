/* What is wrong with the observed ranks, by the rules in docs/doctor.md. They go by where threads
 * may run, and not by where they happened to be, so that a noisy moment makes no finding. */
#ifndef AFFINITY_DOCTOR_RULES_H
#define AFFINITY_DOCTOR_RULES_H

#include "affinity/doctor/finding.h"
#include "affinity/doctor/observation.h"

/* The findings of each node. */
struct findings *rules_apply(const struct observations *observations);

/* Its parts, each of which adds its own kinds. */
void rules_check_crowding(struct findings *findings, const struct observation *node);
void rules_check_numa(struct findings *findings, const struct observation *node);
void rules_check_devices(struct findings *findings, const struct observation *node);

/* The cores or hardware threads that are left when each busy thread has taken one that it may use,
 * by their logical numbers. A sleeping rank keeps a core. The caller frees the set. */
hwloc_bitmap_t rules_find_idle(const struct observation *node, enum level level);

#endif
