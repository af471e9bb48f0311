/* What a command line of mpiexec asks for, and that as a command of srun or of Hydra. */
#ifndef COMM_WRAPPERS_LAUNCH_H
#define COMM_WRAPPERS_LAUNCH_H

#include "common/error.h"
#include "common/words.h"

enum {
    MOST_RANKS = 1 << 24
};

/* The part of the line between two colons. Its strings point into the line. */
struct component {
    unsigned count;         /* 0 leaves it to the launcher, and is only for a lone component */
    const char *hosts;      /* from -host */
    const char *directory;  /* from -wdir */
    struct words variables; /* NAME=VALUE */
    struct words hydra_options;
    struct words program;
};

struct launch {
    struct component *components;
    size_t component_count;
    struct words variables; /* for all components, unless they have their own */
    const char *hosts;      /* from -hosts */
    const char *host_file;
    const char *binding;
    unsigned per_node;
    bool labels;
    bool oversubscribes;
    const char *needs_hydra; /* an option that srun has nothing for */
};

/* Reads the words after the command's name. The caller clears the launch even after a failure. */
bool launch_read(struct launch *launch, char **words, struct error *error);
void launch_clear(struct launch *launch);

/* The ranks of all components, or 0 if that is left to the launcher. */
unsigned launch_count_ranks(const struct launch *launch);

/* Adds the host of each rank, in their order, or nothing if the line names no host. */
bool launch_list_hosts(const struct launch *launch, struct words *hosts, struct error *error);

/* Adds the words that run a component's program on our library, with `lama` at this path. */
void component_add_command(const struct component *component, const char *lama,
                           struct words *command);

/* Adds the whole command. */
bool hydra_write_command(const struct launch *launch, const char *lama, struct words *command,
                         struct error *error);

/* Adds srun and its options, but no program, and prepares this process's variables for it. */
bool srun_write_options(const struct launch *launch, struct words *command, struct error *error);

#endif
