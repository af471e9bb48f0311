/* LAMA's libraries, and whether the dynamic linker can put one under a task's program. */
#ifndef AFFINITY_BIND_LIBRARIES_H
#define AFFINITY_BIND_LIBRARIES_H

#include "common/error.h"
#include "common/words.h"

struct task_start {
    const char *prefix;   /* of the options, for messages */
    const char *own_file; /* the plugin or the command, which the libraries were installed with */
    const char *program;  /* as exec gets it; NULL if that is not known */
    char *const *variables;
};

/* The real path of one, which the caller frees; or NULL. `beside` must be there too, unless it is
 * NULL. */
char *libraries_find(const struct task_start *task, const char *name, const char *beside);

/* Adds a path to the end of the list in such a variable as LD_PRELOAD, unless it is there. */
void libraries_add_to_list(struct words *changes, const struct task_start *task,
                           const char *variable, const char *path);

/* What keeps the dynamic linker from doing as those variables say. */
struct obstacle {
    struct error cause; /* as in "/bin/app is statically linked"; without a text for none */
    bool uses_mpi;      /* the program seems to */
};
struct obstacle libraries_find_obstacle(const struct task_start *task);

#endif
