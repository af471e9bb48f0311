/* What Open MPI's options mean. mpirun works in three stages: it maps each process to an object of
 * a node, which is its locale; it binds the process to CPUs there; and it numbers the processes. */
#ifndef AFFINITY_TRANSLATE_MPIRUN_H
#define AFFINITY_TRANSLATE_MPIRUN_H

#include "affinity/translate/old_job.h"

/* For --map-by and --rank-by. */
struct policy {
    enum {
        POLICY_UNSET,
        POLICY_SLOT,
        POLICY_NODE,
        POLICY_OBJECT,
        POLICY_PPR
    } kind;
    enum level level; /* the node, unless the kind is one of the last two */
    bool spans;
    bool fills;
};

/* Counts are 0 where they are not given. */
struct mpirun {
    bool is_5;
    unsigned rank_count;
    unsigned per_node; /* --npernode beside a map */
    unsigned *slots;   /* of each host that the line names; or NULL */
    unsigned host_count;
    bool oversubscribes;

    struct policy map;
    unsigned per_object; /* ppr */
    unsigned width;      /* PE */
    struct policy rank;

    enum level slot_level; /* what gives a slot, where no host has a number: a core or a thread */
    enum level cpu_level;  /* what a CPU is: a core or a thread */
    bool has_bind;
    enum level bind_level; /* the node for no binding */
    bool may_overload;
};

/* The options that mpirun_read() knows. */
extern const struct old_names mpirun_options[];

/* Reads the job's line. Free the slots either way. */
bool mpirun_read(struct mpirun *mpirun, const struct old_job *job, struct error *error);

/* Lists what the job has of each object of a level, and fails if that is nothing. */
bool mpirun_list_objects(struct sets *objects, const struct machine *machine, enum level level,
                         struct error *error);

/* The locale of a node's process, among the objects of the map's level. */
static inline unsigned mpirun_locale(const struct mpirun *mpirun, const struct sets *locales,
                                     unsigned process)
{
    return (mpirun->per_object ? process / mpirun->per_object : process) % locales->count;
}

/* Its settings are an mpirun, and its ranks are the node's processes as they were mapped. An error
 * that lacks room says that an object would have more processes than CPUs. */
node_binder mpirun_bind;

#endif
