/* Watches the threads of some processes for a moment. A thread's time on a CPU does not tell how
 * much it wants one, so its state is sampled too. */
#ifndef AFFINITY_DOCTOR_SAMPLING_H
#define AFFINITY_DOCTOR_SAMPLING_H

#include "affinity/doctor/census.h"

struct sampled_thread {
    unsigned id;
    struct task_stat stat; /* the last */
    hwloc_bitmap_t cpus;
    double runnable; /* shares of the time */
    double running;
    bool has_slept;
    bool has_ended;
    double first_seconds;
    double first_sleeps;
};

struct sampled_process {
    struct sampled_thread *threads;
    unsigned thread_count;
    double load; /* in CPUs, with threads and children that came and went */
    bool has_ended;
};

/* One for each member. */
struct sampled_process *sampling_run(const struct census *census, double seconds);
void sampling_free(struct sampled_process *processes, unsigned count);

#endif
