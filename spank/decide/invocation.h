/* A program that is to be started. */
#ifndef SPANK_DECIDE_INVOCATION_H
#define SPANK_DECIDE_INVOCATION_H

#include "common/words.h"

#include <stdlib.h>

struct invocation {
    struct words arguments;
    struct words variables;

    /* What would be too long for a command line, or NULL. Whoever starts the program puts it in a
     * file, and adds that file's path to the end of the argument with this index. */
    char *file;
    size_t file_argument;
};

static inline void invocation_clear(struct invocation *invocation)
{
    words_clear(&invocation->arguments);
    words_clear(&invocation->variables);
    free(invocation->file);
    *invocation = (struct invocation){0};
}

#endif
