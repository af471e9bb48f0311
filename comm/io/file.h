/* A file that the members of a communicator have open together, each with a descriptor of its own.
 * transfer.h reads and writes it.
 *
 * A collective here ends with all members agreeing on one failure, so that none goes on alone. */
#ifndef COMM_IO_FILE_H
#define COMM_IO_FILE_H

#include "comm/coll/schedule.h"
#include "comm/io/view.h"

/* Numbers that no errno has. */
enum {
    FAILURE_NOT_SAME = 1000, /* the members' arguments differ */
    FAILURE_CONVERSION,
    FAILURE_OVERLAP,   /* a write would hit the same bytes twice */
    FAILURE_NO_DRIVER, /* the name is of a store that POSIX does not reach */
};

/* Of two, the greater is that with the higher number, and then with the higher member. */
struct failure {
    uint32_t member;
    uint32_t number; /* an errno, or 0 */
};

enum choice {
    CHOICE_AUTOMATIC,
    CHOICE_ENABLE,
    CHOICE_DISABLE,
};

/* All members have the first one's. */
struct file_hints {
    size_t buffer_size;      /* the most that an aggregator may take */
    size_t window_size;      /* what it takes */
    size_t aggregator_count; /* 0 for one on each node */
    size_t sieve_size;       /* the most */
    size_t stripe_size;
    size_t stripe_count; /* 0 if it is not known */
    enum choice aggregates_reads;
    enum choice aggregates_writes;
    enum choice sieves;
    bool has_only_collectives; /* the program's promise */
};

struct file {
    struct rank *rank;
    struct communicator *communicator; /* its own */
    struct datatype *byte;
    struct datatype *number; /* of 64 bits, for reductions */
    char *path;
    int descriptor;
    bool has_cache; /* unlike a pipe or a terminal */
    bool is_atomic;
    bool has_written; /* since the last sync */

    /* A sync fails while there are losses: failed syncs, after which the kernel forgets the data,
     * and failed writes of which the program has not been told. */
    unsigned loss_count;
    int loss_error;

    struct view view;
    struct file_hints hints;
    size_t aggregator_count;
    int domain; /* which aggregator this member is, or -1 */
    bool has_one_node;

    unsigned transfers_under_way;
    unsigned exchange_count;
    struct worker *worker; /* NULL until it is needed */

    struct window *window;   /* over the next */
    uint64_t shared_pointer; /* the first member's counts */
};

/* What the first member has found on opening. */
struct opening {
    int flags; /* of open() */
    int mode;  /* MPI's, which is only compared */
    off_t size;
};

/* A collective over the communicator. After a failure there is nothing to close. The path is the
 * caller's. */
struct failure file_open(struct file *file, struct rank *rank, struct communicator *communicator,
                         const char *path, struct opening *opening);

/* A collective. It syncs the file, unless it deletes it. Then only file_release() is left. */
struct failure file_close(struct file *file, bool deletes);

/* Needs no messages. */
void file_release(struct file *file);

/* These two return an errno. */
int file_delete(struct rank *rank, const char *path);
int file_find_size(const struct file *file, off_t *size);

/* The rest are collectives. */
struct failure file_sync(struct file *file);
struct failure file_resize(struct file *file, off_t size, bool only_allocates);

/* Waits until all members have come, and have no transfer under way. It fails if they give
 * different values, or if one gives an errno. */
struct failure file_meet(struct file *file, uint64_t value, int error);

static inline void file_barrier(struct file *file)
{
    file_meet(file, 0, 0);
}

/* Gives everyone the first member's bytes. */
void file_broadcast(struct file *file, void *bytes, size_t size);

/* Adds steps that leave the greatest of all members' failures in each one's. */
void file_add_agreement(struct file *file, struct schedule *schedule, struct failure *failure);

static inline struct failure file_failure(const struct file *file, int error)
{
    return (struct failure){error ? (uint32_t)file->communicator->group->own : 0, (uint32_t)error};
}

static inline void file_add_loss(struct file *file, int error)
{
    file->loss_count++;
    file->loss_error = error;
}

static inline bool file_is_first(const struct file *file)
{
    return file->communicator->group->own == 0;
}

#endif
