/* A request: what the options mean, with every default filled in. See docs/placement.md. */
#ifndef AFFINITY_REQUEST_REQUEST_H
#define AFFINITY_REQUEST_REQUEST_H

#include "affinity/bounds.h"
#include "affinity/request/grid.h"
#include "affinity/request/level.h"
#include "common/error.h"

#include <hwloc.h>

enum map_kind {
    MAP_LEVELS,
    MAP_GPU,
    MAP_EVEN
};

struct map {
    enum map_kind kind;
    enum level levels[LEVEL_COUNT]; /* of MAP_LEVELS; the first changes fastest */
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
    MEMORY_INTERLEAVE,
    MEMORY_HBM
};

/* As a number of GPUs or NICs: a rank's share of its node's. */
enum {
    ALL_DEVICES = MOST_DEVICES + 1
};

/* The paths are borrowed from the options. */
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
    unsigned spare_count; /* cores to leave unused in each object of `spare_level` */
    enum level spare_level;
    unsigned part;       /* from 0 */
    unsigned part_count; /* 0 for whole nodes */
    enum memory_policy memory_policy;
    unsigned gpu_count; /* for each rank; 0 leaves that to the map */
    bool keeps_all_gpus;
    unsigned nic_count;                /* for each rank */
    char nic[MOST_PATTERN_LENGTH + 1]; /* "nearest", or a pattern */
    bool openmp;
    bool torch;
    bool mpi;
    bool timeline;
    const char *record;   /* a path, or NULL */
    const char *rankfile; /* likewise */
    const char *traffic;  /* likewise */
    struct grid grid;     /* without dimensions if there is none */

    /* Each role is a request of its own, for some `ranks`, and has no roles itself. */
    struct request *roles;
    unsigned role_count;
    hwloc_bitmap_t ranks; /* NULL in the main request, which has the ranks of no role */
};

bool map_names(const struct map *map, enum level level);

/* The requests in the order in which they are placed: the roles, and then, as number
 * `role_count`, the main one. Like strchr(), it returns what the caller may change if it can. */
static inline struct request *request_role(const struct request *request, unsigned number)
{
    return number < request->role_count ? &request->roles[number] : (struct request *)request;
}

/* That number for a rank. */
unsigned request_find_role(const struct request *request, unsigned rank);

/* Whether all the roles' ranks are among so many. */
bool request_check_ranks(const struct request *request, unsigned rank_count, struct error *error);

/* Whether this holds for the request or for any of its roles. */
bool request_maps_by_gpu(const struct request *request);
bool request_wants_gpus(const struct request *request);
bool request_wants_devices(const struct request *request);

/* Whether the request's own ranks, whatever those of its roles do, get GPUs. */
static inline bool request_gives_gpus(const struct request *request)
{
    return request->map.kind == MAP_GPU || request->gpu_count > 0;
}

/* Whether a GPU that no rank is given is worth a warning. A program that asks to see them all may
 * use any, and a part leaves some to other runs. */
static inline bool request_minds_idle_gpus(const struct request *request)
{
    return (!request->keeps_all_gpus || request->torch) && !request->part_count;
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

/* What a launcher's own options say; 0 for nothing. */
struct launcher_terms {
    unsigned cpus_per_task;    /* the width of a binding that is not given */
    unsigned tasks_per_node;   /* the limit on nodes, unless that is lower */
    unsigned threads_per_core; /* an `smt` that is not given */
};

/* Applies them to the request and its roles, and returns those that have changed anything. */
struct launcher_terms request_add_terms(struct request *request, struct launcher_terms terms);

/* Frees what the request holds. */
void request_clear(struct request *request);

#endif
