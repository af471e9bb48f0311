/* A request: what the options mean, with every default filled in. See docs/placement.md. */
#ifndef AFFINITY_REQUEST_REQUEST_H
#define AFFINITY_REQUEST_REQUEST_H

#include "affinity/request/level.h"

#include <hwloc.h>

struct map {
    enum level levels[LEVEL_COUNT]; /* the first changes fastest */
    unsigned length;
    bool spelled_out; /* given as tokens, not as a word or by default */
};

enum cpu_kind {
    CPU_KIND_ANY,
    CPU_KIND_PERFORMANCE,
    CPU_KIND_EFFICIENCY
};

enum memory_policy {
    MEMORY_NONE,
    MEMORY_LOCAL,
    MEMORY_PREFERRED,
    MEMORY_INTERLEAVE
};

struct request {
    const char *prefix; /* what messages put before an option's name: "--" or "--lama-" */
    struct map map;
    enum level bind_level;
    unsigned bind_width;
    unsigned limits[LEVEL_COUNT]; /* most ranks per object; 0 for no limit */
    bool sequential;
    bool oversubscribe;
    bool report;
    unsigned smt;        /* threads to use of each core; 0 for all */
    hwloc_bitmap_t cpus; /* OS numbers; NULL for all */
    enum cpu_kind cpu_kind;
    enum memory_policy memory_policy;
};

bool map_names(const struct map *map, enum level level);

/* Frees what the request holds. */
void request_clear(struct request *request);

#endif
