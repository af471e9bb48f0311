/* A virtual rank as its host sees it: a program with its own loader, libc and libraries in a slot
 * of the address space, and our side of it. */
#ifndef COMM_VRUN_RESIDENT_H
#define COMM_VRUN_RESIDENT_H

#include "comm/core/rank.h"
#include "comm/vrun/gate.h"
#include "comm/vrun/system/descriptors.h"
#include "comm/vrun/system/signals.h"
#include "comm/vrun/system/slot.h"

struct resident {
    struct list node;
    struct rank *rank;

    struct crossing crossing;
    char *host_stack; /* its lowest address */
    struct stopped *stopped;
    struct list turn; /* in a queue of the scheduler's, or linked to itself */
    bool is_polling;

    struct shim_table *shim; /* NULL until the program has loaded libmpi, and after its end */
    struct slot slot;
    struct descriptors descriptors;
    struct signals signals;
    pid_t *children;
    size_t child_count;
    bool has_ended;

    /* In AMPI_Migrate. */
    const struct migrate_hints *hints;
    struct float_control float_control;
    bool was_turned_away; /* by another process; it does not try again */
};

/* It has no memory and no files yet, and does not run. */
struct resident *resident_create(int world_rank);

/* After it or others have come to new homes, and before any of them runs. */
void resident_find_peers(struct resident *resident);

/* Lets it go on where its crossing says, with its float control. */
void resident_release(struct resident *resident);

/* For one that is not running. It leaves nothing behind in this process. */
void resident_destroy(struct resident *resident);

/* The running rank's shim says hello. */
void resident_greet(struct shim_table *table);

/* Takes up a shim's table whose attributes are set already. */
bool resident_adopt_shim(struct resident *resident, struct shim_table *table, struct error *error);

/* Whether the host has called its program, as for an error handler, and waits for the return. */
bool resident_is_in_callback(const struct resident *resident);

/* The running rank's program has ended. */
_Noreturn void resident_end(int status);

#endif
