/* Reads the files of the table, whose format is described in comm/table/kinds.table. The generator
 * runs for a moment: it frees nothing, and ends at the first error. */
#ifndef COMM_GENERATOR_READER_H
#define COMM_GENERATOR_READER_H

#include <stddef.h>

/* A line, with those that continue it. */
struct line {
    const char *file;
    int number;
    char *keyword;
    char *text;
    struct line *next;
};

/* An unindented line, whose text starts with the name, and the indented ones below it. */
struct entry {
    struct line head;
    char *name;
    struct line *attributes;
    struct entry *next;
};

/* The entries of all the files, in their order. */
struct entry *reader_read(char *const *paths, int count);

/* Each is NULL if there is none. */
const struct entry *entry_find(const struct entry *entries, const char *keyword, const char *name);
const struct line *entry_attribute(const struct entry *entry, const char *keyword);

/* Cuts the next word, of letters, digits and underscores, from a text; "" if none comes next. */
char *take_word(char **cursor);

/* Zeroed. */
void *allocate(size_t size);
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The line may be NULL. */
_Noreturn void fail_at(const struct line *line, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
