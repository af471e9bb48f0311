/* A window's lock at one member, as a word that origins change by compare-and-swap. These functions
 * only say how.
 *
 * Exclusive locks queue by number, and those that want a shared one get it between any two of them.
 * A shared lock passes an exclusive one that waits: its holders may be waiting for the newcomer. */
#ifndef COMM_RMA_LOCK_WORD_H
#define COMM_RMA_LOCK_WORD_H

#include <stdbool.h>
#include <stdint.h>

enum lock {
    LOCK_NONE,
    LOCK_SHARED,
    LOCK_EXCLUSIVE,
};

/* It is held exclusively when `serving` is not `next`, and nobody shares it. */
union lock_word {
    uint64_t bits;
    struct {
        unsigned sharing : 20;
        unsigned serving : 12;
        unsigned waiting : 20; /* to share it */
        unsigned next : 12;
    };
};

static inline bool lock_word_is_exclusive(union lock_word word)
{
    return word.sharing == 0 && word.serving != word.next;
}

/* Asks for the lock. False if the queue is full. */
static inline bool lock_word_join(union lock_word *word, enum lock lock)
{
    if (lock == LOCK_EXCLUSIVE) {
        word->next++;
        return word->next != word->serving;
    }
    if (lock_word_is_exclusive(*word)) {
        word->waiting++;
        return word->waiting != 0;
    }
    word->sharing++;
    return word->sharing != 0;
}

/* `before` is the word that was joined. */
static inline bool lock_word_grants(union lock_word word, union lock_word before, enum lock lock)
{
    if (lock == LOCK_EXCLUSIVE)
        return word.serving == before.next && word.sharing == 0;
    return !lock_word_is_exclusive(before) || word.serving != before.serving;
}

/* For a holder. False if there is none. */
static inline bool lock_word_leave(union lock_word *word)
{
    if (!lock_word_is_exclusive(*word))
        return word->sharing-- > 0;
    word->serving++;
    word->sharing = word->waiting;
    word->waiting = 0;
    return true;
}

#endif
