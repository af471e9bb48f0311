/* The devices, libraries and pages that a process holds. Each call adds to its rank. */
#ifndef AFFINITY_DOCTOR_HOLDINGS_H
#define AFFINITY_DOCTOR_HOLDINGS_H

#include "affinity/doctor/census.h"
#include "affinity/doctor/observation.h"

/* The topology is this machine's, with its devices. */
void holdings_add_files(struct observed_rank *rank, const struct member *member,
                        const struct topology *topology);

/* For a rank that has its CPUs. The kernel walks the page tables for this, which takes about 10 ms
 * a GiB. False if `deadline`, a time of run_now(), has cut that short. */
bool holdings_add_pages(struct observed_rank *rank, unsigned process,
                        const struct topology *topology, double deadline);

#endif
