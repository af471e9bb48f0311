/* The sizes of a trace's datatypes. */
#ifndef AFFINITY_TRAFFIC_DUMPI_TYPES_H
#define AFFINITY_TRAFFIC_DUMPI_TYPES_H

#include "affinity/traffic/dumpi_call.h"

/* Before the first call. It takes the list that `dumpi2ascii -X` prints after a trace, and else the
 * sizes of C's types on 64-bit Linux. */
void dumpi_types_start(struct dumpi_table *types, struct dumpi_call *call);

/* For any call whose name starts with "Type_". */
void dumpi_types_follow(struct dumpi_table *types, struct dumpi_call *call);

/* Fails if the size is needed, and is not known. */
double dumpi_types_measure(struct dumpi_table *types, struct dumpi_call *call, int count, int type);

#endif
