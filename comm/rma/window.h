/* A window: memory that the members of a communicator open to each other's one-sided operations.
 * access.h has the operations, epoch.h their synchronisation, and serve.c the target's side. */
#ifndef COMM_RMA_WINDOW_H
#define COMM_RMA_WINDOW_H

#include "comm/core/request.h"
#include "comm/rma/attachments.h"
#include "comm/rma/lock_word.h"

/* With MPI's values. */
enum window_flavour {
    WINDOW_CREATED = 1,
    WINDOW_ALLOCATED,
    WINDOW_DYNAMIC,
    WINDOW_SHARED,
};

/* A member's part of the window, as it describes that to the others. */
struct window_segment {
    uint64_t base; /* in a shared window, from the start of the mapping */
    uint64_t size;
    uint32_t unit;
    uint32_t index;
    uint64_t control; /* its address; see control.h */
    uint32_t key_length;
    uint32_t control_key_length; /* that key follows the other, if the window uses the network */
    char key[];
};

/* See control.h. */
struct window_control {
    _Atomic uint64_t lock;  /* the program's; see lock_word.h */
    _Atomic uint64_t guard; /* 1 while somebody accumulates, or uses the next */
    struct published_attachments attachments;
};

/* A member as we deal with it, from the first time that we do. */
struct target {
    struct window *window;
    int member;
    struct peer *peer;
    struct list node;

    bool is_surveyed; /* the next three are set; see window_reach() */
    bool is_mapped;   /* its memory is in our address space, at the next */
    char *base;
    struct window_control *control; /* NULL unless that is mapped */
    struct endpoint *network;       /* NULL until used */
    union lock_word lock_word;      /* our best guess */
    struct known_attachments attachments;

    struct list queue;         /* accesses that are not wholly sent */
    struct progress_hook hook; /* while there are any */
    size_t under_way;          /* accesses */
    unsigned unanswered;       /* packets */

    enum lock lock;   /* that the program has on it */
    bool must_unlock; /* we did ask for one */
    bool is_locking;  /* and a thread waits for it */
    bool is_started;  /* it is in the group of MPI_Win_start */
    bool needs_post;
    unsigned posts; /* that it has sent, and that we have not used */
};

struct window {
    struct rank *rank;
    struct communicator *communicator; /* its own */
    uint32_t index;
    int flavour;
    void *base;
    ptrdiff_t size;
    int unit;
    int model;
    struct info *info; /* the entry points keep these two */

    struct lease lease;
    char *segments;
    size_t segment_stride;
    char *mapping; /* of a shared window */
    size_t mapping_size;
    struct attachments attachments; /* of a dynamic one */
    struct shared_block control;
    struct lease control_lease;
    bool uses_network;           /* for its atomics */
    struct group_entry *members; /* by world rank, if the group is uneven; NULL until used */

    /* As an origin. */
    struct target **targets; /* by member; NULL until used */
    struct list known_targets;
    size_t under_way;
    bool was_refused; /* an access lay outside its target's memory */
    bool is_fenced;
    bool locks_all;
    bool locks_all_unchecked;
    int lock_count;
    struct group *started;

    /* As a target. */
    bool is_posted;
    int completions_due;
    struct list lock_waiters;      /* that have asked by packet */
    struct progress_hook granting; /* while there are any */
};

struct window_plan {
    enum window_flavour flavour;
    void *base; /* of a created one */
    size_t size;
    int unit;
};

/* A collective. The window takes over the reference to the communicator. It is NULL for all if any
 * member gets no memory, or cannot share it. */
struct window *window_create(struct rank *rank, struct communicator *communicator,
                             const struct window_plan *plan);

/* Needs no messages; all accesses to and from it must be over. */
void window_destroy(struct window *window);

static inline struct window_segment *window_segment(const struct window *window, int member)
{
    return (struct window_segment *)(void *)(window->segments +
                                             (size_t)member * window->segment_stride);
}

static inline struct region window_control_key(const struct window_segment *segment)
{
    return (struct region){NULL, segment->key + segment->key_length, segment->control_key_length};
}

struct target *window_target(struct window *window, int member);

/* Finds out what of a target we can map. For another than our own, the window is made. */
void window_survey(struct target *target);

static inline struct target *window_reach(struct target *target)
{
    if (!target->is_surveyed)
        window_survey(target);
    return target;
}

static inline struct target *window_own_target(struct window *window)
{
    return window_reach(window_target(window, window->communicator->group->own));
}

/* Which member a rank of the world is, or GROUP_ABSENT. */
int window_find_member(struct window *window, int world_rank);

/* Whether a member's memory is in our address space, and where it starts. */
bool window_find_mapped(const struct window *window, int member, char **base);

static inline struct published_attachments *window_published(const struct window *window)
{
    return &((struct window_control *)window->control.start)->attachments;
}

/* Whether our own part has so many bytes at that offset from its base. */
bool window_holds(const struct window *window, struct run run);

/* A collective that maps `mapping_size` shared bytes, and sets the base. False if this member could
 * not. */
bool window_map_shared(struct window *window);

#endif
