/* Observes the ranks on this machine. It only reads /proc, /sys and the cgroups. */
#ifndef AFFINITY_DOCTOR_OBSERVE_H
#define AFFINITY_DOCTOR_OBSERVE_H

#include "affinity/doctor/census.h"
#include "affinity/doctor/observation.h"

/* The ranks could have the CPUs that we have ourselves, unless `model` is a process whose cpuset
 * has them. They are an allocation only in the first case, and on one of a job's nodes. */
bool observe(struct observation *node, const struct census *census, unsigned model, double seconds,
             struct error *error);

#endif
