#include "comm/generator/reader.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ATTRIBUTE_INDENT = 4
};

static const struct {
    const char *keyword;
    const char *attributes;
} grammar[] = {
    /* These five are for the files in comm/abi and comm/record, which describe them. */
    {"constants", " values plain enum offset "},
    {"translation", " for set length before argument after declared "},
    {"exception", " for omitted undeclared cast "},
    {"recorded", " for counts awaits blocks_for "},
    {"wrapped", " for "},

    {"include", " "},
    {"export", " "},
    {"kind", " object check first after large "},
    {"form", " name does returns "},
    {"function", " forms with does returns needs result anytime lockless also large "},

    /* These are described in comm/fortran/bindings.table. */
    {"fortran_function", " for only calls no_error "},
    {"fortran_parameter", " for takes length local before passes after declared declared_f77 "},
    {"f77_parameter", " for takes local passes after declared unchecked "},
    {"f08_parameter", " for takes local before passes after declared "},
};

void fail_at(const struct line *line, const char *format, ...)
{
    va_list arguments;

    if (line)
        fprintf(stderr, "%s:%d: ", line->file, line->number);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void *allocate(size_t size)
{
    void *memory = calloc(1, size);

    if (!memory)
        fail_at(NULL, "out of memory");
    return memory;
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        fail_at(NULL, "out of memory");
    va_end(arguments);
    return text;
}

char *take_word(char **cursor)
{
    int length = 0;

    while (isalnum((unsigned char)(*cursor)[length]) || (*cursor)[length] == '_')
        length++;

    char *word = format_text("%.*s", length, *cursor);
    *cursor += length;
    *cursor += strspn(*cursor, " ");
    return word;
}

const struct entry *entry_find(const struct entry *entries, const char *keyword, const char *name)
{
    while (entries &&
           (strcmp(entries->head.keyword, keyword) != 0 || strcmp(entries->name, name) != 0))
        entries = entries->next;
    return entries;
}

const struct line *entry_attribute(const struct entry *entry, const char *keyword)
{
    const struct line *line = entry->attributes;

    while (line && strcmp(line->keyword, keyword) != 0)
        line = line->next;
    return line;
}

/* NULL if the keyword starts no entry. */
static const char *find_attributes(const char *keyword)
{
    for (size_t i = 0; i < sizeof grammar / sizeof *grammar; i++)
        if (strcmp(grammar[i].keyword, keyword) == 0)
            return grammar[i].attributes;
    return NULL;
}

struct reading {
    struct entry *entries;
    struct entry *last;
    struct line *open; /* which a deeper line would continue */
};

static void add_entry(struct reading *reading, struct line head)
{
    struct entry *entry = allocate(sizeof *entry);

    if (!find_attributes(head.keyword))
        fail_at(&head, "'%s' is none of: include, export, kind, form, function", head.keyword);
    entry->name = strcmp(head.keyword, "include") == 0 ? head.text : take_word(&head.text);
    entry->head = head;
    if (!*entry->name)
        fail_at(&head, "a name must follow '%s'", head.keyword);
    if (entry->name != head.text && entry_find(reading->entries, head.keyword, entry->name))
        fail_at(&head, "there is already a %s %s", head.keyword, entry->name);
    *(reading->last ? &reading->last->next : &reading->entries) = entry;
    reading->last = entry;
    reading->open = &entry->head;
}

static void add_attribute(struct reading *reading, struct line line)
{
    struct entry *entry = reading->last;
    const char *allowed = find_attributes(entry->head.keyword);

    if (!strstr(allowed, format_text(" %s ", line.keyword)))
        fail_at(&line, "a %s has no '%s'. It may have:%s", entry->head.keyword, line.keyword,
                allowed);
    if (entry_attribute(entry, line.keyword))
        fail_at(&line, "%s has '%s' twice", entry->name, line.keyword);
    line.next = entry->attributes;
    reading->open = entry->attributes = memcpy(allocate(sizeof line), &line, sizeof line);
}

static void add_line(struct reading *reading, struct line line)
{
    size_t indent = strspn(line.text, " ");

    line.text += indent;
    if (!*line.text || *line.text == '#')
        return;
    if (indent > 0 && (!reading->open || indent < ATTRIBUTE_INDENT))
        fail_at(&line, "an indented line needs four spaces, and an entry above it");
    if (indent > ATTRIBUTE_INDENT) {
        const char *before = reading->open->text;

        reading->open->text = format_text("%s%s%s", before, *before ? " " : "", line.text);
        return;
    }
    line.keyword = take_word(&line.text);
    if (indent == 0)
        add_entry(reading, line);
    else
        add_attribute(reading, line);
}

static void read_file(struct reading *reading, const char *path)
{
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t room = 0;

    reading->open = NULL;
    for (int number = 1; file && getline(&text, &room, file) >= 0; number++) {
        int length = (int)strlen(text);

        while (length > 0 && isspace((unsigned char)text[length - 1]))
            length--;
        add_line(reading, (struct line){path, number, .text = format_text("%.*s", length, text)});
    }
    if (!file || ferror(file))
        fail_at(NULL, "cannot read %s: %s", path, strerror(errno));
    fclose(file);
    free(text);
}

struct entry *reader_read(char *const *paths, int count)
{
    struct reading reading = {0};

    for (int i = 0; i < count; i++)
        read_file(&reading, paths[i]);
    return reading.entries;
}
