#include "affinity/request/slots.h"

#include "affinity/bounds.h"
#include "common/text.h"

#include <string.h>

static bool skip_one_of(const char **cursor, const char *characters)
{
    const char *next = text_skip_blanks(*cursor);
    bool is_there = *next && strchr(characters, *next);

    *cursor = is_there ? text_skip_blanks(next + 1) : next;
    return is_there;
}

static bool scan_range(const char **cursor, struct slot_range *range)
{
    range->is_given = !skip_one_of(cursor, "*");
    if (!range->is_given)
        return true;
    if (!text_scan_number(cursor, MOST_OS_INDEX, &range->first))
        return false;
    range->last = range->first;
    return !skip_one_of(cursor, "-") ||
           (text_scan_number(cursor, MOST_OS_INDEX, &range->last) && range->last >= range->first);
}

/* After a comma, a bare range goes on as the slot before it did: "1:0,2" is two cores of socket 1,
 * and "S0,1" is two sockets. */
static bool scan_slot(const char **cursor, struct slot *slot, bool *lists_sockets)
{
    *lists_sockets |= skip_one_of(cursor, "Ss");
    if ((*cursor)[strcspn(*cursor, ":,;")] == ':') {
        if (!scan_range(cursor, &slot->sockets) || !slot->sockets.is_given ||
            !skip_one_of(cursor, ":"))
            return false;
        *lists_sockets = false;
    }
    slot->cores.is_given = false;
    if (*lists_sockets)
        return scan_range(cursor, &slot->sockets);
    skip_one_of(cursor, "Cc");
    return scan_range(cursor, &slot->cores);
}

static bool refuse(const char *text, struct error *error)
{
    return error_malformed(
        error,
        "'%s' is no list of slots. Write cores as in 4-7 or 0,2; a socket's as in "
        "1:0-2 or 1:*; and several of those with a semicolon between",
        text_quote(text).text);
}

bool slots_read(const char *text, slot_visitor *visit, void *context, struct error *error)
{
    const char *cursor = text;

    do {
        struct slot slot = {0};
        bool lists_sockets = false;

        do {
            if (!scan_slot(&cursor, &slot, &lists_sockets))
                return refuse(text, error);
            if (visit && !visit(&slot, context, error))
                return false;
        } while (skip_one_of(&cursor, ",") && *cursor);
    } while (skip_one_of(&cursor, ";") && *cursor);
    return !*cursor || refuse(text, error);
}
