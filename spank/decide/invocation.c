#include "spank/decide/invocation.h"

#include <stdlib.h>

void invocation_add_file(struct invocation *invocation, char *text)
{
    struct invocation_file *files =
        text ? reallocarray(invocation->files, invocation->file_count + 1, sizeof *files) : NULL;

    if (!files) {
        free(text);
        invocation->arguments.incomplete = true;
        return;
    }
    invocation->files = files;
    files[invocation->file_count++] = (struct invocation_file){text, invocation->arguments.count};
}

void invocation_clear(struct invocation *invocation)
{
    words_clear(&invocation->arguments);
    words_clear(&invocation->variables);
    for (size_t i = 0; i < invocation->file_count; i++)
        free(invocation->files[i].text);
    free(invocation->files);
    *invocation = (struct invocation){0};
}
