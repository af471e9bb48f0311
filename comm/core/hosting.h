/* What the library needs of lama-vrun, which holds many ranks in a process and runs them in turns.
 * A process that is one rank has none of this. */
#ifndef COMM_CORE_HOSTING_H
#define COMM_CORE_HOSTING_H

#include "comm/core/patience.h"
#include "comm/core/program_function.h"
#include "common/error.h"

#include <stddef.h>

struct rank;

/* What the info of an AMPI_Migrate asks for. */
struct migrate_hints {
    bool balances;
    const char *checkpoint; /* a folder, or NULL */
    bool keeps_in_memory;
};

struct hosting {
    /* After the program's ranks come the service ranks: a hidden one for each process. */
    int rank_count;
    int place_count;     /* of both */
    unsigned *homes;     /* each one's process */
    struct rank **ranks; /* NULL for one that is elsewhere */
    struct rank *running;
    bool ranks_move_alone; /* at any time, so no collective can rely on where they are */

    /* progress_wait(), which here lets the others run; and its end for a rank that is parked. */
    void (*wait)(struct rank *rank, enum patience patience);
    void (*wake)(struct rank *rank);

    /* The rest is for the running rank. This gives what to call, at once and with the same
     * arguments, in place of a function of the program's. */
    program_function *(*bridge)(program_function *function);

    /* Memory that moves with the rank. As memory_allocate() and memory_free(). */
    void *(*allocate)(size_t size);
    bool (*deallocate)(void *address);

    /* Gives the process its folder and its umask, until another rank runs. */
    void (*enter_folder)(void);

    /* Writes out the program's buffered output. Returns the rank, or -1 for a service rank. */
    int (*flush)(void);

    /* Adds the time since the last call to its load, unless that is paused. */
    void (*charge)(void);

    /* False if the checkpoint fails, with a cause that has been printed. It does not return if the
     * rank moves: that goes on in the program, with MPI_SUCCESS. */
    bool (*migrate)(const struct migrate_hints *hints);

    /* The same for this rank alone, which stays if it cannot go. */
    void (*travel)(unsigned process);

    /* Lets the other ranks run. */
    void (*yield)(void);
};

#endif
