/* Runs a command to its end, and observes it from time to time, on this machine and in the steps
 * that it starts with srun (docs/doctor.md, "A command"). */
#ifndef AFFINITY_CLI_WATCH_H
#define AFFINITY_CLI_WATCH_H

#include "affinity/doctor/observation.h"

/* `busiest` gets the observations in which most was going on, and stays empty if there are none.
 * False if the command fails, or nothing was observed. */
bool watch_command(char *const *arguments, bool keeps_output_apart, double seconds,
                   struct observations *busiest, struct error *error);

#endif
