/* Traffic from files. */
#ifndef AFFINITY_TRAFFIC_FILES_H
#define AFFINITY_TRAFFIC_FILES_H

#include "affinity/traffic/forms.h"

/* Adds up all the files. A path may be compressed with gzip, or be "-" for standard input, or a
 * folder of Open MPI's .prof files or of DUMPI's traces as .txt files. Clear the records either
 * way.
 */
bool records_load(struct records *records, const char *const *paths, size_t path_count,
                  const struct table_shape *columns, struct error *error);

#endif
