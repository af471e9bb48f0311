#include "affinity/machine/synthetic.h"

#include "affinity/bounds.h"
#include "common/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* hwloc 2.9 compares each new object's bitmap with those of all its siblings, so a level's cost
 * grows with the cube of its width. Groups keep the siblings few, and no map has a level for them.
 */
enum {
    MOST_UNGROUPED_THREADS = 1024,
    MOST_UNGROUPED_ARITY = 8
};

/* A level, as it stands in the description. */
struct level_text {
    const char *type; /* runs up to `count`, and is empty if hwloc is to choose it */
    const char *count;
    const char *end;
    unsigned long long arity;
};

/* Checks the numbers of one "indexes=" attribute, which size hwloc's bitmaps. */
static bool check_indexes(const char *text, struct error *error)
{
    while (*text && *text != ' ' && *text != ')') {
        char *end;

        if (!isdigit((unsigned char)*text))
            text++;
        else if (strtoull(text, &end, 10) <= MOST_OS_INDEX && text[-1] != '-')
            text = end;
        else
            return error_malformed(error, "OS numbers must be from 0 to %d", MOST_OS_INDEX);
    }
    return true;
}

/* Finds the level after `level->end`, as hwloc does: "[...]" is memory, a level is a count with or
 * without anything and a colon before it, and "(...)" holds attributes. */
static bool next_level(struct level_text *level)
{
    const char *at = level->end + strspn(level->end, " \n");
    char *end;

    while (*at == '(' || *at == '[') {
        at = strchrnul(at, *at == '(' ? ')' : ']');
        at += *at != '\0';
        at += strspn(at, " \n");
    }

    const char *count = isdigit((unsigned char)*at) ? at : strchrnul(at, ':');
    if (!*count)
        return false;
    count += *count == ':';

    unsigned long long arity = strtoull(count, &end, 0);
    *level = (struct level_text){at, count, end, arity};
    return true;
}

static bool check_limits(const char *description, unsigned *thread_count, struct error *error)
{
    *thread_count = 1;
    for (struct level_text level = {.end = description}; next_level(&level);)
        if (level.arity > MOST_NODE_THREADS ||
            (*thread_count *= (unsigned)level.arity) > MOST_NODE_THREADS)
            return error_malformed(error, "a node must have from 1 to %d hardware threads",
                                   MOST_NODE_THREADS);
    for (const char *at = description; (at = strstr(at, "indexes="));) {
        at += strlen("indexes=");
        if (!check_indexes(at, error))
            return false;
    }
    return true;
}

/* hwloc chooses the types that are not named by the number of levels, so then none can be added. */
static bool write_level(FILE *stream, const struct level_text *level, unsigned thread_count,
                        struct error *error)
{
    unsigned arity = (unsigned)level->arity;
    unsigned widest = MOST_SYNTHETIC_WORK / thread_count;

    for (unsigned factor = 2; level->count > level->type && factor * factor <= arity; factor++)
        for (; arity > MOST_UNGROUPED_ARITY && arity > factor && arity % factor == 0;
             arity /= factor)
            fprintf(stream, " group:%u ", factor);
    fprintf(stream, "%.*s%u", (int)(level->count - level->type), level->type, arity);
    return arity <= widest ||
           error_malformed(error,
                           "hwloc is too slow with %llu objects side by side in so large a node. "
                           "Name the level's type, and give it a count whose prime factors are at "
                           "most %u",
                           level->arity, widest);
}

static bool write_grouped(FILE *stream, const char *description, unsigned thread_count,
                          struct error *error)
{
    const char *copied = description;

    for (struct level_text level = {.end = description};
         thread_count > MOST_UNGROUPED_THREADS && next_level(&level); copied = level.end) {
        fwrite(copied, 1, (size_t)(level.type - copied), stream);
        if (!write_level(stream, &level, thread_count, error))
            return false;
    }
    fputs(copied, stream);
    return true;
}

char *synthetic_prepare(const char *description, struct error *error)
{
    struct text_builder builder;
    unsigned thread_count;

    if (!check_limits(description, &thread_count, error) ||
        !(text_begin(&builder) || error_no_memory(error)))
        return NULL;

    bool is_written = write_grouped(builder.stream, description, thread_count, error);
    char *grouped = text_end(&builder);
    if (is_written && (grouped || error_no_memory(error)))
        return grouped;
    free(grouped);
    return NULL;
}
