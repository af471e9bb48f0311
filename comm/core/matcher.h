/* MPI's matching rules, for all links at once: a message takes the earliest receive that fits it,
 * and a receive the earliest message.
 *
 * Both sides are hashed, so no match searches a queue. A receive's key has one of four patterns of
 * wildcards. A message looks for receives under each pattern that is in use; and waiting messages
 * are indexed under each pattern that any receive or probe has used so far. */
#ifndef COMM_CORE_MATCHER_H
#define COMM_CORE_MATCHER_H

#include "comm/core/wire.h"
#include "common/list.h"

enum {
    MATCH_ANY_SOURCE = -2,
    MATCH_ANY_TAG = -1,
    PATTERN_COUNT = 4
};

struct match_entry {
    struct list node;
    struct match_key key;
};

struct posted {
    struct match_entry entry;
    uint64_t number;
};

struct waiting {
    struct list in_order;
    struct match_entry entries[PATTERN_COUNT]; /* the first has the message's own key */
};

/* Entries with one key stand in their bucket in the order in which they came. */
struct match_index {
    struct list *buckets;
    size_t bucket_count;
    size_t entry_count;
};

struct matcher {
    struct match_index receives;
    size_t receive_counts[PATTERN_COUNT];
    uint64_t next_number;

    struct match_index messages[PATTERN_COUNT]; /* without buckets until the pattern is used */
    struct list messages_in_order;
};

/* False without memory. Nothing else fails: an index that cannot grow only gets slower. */
bool matcher_init(struct matcher *matcher);
void matcher_clear(struct matcher *matcher);

/* The caller sets the key of `posted->entry`. */
void matcher_post(struct matcher *matcher, struct posted *posted);
void matcher_unpost(struct matcher *matcher, struct posted *posted);

/* Removes and returns the receive for a message, or NULL. */
struct posted *matcher_take_receive(struct matcher *matcher, const struct match_key *key);

void matcher_add_message(struct matcher *matcher, struct waiting *waiting,
                         const struct match_key *key);
void matcher_remove_message(struct matcher *matcher, struct waiting *waiting);

/* The message for a receive, or NULL. It stays in the matcher. */
struct waiting *matcher_find_message(struct matcher *matcher, const struct match_key *key);

#endif
