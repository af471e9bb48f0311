/* Traffic from files. */
#ifndef AFFINITY_TRAFFIC_FILES_H
#define AFFINITY_TRAFFIC_FILES_H

#include "affinity/traffic/traffic.h"

/* Adds up all the files, and sorts. A path may be compressed with gzip, or be "-" for standard
 * input, or a folder of Open MPI's .prof files. Clear the traffic either way. */
bool traffic_load(struct traffic *traffic, const char *const *paths, size_t path_count,
                  bool adds_collectives, struct error *error);

#endif
