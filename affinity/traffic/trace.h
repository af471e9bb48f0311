/* A timeline in the JSON of the Trace Event Format, which Perfetto and chrome://tracing open. */
#ifndef AFFINITY_TRAFFIC_TRACE_H
#define AFFINITY_TRAFFIC_TRACE_H

#include "affinity/traffic/records.h"

void trace_write(FILE *stream, const struct records *records);

#endif
