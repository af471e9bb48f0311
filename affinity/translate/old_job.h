/* What another launcher would do with its command line. Each launcher's model fills this in. */
#ifndef AFFINITY_TRANSLATE_OLD_JOB_H
#define AFFINITY_TRANSLATE_OLD_JOB_H

#include "affinity/layout/layout.h"
#include "affinity/translate/old_line.h"
#include "affinity/translate/sets.h"
#include "common/words.h"

/* What the user has said beside the line. */
struct circumstances {
    const struct machine *machines; /* borrowed */
    unsigned node_count;
    bool may_copy_node;  /* there is one node, and the line decides how many like it */
    unsigned rank_count; /* for a line that has none; may be 0 */
};

struct old_job {
    struct circumstances given;
    struct old_line line;

    struct machine *machines;
    unsigned node_count;
    struct layout *layout; /* has only nodes and CPUs */

    unsigned cpus_per_task;  /* srun's -c, which the job may have too; or 0 */
    struct sets gpus;        /* of a node's ranks, in turn, if the line names them */
    bool slurm_binds_gpus;   /* by options that stay on srun's line */
    bool takes_nearest_gpus; /* and those choose by the CPUs */
    bool binds_memory;       /* to the rank's own NUMA nodes */
    struct words notes;      /* for the user, each a sentence without its full stop */
};

struct old_launcher {
    const char *name; /* for --launcher */
    struct old_syntax syntax;
    const char *assumptions; /* indented lines */
    /* Makes the layout, from `given` and `line`. */
    bool (*place)(struct old_job *job, struct error *error);
};

extern const struct old_launcher old_srun, old_srun_22_05, old_open_mpi, old_open_mpi_5, old_hydra,
    old_pals;

/* Sets the nodes. `implied` is the number that the line speaks of, or 0. */
bool old_job_set_nodes(struct old_job *job, unsigned implied, struct error *error);

/* Makes a layout whose ranks are all on the first node, and have no CPUs. */
bool old_job_set_ranks(struct old_job *job, size_t rank_count, struct error *error);

/* Gives a node's ranks their CPUs. They are in ascending order, and their sets are empty. */
typedef bool node_binder(const void *settings, const struct machine *machine, hwloc_bitmap_t *cpus,
                         unsigned count, struct error *error);

/* Binds the ranks of every node, once they have their nodes. Only allowed CPUs will do. */
bool old_job_bind(struct old_job *job, node_binder *bind, const void *settings,
                  struct error *error);

/* Reads the option with that meaning, such as `--host a:4,b:4`, if the line has it. A name counts
 * for a slot each time that it stands alone. The caller frees `slots`, which has a number for each
 * of `count` hosts. */
bool old_job_read_hosts(const struct old_line *line, int meaning, unsigned **slots, unsigned *count,
                        struct error *error);

void old_job_clear(struct old_job *job);

#endif
