/* The memory that is attached to a dynamic window. Its owner keeps a tree, and also an array that
 * the origins on its node copy, so as to check their accesses themselves. */
#ifndef COMM_RMA_ATTACHMENTS_H
#define COMM_RMA_ATTACHMENTS_H

#include "comm/core/process.h"
#include "comm/datatype/datatype.h"

/* Starts as zeroes, as do the next two. */
struct published_attachments {
    struct run *runs; /* in the owner's address space, and in no order */
    size_t count;
    uint64_t version;
};

struct attachments {
    void *tree; /* for tsearch() */
    size_t room;
    size_t empty_count; /* of those without bytes, which are only counted */
};

/* An origin's copy. */
struct known_attachments {
    struct run *runs; /* by address */
    size_t count;
    uint64_t version;
};

/* False if the memory overlaps some that is attached; or is not attached. */
bool attachments_add(struct process *process, struct attachments *attachments,
                     struct published_attachments *published, struct run run);
bool attachments_remove(struct attachments *attachments, struct published_attachments *published,
                        ptrdiff_t start);

bool attachments_hold(const struct attachments *attachments, struct run run);
void attachments_clear(struct attachments *attachments, struct published_attachments *published);

/* Updates the copy; the endpoint is NULL for a rank of this process. False if it cannot be read. */
bool attachments_learn(struct known_attachments *known,
                       const struct published_attachments *published, struct endpoint *endpoint);
bool attachments_known_to_hold(const struct known_attachments *known, struct run run);

static inline bool run_holds(struct run outer, struct run inner)
{
    size_t offset = (size_t)inner.start - (size_t)outer.start;

    return offset <= outer.length && inner.length <= outer.length - offset;
}

#endif
