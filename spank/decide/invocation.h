/* A program that is to be started. */
#ifndef SPANK_DECIDE_INVOCATION_H
#define SPANK_DECIDE_INVOCATION_H

#include "common/words.h"

struct invocation {
    struct words arguments;
    struct words variables;

    /* What would be too long for a command line. Whoever starts the program puts each text in a
     * file, and adds that file's path to the end of the argument with this index. */
    struct invocation_file {
        char *text;
        size_t argument;
    } * files;
    size_t file_count;
};

/* For the argument that will be added next. It takes over the text; NULL is a lack of memory. */
void invocation_add_file(struct invocation *invocation, char *text);

void invocation_clear(struct invocation *invocation);

#endif
