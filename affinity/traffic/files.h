/* Traffic from files. */
#ifndef AFFINITY_TRAFFIC_FILES_H
#define AFFINITY_TRAFFIC_FILES_H

#include "affinity/traffic/forms.h"

/* Adds up all the files, and sorts. A path may be compressed with gzip, or be "-" for standard
 * input, or a folder of Open MPI's .prof files. Clear the traffic either way. */
bool traffic_load(struct traffic *traffic, const char *const *paths, size_t path_count,
                  const struct read_options *options, struct error *error);

#endif
