/* MPI's matching rules, for all links at once: a message takes the earliest receive that fits it,
 * and a receive the earliest message.
 *
 * Both sides are hashed, so no match searches a queue. A receive's key has one of four patterns of
 * wildcards. A message looks for receives under each pattern that is in use; and waiting messages
 * are indexed under each pattern that any receive or probe has used so far.
 *
 * Most messages are for the oldest receive. So receives first stand in a plain queue, and are
 * hashed only when a message comes that is not. */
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
    bool is_indexed;
    uint64_t number; /* once it is */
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
    int shift; /* from a hash to its bucket */
};

struct matcher {
    struct list queued_receives; /* all newer than the indexed ones */
    size_t queued_count;
    struct match_index receives;
    size_t receive_counts[PATTERN_COUNT];
    uint64_t next_number;

    struct match_index messages[PATTERN_COUNT]; /* without buckets until the pattern is used */
    struct list messages_in_order;
};

/* False without memory. Nothing else fails: an index that cannot grow only gets slower. */
bool matcher_init(struct matcher *matcher);
void matcher_clear(struct matcher *matcher);

static inline void matcher_post(struct matcher *matcher, struct posted *posted,
                                const struct match_key *key)
{
    /* Field by field: one wide load would wait for the narrow stores that have just made the key.
     */
    posted->entry.key.context = key->context;
    posted->entry.key.source = key->source;
    posted->entry.key.tag = key->tag;
    posted->is_indexed = false;
    list_append(&matcher->queued_receives, &posted->entry.node);
    matcher->queued_count++;
}

/* For the next. */
void matcher_unpost_indexed(struct matcher *matcher, struct posted *posted);

static inline void matcher_unpost(struct matcher *matcher, struct posted *posted)
{
    if (posted->is_indexed) {
        matcher_unpost_indexed(matcher, posted);
    } else {
        list_remove(&posted->entry.node);
        matcher->queued_count--;
    }
}

/* Hashes the queued receives, and so gives each its number. */
void matcher_index_receives(struct matcher *matcher);

/* For the next two. */
struct posted *matcher_find_indexed(struct matcher *matcher, const struct match_key *key);
struct posted *matcher_take_indexed(struct matcher *matcher, const struct match_key *key);

static inline bool match_key_fits(const struct match_key *receive, const struct match_key *message)
{
    return receive->context == message->context &&
           (receive->tag == message->tag || receive->tag == MATCH_ANY_TAG) &&
           (receive->source == message->source || receive->source == MATCH_ANY_SOURCE);
}

static inline bool matcher_fits_oldest(const struct matcher *matcher, const struct match_key *key)
{
    return matcher->receives.entry_count == 0 && !list_is_empty(&matcher->queued_receives) &&
           match_key_fits(&OWNER_OF(matcher->queued_receives.next, struct match_entry, node)->key,
                          key);
}

/* The receive for a message, or NULL. The second removes it too. */
static inline struct posted *matcher_find_receive(struct matcher *matcher,
                                                  const struct match_key *key)
{
    return matcher_fits_oldest(matcher, key)
               ? OWNER_OF(matcher->queued_receives.next, struct posted, entry.node)
               : matcher_find_indexed(matcher, key);
}

static inline struct posted *matcher_take_receive(struct matcher *matcher,
                                                  const struct match_key *key)
{
    if (!matcher_fits_oldest(matcher, key))
        return matcher_take_indexed(matcher, key);
    matcher->queued_count--;
    return OWNER_OF(list_take_first(&matcher->queued_receives), struct posted, entry.node);
}

void matcher_add_message(struct matcher *matcher, struct waiting *waiting,
                         const struct match_key *key);
void matcher_remove_message(struct matcher *matcher, struct waiting *waiting);

static inline bool matcher_has_messages(const struct matcher *matcher)
{
    return !list_is_empty(&matcher->messages_in_order);
}

static inline bool matcher_is_empty(const struct matcher *matcher)
{
    return !matcher_has_messages(matcher) &&
           matcher->queued_count + matcher->receives.entry_count == 0;
}

/* The message for a receive, or NULL. It stays in the matcher. */
struct waiting *matcher_find_message(struct matcher *matcher, const struct match_key *key);

#endif
