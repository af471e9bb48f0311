/* A request: what the options mean, with every default filled in. See docs/placement.md. */
#ifndef AFFINITY_REQUEST_REQUEST_H
#define AFFINITY_REQUEST_REQUEST_H

#include "affinity/request/grid.h"
#include "affinity/request/level.h"

#include <hwloc.h>

struct map {
    enum level levels[LEVEL_COUNT]; /* the first changes fastest */
    unsigned length;
    bool spelled_out; /* given as tokens, not as a word or by default */
    bool by_gpu;      /* the map `gpu`, which has no levels */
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
    MEMORY_INTERLEAVE,
    MEMORY_HBM
};

/* The texts are borrowed from the options. */
struct request {
    const char *prefix; /* what messages put before an option's name: "--" or "--lama-" */
    struct map map;
    enum level bind_level;
    unsigned bind_width;
    bool has_bind;                /* the two above are no default */
    unsigned limits[LEVEL_COUNT]; /* most ranks per object; 0 for no limit */
    bool sequential;
    bool oversubscribe;
    bool report;
    unsigned smt;        /* threads to use of each core; 0 for all */
    hwloc_bitmap_t cpus; /* OS numbers; NULL for all */
    enum cpu_kind cpu_kind;
    enum memory_policy memory_policy;
    bool nearest_gpu;
    bool keeps_all_gpus;
    const char *nic; /* "nearest", a pattern, or NULL */
    bool openmp;
    const char *rankfile; /* a path, or NULL */
    const char *traffic;  /* likewise */
    struct grid grid;     /* without dimensions if there is none */
};

bool map_names(const struct map *map, enum level level);

static inline bool request_wants_gpus(const struct request *request)
{
    return request->map.by_gpu || request->nearest_gpu;
}

static inline bool request_wants_devices(const struct request *request)
{
    return request_wants_gpus(request) || request->nic;
}

/* Whether the ranks are to change places, by their traffic or as a grid. */
static inline bool request_reorders(const struct request *request)
{
    return request->traffic || request->grid.dimension_count > 0;
}

/* Whether limits on cores or threads let several ranks take one position. */
static inline bool request_repeats_sweep(const struct request *request)
{
    return request->limits[LEVEL_CORE] || request->limits[LEVEL_THREAD];
}

/* Sets the level of a binding that is not given, which depends on the map. */
void request_default_level(struct request *request);

/* A launcher's CPUs per task, unless they are 0, stand for a binding that is not given. */
void request_default_width(struct request *request, unsigned cpus_per_task);

/* Frees what the request holds. */
void request_clear(struct request *request);

#endif
