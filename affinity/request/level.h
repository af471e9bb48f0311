/* The nine levels of hardware that a request can name, and their spellings. */
#ifndef AFFINITY_REQUEST_LEVEL_H
#define AFFINITY_REQUEST_LEVEL_H

#include <stdbool.h>

/* Levels with equally many objects nest in this order, outermost first. */
enum level {
    LEVEL_NODE,
    LEVEL_BOARD,
    LEVEL_NUMA,
    LEVEL_SOCKET,
    LEVEL_L3,
    LEVEL_L2,
    LEVEL_L1,
    LEVEL_CORE,
    LEVEL_THREAD,
    LEVEL_COUNT
};

/* Every token, for messages. */
#define LEVEL_TOKENS "n b N s L3 L2 L1 c h"

const char *level_token(enum level level); /* "s" */
const char *level_noun(enum level level);  /* "socket" */

/* Reads one token at *cursor and moves past it. False if none starts there. */
bool level_scan_token(const char **cursor, enum level *level);

/* Whether all of `text` is a level's word, such as "Package". */
bool level_from_word(const char *text, enum level *level);

/* Whether all of `text` is a level's token or word. */
bool level_from_text(const char *text, enum level *level);

#endif
