/* Which of this machine's processes are the subject's, and which rank each belongs to
 * (docs/doctor.md, "What counts as a rank"). */
#ifndef AFFINITY_DOCTOR_CENSUS_H
#define AFFINITY_DOCTOR_CENSUS_H

#include "affinity/doctor/procfs.h"
#include "common/error.h"

/* Set for the step that observes a job, which is no part of that. */
#define OBSERVER_VARIABLE "LAMA_OBSERVER"

/* What has been asked about. With a job and neither steps nor roots, it is the whole job. */
struct subject {
    unsigned job; /* or 0 */
    struct words steps;
    struct words roots; /* process ids, which stand for their descendants too */
};

/* An inner one's ranks have the variables of those outside it too. */
enum launcher {
    LAUNCHER_NONE,
    LAUNCHER_SRUN,
    LAUNCHER_MPIRUN,
    LAUNCHER_TORCHRUN
};

struct member {
    unsigned id;
    struct task_stat stat;
    struct words variables;
    hwloc_bitmap_t cpus;
    unsigned job; /* or 0 */
    char step[16];
    enum launcher launcher;
    unsigned rank;
    unsigned launch; /* the same for all that one launcher has started */
    bool is_chosen;  /* or it only belongs to the subject's job */
    bool is_launcher;
    bool has_ranks_below;  /* which no launcher has started */
    struct member *leader; /* the first process of its rank */
};

struct census {
    struct member *members;
    unsigned count;
    struct words sruns; /* the ids of those among the chosen processes, which are no members */
};

struct census census_take(const struct subject *subject);
void census_clear(struct census *census);

#endif
