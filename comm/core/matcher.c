#include "comm/core/matcher.h"

#include <stdlib.h>

enum {
    FIRST_BUCKET_COUNT = 64,
    WITH_ANY_SOURCE = 1,
    WITH_ANY_TAG = 2
};

static unsigned pattern_of(const struct match_key *key)
{
    return (key->source == MATCH_ANY_SOURCE ? WITH_ANY_SOURCE : 0U) |
           (key->tag == MATCH_ANY_TAG ? WITH_ANY_TAG : 0U);
}

static struct match_key blur(struct match_key key, unsigned pattern)
{
    if (pattern & WITH_ANY_SOURCE)
        key.source = MATCH_ANY_SOURCE;
    if (pattern & WITH_ANY_TAG)
        key.tag = MATCH_ANY_TAG;
    return key;
}

static bool is_same_key(const struct match_key *left, const struct match_key *right)
{
    return left->tag == right->tag && left->source == right->source &&
           left->context == right->context;
}

static struct list *bucket_of(const struct match_index *index, const struct match_key *key)
{
    uint64_t mixed = ((uint64_t)(uint32_t)key->source << 32 | (uint32_t)key->tag) +
                     (key->context << 20 ^ key->context);

    /* Fibonacci hashing, which leaves its best bits at the top. */
    mixed *= UINT64_C(0x9e3779b97f4a7c15);
    return &index->buckets[mixed >> index->shift];
}

__attribute__((noinline)) static bool resize(struct match_index *index, size_t bucket_count)
{
    struct match_index old = *index;
    struct list *buckets = calloc(bucket_count, sizeof *buckets);

    if (!buckets)
        return false;
    index->buckets = buckets;
    index->bucket_count = bucket_count;
    index->shift = 64 - __builtin_ctzll(bucket_count);
    for (size_t i = 0; i < bucket_count; i++)
        list_init(&buckets[i]);
    for (size_t i = 0; i < old.bucket_count; i++) {
        while (!list_is_empty(&old.buckets[i])) {
            struct list *node = list_take_first(&old.buckets[i]);

            list_append(bucket_of(index, &OWNER_OF(node, struct match_entry, node)->key), node);
        }
    }
    free(old.buckets);
    return true;
}

static inline void index_add(struct match_index *index, struct match_entry *entry)
{
    if (index->entry_count++ == index->bucket_count)
        resize(index, 4 * index->bucket_count);
    list_append(bucket_of(index, &entry->key), &entry->node);
}

static void index_remove(struct match_index *index, struct match_entry *entry)
{
    list_remove(&entry->node);
    index->entry_count--;
}

static inline struct match_entry *index_find(const struct match_index *index,
                                             const struct match_key *key)
{
    struct list *bucket = bucket_of(index, key);

    LIST_FOR_EACH (node, bucket) {
        struct match_entry *entry = OWNER_OF(node, struct match_entry, node);

        if (is_same_key(&entry->key, key))
            return entry;
    }
    return NULL;
}

bool matcher_init(struct matcher *matcher)
{
    *matcher = (struct matcher){0};
    list_init(&matcher->queued_receives);
    list_init(&matcher->messages_in_order);
    return resize(&matcher->receives, FIRST_BUCKET_COUNT) &&
           resize(&matcher->messages[0], FIRST_BUCKET_COUNT);
}

void matcher_clear(struct matcher *matcher)
{
    free(matcher->receives.buckets);
    for (unsigned pattern = 0; pattern < PATTERN_COUNT; pattern++)
        free(matcher->messages[pattern].buckets);
}

__attribute__((noinline)) void matcher_index_receives(struct matcher *matcher)
{
    struct list *queue = &matcher->queued_receives;

    for (struct list *node = queue->next, *next; node != queue; node = next) {
        struct posted *posted = OWNER_OF(node, struct posted, entry.node);

        next = node->next;
        posted->is_indexed = true;
        posted->number = matcher->next_number++;
        matcher->receive_counts[pattern_of(&posted->entry.key)]++;
        index_add(&matcher->receives, &posted->entry);
    }
    list_init(queue);
    matcher->queued_count = 0;
}

void matcher_unpost_indexed(struct matcher *matcher, struct posted *posted)
{
    matcher->receive_counts[pattern_of(&posted->entry.key)]--;
    index_remove(&matcher->receives, &posted->entry);
}

inline __attribute__((always_inline)) struct posted *
matcher_find_indexed(struct matcher *matcher, const struct match_key *key)
{
    if (!list_is_empty(&matcher->queued_receives))
        matcher_index_receives(matcher);

    struct match_entry *exact = index_find(&matcher->receives, key);
    struct posted *earliest = exact ? OWNER_OF(exact, struct posted, entry) : NULL;
    bool has_wildcards = matcher->receive_counts[0] < matcher->receives.entry_count;

    for (unsigned pattern = 1; has_wildcards && pattern < PATTERN_COUNT; pattern++) {
        if (matcher->receive_counts[pattern] == 0)
            continue;

        struct match_key blurred = blur(*key, pattern);
        struct match_entry *entry = index_find(&matcher->receives, &blurred);
        struct posted *posted = entry ? OWNER_OF(entry, struct posted, entry) : NULL;
        if (posted && (!earliest || posted->number < earliest->number))
            earliest = posted;
    }
    return earliest;
}

struct posted *matcher_take_indexed(struct matcher *matcher, const struct match_key *key)
{
    struct posted *earliest = matcher_find_indexed(matcher, key);

    if (earliest)
        matcher_unpost(matcher, earliest);
    return earliest;
}

void matcher_add_message(struct matcher *matcher, struct waiting *waiting,
                         const struct match_key *key)
{
    list_append(&matcher->messages_in_order, &waiting->in_order);
    for (unsigned pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        waiting->entries[pattern].key = blur(*key, pattern);
        if (matcher->messages[pattern].buckets)
            index_add(&matcher->messages[pattern], &waiting->entries[pattern]);
    }
}

void matcher_remove_message(struct matcher *matcher, struct waiting *waiting)
{
    list_remove(&waiting->in_order);
    for (unsigned pattern = 0; pattern < PATTERN_COUNT; pattern++)
        if (matcher->messages[pattern].buckets)
            index_remove(&matcher->messages[pattern], &waiting->entries[pattern]);
}

/* The first use of a pattern: indexes the messages under it, and finds the first that fits. */
__attribute__((noinline)) static struct waiting *
find_and_index(struct matcher *matcher, const struct match_key *key, unsigned pattern)
{
    bool has_index = resize(&matcher->messages[pattern], FIRST_BUCKET_COUNT);
    struct waiting *found = NULL;

    LIST_FOR_EACH (node, &matcher->messages_in_order) {
        struct waiting *waiting = OWNER_OF(node, struct waiting, in_order);

        if (has_index)
            index_add(&matcher->messages[pattern], &waiting->entries[pattern]);
        if (!found && is_same_key(&waiting->entries[pattern].key, key))
            found = waiting;
    }
    return found;
}

struct waiting *matcher_find_message(struct matcher *matcher, const struct match_key *key)
{
    unsigned pattern = pattern_of(key);

    if (!matcher->messages[pattern].buckets)
        return find_and_index(matcher, key, pattern);

    struct match_entry *entry = index_find(&matcher->messages[pattern], key);
    return entry ? OWNER_OF(entry - pattern, struct waiting, entries) : NULL;
}
