/* srun's own command line and variables. SPANK shows a plugin neither, so we read them as srun's
 * getopt does: -n4, -n 4, -lN2, --ntasks=4, --ntasks 4, and any unambiguous prefix. */
#ifndef SPANK_DECIDE_COMMAND_LINE_H
#define SPANK_DECIDE_COMMAND_LINE_H

#include "common/words.h"

/* The options that matter to us. */
enum srun_option {
    SRUN_OTHER,
    SRUN_ACCEL_BIND,
    SRUN_ASYNC,
    SRUN_BEGIN,
    SRUN_CLUSTERS,
    SRUN_CONSTRAINT,
    SRUN_CORE_SPEC,
    SRUN_CPUS_PER_GPU,
    SRUN_CPUS_PER_TASK,
    SRUN_CPU_BIND,
    SRUN_DISTRIBUTION,
    SRUN_EXACT,
    SRUN_EXCLUDE,
    SRUN_EXCLUSIVE,
    SRUN_GPUS,
    SRUN_GPUS_PER_NODE,
    SRUN_GPUS_PER_SOCKET,
    SRUN_GPUS_PER_TASK,
    SRUN_GPU_BIND,
    SRUN_GRES,
    SRUN_HET_GROUP,
    SRUN_HINT,
    SRUN_IMMEDIATE,
    SRUN_JOB_ID,
    SRUN_LAUNCHES_NO_RANKS, /* --interactive, --external-launcher, --test-only */
    SRUN_MEMORY,            /* --mem, --mem-per-cpu, --mem-per-gpu */
    SRUN_MEM_BIND,
    SRUN_MULTI_PROG,
    SRUN_NODELIST,
    SRUN_NODEFILE,
    SRUN_NODES,
    SRUN_NODE_SHAPE, /* --mincpus, --sockets-per-node, --cores-per-socket, -B */
    SRUN_NO_ALLOCATE,
    SRUN_NTASKS,
    SRUN_NTASKS_PER_CORE,
    SRUN_NTASKS_PER_GPU,
    SRUN_NTASKS_PER_NODE,
    SRUN_NTASKS_PER_SOCKET,
    SRUN_OVERCOMMIT,
    SRUN_OVERLAP,
    SRUN_PARTITION,
    SRUN_PROLOG,
    SRUN_RELATIVE,
    SRUN_THREADS_PER_CORE,
    SRUN_TIME,
    SRUN_TRES_BIND,
    SRUN_TRES_PER_TASK,
    SRUN_X11,
};

struct typed_option {
    enum srun_option id;
    char *word;        /* stands alone: "-l", "-n4", "--nta=4" */
    const char *value; /* within `word`; "" if there is none */
};

struct command_line {
    const char *program;
    struct typed_option *options;
    size_t option_count;
    char *const *command; /* what follows the options; ends in NULL */
    char *const *variables;
};

/* `command_start` is where srun's getopt stopped. The line borrows the arguments and variables.
 * False without memory; clear the line either way. */
bool command_line_parse(struct command_line *line, char *const *arguments, size_t command_start,
                        char *const *variables);

/* Adds an option behind those that were typed. `value` is NULL for a flag. False without memory. */
bool command_line_add(struct command_line *line, enum srun_option id, const char *value);

void command_line_clear(struct command_line *line);

/* The option's last value on the command line; "" if it has none, NULL if it is not there. */
const char *command_line_typed(const struct command_line *line, enum srun_option id);

/* The same, or else the value of its variable. */
const char *command_line_get(const struct command_line *line, enum srun_option id);

/* Whether a long option of a plugin, such as "lama-map", is there. A word must have more than
 * `shared_length` characters of the name to stand for it. */
bool command_line_has_long(const struct command_line *line, const char *name, size_t shared_length);

/* The option's long name, and the variables that go with it, the strongest first and NULL last. */
const char *srun_option_name(enum srun_option id);
const char *const *srun_option_variables(enum srun_option id);

#endif
