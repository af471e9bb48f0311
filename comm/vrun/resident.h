/* A virtual rank as its host sees it: a program with its own loader, libc and libraries in a slot
 * of the address space, and our side of it. */
#ifndef COMM_VRUN_RESIDENT_H
#define COMM_VRUN_RESIDENT_H

#include "comm/core/rank.h"
#include "comm/vrun/gate.h"
#include "comm/vrun/system/descriptors.h"
#include "comm/vrun/system/signal_state.h"
#include "comm/vrun/system/slot.h"

struct resident {
    struct list node;
    struct rank *rank;

    struct crossing crossing;
    char *host_stack; /* its lowest address */
    struct stopped *stopped;
    struct list turn; /* in a queue of the scheduler's, or linked to itself */
    bool is_polling;
    struct open_receive *open_receive; /* see handover.c */
    bool waits_since_move;             /* in its timeline, until its first turn here */

    struct shim_table *shim; /* NULL until the program has loaded libmpi, and after its end */
    struct slot slot;
    struct descriptors descriptors;
    struct signals signals;
    pid_t *children;
    size_t child_count;
    bool has_ended;
    uint64_t collective_count; /* of all ranks, since the last sync point; see agenda.h */

    /* In AMPI_Migrate. */
    const struct migrate_hints *hints;
    struct float_control float_control;
    unsigned destination; /* if it moves alone */
    bool is_leaving;      /* it is to call the program's function for that */
    bool has_left;        /* and then the one for its arrival, even if it has stayed */
    bool was_turned_away; /* by another process; it does not try again */
};

#endif
