#include "affinity/request/hostlist.h"

#include "affinity/bounds.h"
#include "common/text.h"

#include <limits.h>
#include <string.h>

/* A name so far, and the end of the pattern that it comes from. */
struct expansion {
    struct words *names;
    char name[256];
    const char *end;
};

/* A range's numbers have at least as many digits as its first. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each pair of brackets, while the name has room */
static bool expand(struct expansion *expansion, size_t length, const char *rest)
{
    size_t plain = strcspn(rest, "[],");

    if (length + plain + sizeof "4294967295" > sizeof expansion->name || rest[plain] == ']' ||
        expansion->names->count == MOST_NODES)
        return false;
    memcpy(expansion->name + length, rest, plain);
    length += plain;
    rest += plain;
    if (*rest != '[') {
        words_add_format(expansion->names, "%.*s", (int)length, expansion->name);
        expansion->end = rest;
        return length > 0;
    }

    const char *after = strchr(rest, ']');
    while (after && rest < after) {
        int width = (int)strspn(++rest, "0123456789");
        unsigned first;

        if (width > 9 || !text_scan_number(&rest, INT_MAX, &first))
            return false;

        unsigned last = first;
        if ((*rest == '-' && (rest++, !text_scan_number(&rest, INT_MAX, &last))) || last < first ||
            !*rest || !strchr(",]", *rest))
            return false;
        for (unsigned number = first; number <= last; number++)
            if (!expand(expansion,
                        length + (size_t)sprintf(expansion->name + length, "%0*u", width, number),
                        after + 1))
                return false;
    }
    return after != NULL;
}

bool hostlist_expand(struct words *names, const char *list, struct error *error)
{
    struct expansion expansion = {.names = names, .end = list};

    for (const char *rest = list; *(rest += strspn(rest, ",")); rest = expansion.end)
        if (!expand(&expansion, 0, rest))
            return error_malformed(error, "'%s' is no list of up to %d names, such as n[01-16,20]",
                                   text_quote(list).text, MOST_NODES);
    return !names->incomplete || error_no_memory(error);
}
