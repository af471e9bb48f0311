#include "affinity/traffic/dumpi_call.h"

#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>

#define RETURNING " returning at walltime "

enum {
    MOST_HANDLES = 1 << 22
};

void dumpi_fail(struct dumpi_call *call, const char *format, ...)
{
    char cause[sizeof call->error->text / 2];
    va_list arguments;

    if (call->has_failed)
        return;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    call->has_failed = !error_malformed(call->error, "line %u: %s", call->line, cause);
}

/* Where the next line goes on after a function's name and `mark`; or NULL. It moves past the line.
 */
static char *take_line(struct dumpi_call *call, const char *mark)
{
    char *line = call->rest;
    char *after = line + strcspn(line, " \n");

    call->rest = strchrnul(line, '\n');
    call->rest += *call->rest != '\0';
    call->next_line++;
    return text_after(after, mark) ? after : NULL;
}

bool dumpi_next_call(struct dumpi_call *call)
{
    char *name = NULL;
    char *after = NULL;

    while (!after && *call->rest && !call->has_failed) {
        name = call->rest;
        after = take_line(call, DUMPI_ENTERING);
    }
    if (!after)
        return false;
    *after = '\0';
    call->name = text_after(name, "MPI_") ? name + strlen("MPI_") : name;
    call->time = strtod(after + strlen(DUMPI_ENTERING), NULL);
    call->line = call->next_line;
    call->arguments = call->rest;
    /* Only MPI's calls have arguments. The program's own functions enclose those. */
    while (text_after(name, "MPI_") && *call->rest) {
        char *line = call->rest;

        if (take_line(call, RETURNING)) {
            *line = '\0';
            return true;
        }
    }
    if (text_after(name, "MPI_"))
        dumpi_fail(call, "the trace is cut short in this call");
    return !call->has_failed;
}

/* What follows "NAME=" or "NAME[LENGTH]=". */
static const char *find_value(const struct dumpi_call *call, const char *name)
{
    size_t length = strlen(name);

    for (const char *found = call->arguments; (found = strstr(found, name)); found += length)
        if (found > call->arguments && found[-1] == ' ' &&
            (found[length] == '=' || found[length] == '[') && strchr(found, '='))
            return strchr(found, '=') + 1;
    return NULL;
}

bool dumpi_has(const struct dumpi_call *call, const char *name)
{
    return find_value(call, name) != NULL;
}

static int scan(struct dumpi_call *call, const char **cursor, const char *name)
{
    char *end = NULL;
    long number = *cursor ? strtol(*cursor, &end, 10) : 0;

    if (end == *cursor || number < INT_MIN || number > INT_MAX) {
        dumpi_fail(call, "MPI_%s has no number for %s", text_quote(call->name).text, name);
        return 0;
    }
    *cursor = end;
    return (int)number;
}

int dumpi_number(struct dumpi_call *call, const char *name)
{
    const char *value = find_value(call, name);

    if (value && *value == '[')
        value++;
    return scan(call, &value, name);
}

/* A list may have lists in it, and a datatype's name after each number. */
struct numbers dumpi_numbers(struct dumpi_call *call, const char *name)
{
    const char *value = find_value(call, name);
    struct numbers numbers = {grow(NULL, 0, sizeof(int)), 0};

    if (!value)
        dumpi_fail(call, "MPI_%s lacks %s", text_quote(call->name).text, name);
    for (int depth = 0; !call->has_failed && value && *value && (depth > 0 || *value == '[');) {
        if (*value == '-' || isdigit((unsigned char)*value)) {
            numbers.items = grow(numbers.items, numbers.count, sizeof(int));
            numbers.items[numbers.count++] = scan(call, &value, name);
        } else {
            depth += (*value == '[') - (*value == ']');
            value += *value == '(' ? strcspn(value, ")") : 1;
        }
    }
    return numbers;
}

void *dumpi_entry(struct dumpi_table *table, int handle, size_t size, struct dumpi_call *call)
{
    if (handle < 0 || handle >= MOST_HANDLES) {
        dumpi_fail(call, "%d is no handle of DUMPI's", handle);
        handle = 0;
    }
    if ((unsigned)handle >= table->room) {
        unsigned room = 2 * (unsigned)handle + 1;

        table->items = allocated(reallocarray(table->items, room, size));
        memset((char *)table->items + table->room * size, 0, (room - table->room) * size);
        table->room = room;
    }
    return (char *)table->items + (size_t)handle * size;
}
