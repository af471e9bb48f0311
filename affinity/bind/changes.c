#include "affinity/bind/changes.h"

#include "affinity/request/cpulist.h"

#include <stdlib.h>
#include <string.h>

void changes_add_set(struct words *changes, const char *name, hwloc_const_bitmap_t set)
{
    char *list = set ? cpulist_format(set) : strdup("");

    changes->incomplete |= !list;
    words_add_format(changes, "%s=%s", name, list ? list : "");
    free(list);
}

void changes_add_list(struct words *changes, const char *name, struct words *list)
{
    char *value = words_join(list, ",");

    changes->incomplete |= !value;
    words_add_format(changes, "%s=%s", name, value ? value : "");
    free(value);
    words_clear(list);
}

bool variables_has_users(char *const *variables, const char *mark, const char *name)
{
    const char *value = variables_get(variables, name);
    const char *ours = variables_get(variables, mark);
    char digest[sizeof ".12345678"];

    if (!value || !*value)
        return false;
    snprintf(digest, sizeof digest, ".%08x",
             text_digest(text_digest(text_digest(TEXT_DIGEST_START, name), "="), value));
    return !ours || !strstr(ours, digest);
}

void changes_mark_as_ours(struct words *changes, const char *mark, size_t first)
{
    struct error digests = {0};

    for (size_t i = first; i < changes->count; i++)
        error_append(&digests, ".%08x", text_digest(TEXT_DIGEST_START, changes->items[i]));
    words_add_format(changes, "%s=%s", mark, digests.text);
}
