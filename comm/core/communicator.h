/* A communicator: who talks to whom, and a context that keeps their messages from all others. */
#ifndef COMM_CORE_COMMUNICATOR_H
#define COMM_CORE_COMMUNICATOR_H

#include "comm/core/group.h"
#include "comm/core/program.h"

#include <stdint.h>

struct error_handler {
    int handle;
    program_function *function; /* NULL for a predefined one */
    bool is_chosen;             /* by the program */
};

struct communicator {
    size_t references;
    uint64_t context;
    struct group *group;
    struct group *partners; /* whom its ranks name: the remote group, or `group` again */
    struct group *everyone; /* both of those, in an order that they agree on */
    int collective_count;
    struct board *board; /* the collectives keep these two; NULL until used */
    void (*leave_board)(struct board *board);
    struct attached_buffer *buffer; /* NULL unless it has one of its own */

    /* The entry points keep these. A window's communicator has the window's. */
    int handle;
    struct error_handler error_handler;
    struct attribute *attributes;
    unsigned assertions; /* the hints that are true, as bits */
    char *name;
    struct topology *topology;
};

uint64_t communicator_found_context(struct rank *rank);

/* Returns one reference, and takes its own to the groups. */
struct communicator *communicator_create(struct rank *rank, struct group *group,
                                         struct group *partners, uint64_t context);

static inline bool communicator_is_inter(const struct communicator *communicator)
{
    return communicator->partners != communicator->group;
}

static inline struct communicator *communicator_hold(struct communicator *communicator)
{
    communicator->references++;
    return communicator;
}

void communicator_destroy(struct communicator *communicator);

static inline void communicator_release(struct communicator *communicator)
{
    if (--communicator->references == 0)
        communicator_destroy(communicator);
}

#endif
