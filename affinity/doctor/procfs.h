/* What proc(5) says of a process or a thread. It may end at any time, and a call then fails. */
#ifndef AFFINITY_DOCTOR_PROCFS_H
#define AFFINITY_DOCTOR_PROCFS_H

#include "common/words.h"

#include <hwloc.h>
#include <stdio.h>

struct task_stat {
    char name[64]; /* foreign text */
    bool is_runnable;
    unsigned parent;
    double seconds;       /* on a CPU */
    double child_seconds; /* of the children that it has waited for */
    unsigned cpu;         /* on which it ran last */
};

/* A thread of 0 stands for the whole process. False for a zombie too. */
bool procfs_read_stat(unsigned process, unsigned thread, struct task_stat *stat);

/* Its affinity, and how often it has gone to sleep. */
bool procfs_read_status(unsigned process, unsigned thread, hwloc_bitmap_t cpus, double *sleeps);

/* Those that it was started with. False if it is another user's. */
bool procfs_read_variables(unsigned process, struct words *variables);

/* The processes, or the threads of one. The caller frees the list, which ends in 0. */
unsigned *procfs_list(unsigned process);

/* One of its files, or the text of that, which the caller frees; or NULL. */
FILE *procfs_open(unsigned process, const char *name);
char *procfs_read(unsigned process, const char *name);

/* The CPUs of its cpuset cgroup, or of its job's if Slurm has made that. False if there is none. */
bool procfs_read_cpuset(unsigned process, hwloc_bitmap_t cpus);

#endif
