/* inih, as it is built by default, cuts lines at 200 characters and headings at 50, and reports
 * neither bare flags nor empty sections. Only Debian's build has variables that change some of
 * this, and they would hold for all of slurmstepd. So it is fed line by line, with the entries. */
#include "affinity/request/site_syntax.h"

#include "common/text.h"

#include <ctype.h>
#include <ini.h>
#include <string.h>

enum {
    MOST_NAME_LENGTH = 64 /* of an entry; longer ones are cut, and are none of ours */
};

struct reading {
    struct site_reader *reader;
    struct error *error;
    unsigned line_number;
    char *whole_value; /* of the present line, with any comment after it */
    bool has_failed;
};

/* The length of a space from a web page or a word processor at `text`; else 0. */
static size_t measure_odd_space(const char *text)
{
    static const char *const spaces[] = {"\xc2\xa0",     "\xe2\x80\x82", "\xe2\x80\x83",
                                         "\xe2\x80\x87", "\xe2\x80\x89", "\xe2\x80\x8b",
                                         "\xe2\x80\xaf", "\xef\xbb\xbf"};

    for (size_t i = 0; i < ARRAY_LENGTH(spaces); i++)
        if (text_after(text, spaces[i]))
            return strlen(spaces[i]);
    return 0;
}

/* Within a file's name, such a space is part of the name. */
static void blank_odd_spaces(char *line)
{
    const char *separator = line + strcspn(line, "=:");
    size_t name_length = (size_t)(separator - line);
    bool names_file = memmem(line, name_length, "traffic", strlen("traffic")) ||
                      memmem(line, name_length, "rankfile", strlen("rankfile"));

    for (char *at = line; *at; at++) {
        size_t length = measure_odd_space(at);
        bool is_within = at > separator + 1 && at[-1] != ' ' && !strchr(" ;", at[length]) &&
                         !measure_odd_space(at + length);

        if (!names_file || !is_within)
            memset(at, ' ', length);
    }
}

static bool take_heading_or_flag(struct site_reader *reader, char *line, struct error *error)
{
    line = text_trim(strsep(&line, ";"));
    if (!reader->is_at_heading)
        return !*line || reader->take_entry(reader->context, line, NULL, error);

    char *last = line + strlen(line) - 1;
    if (*last != ']')
        return error_malformed(error, "a heading must end in ]");
    *last = '\0';
    return reader->take_heading(reader->context, text_trim(line + 1), error);
}

static char *feed_line(char *buffer, int size, void *context)
{
    struct reading *reading = context;
    struct site_reader *reader = reading->reader;

    if (reading->has_failed || !reader->rest)
        return NULL;

    char *line = strsep(&reader->rest, "\n");
    line = strsep(&line, "#");
    blank_odd_spaces(line);
    line = text_trim(line);
    reading->line_number++;
    reader->is_at_heading = *line == '[';

    size_t length = strcspn(line, "=:;");
    *buffer = '\0';
    if (reader->is_at_heading || !line[length] || line[length] == ';') {
        reading->has_failed = !take_heading_or_flag(reader, line, reading->error);
    } else {
        reading->whole_value = text_trim(line + length + 1);
        snprintf(buffer, (size_t)size - 2, "%.*s=%s",
                 length < MOST_NAME_LENGTH ? (int)length : MOST_NAME_LENGTH, line,
                 reading->whole_value);
    }
    return buffer;
}

static bool is_quoted(const char *value)
{
    size_t length = strlen(value);

    return length >= 2 && strchr("'\"", value[0]) && value[length - 1] == value[0];
}

/* A semicolon before a list of ranks starts the next role, and any other one a comment. */
static size_t measure_roles(const char *value)
{
    const char *end = strchrnul(value, ';');

    while (*end && isdigit((unsigned char)*text_skip_blanks(end + 1)))
        end = strchrnul(end + 1, ';');
    return (size_t)(end - value);
}

/* inih's value may stop early: at its limit, or at a semicolon within quotes. */
static int take_entry(void *context, const char *section, const char *name, const char *value)
{
    struct reading *reading = context;
    char *whole = reading->whole_value;
    const char *closing = *whole == '"' || *whole == '\'' ? strchr(whole + 1, *whole) : NULL;
    size_t length = closing                       ? (size_t)(closing + 1 - whole)
                    : text_is_word(name, "roles") ? measure_roles(whole)
                                                  : strlen(value);

    (void)section;
    if (*text_skip_blanks(whole + length) == ';')
        whole[length] = '\0';
    if (is_quoted(whole)) {
        whole[strlen(whole) - 1] = '\0';
        whole++;
    }
    reading->has_failed =
        !reading->reader->take_entry(reading->reader->context, name, whole, reading->error);
    return !reading->has_failed;
}

bool site_syntax_read(struct site_reader *reader, struct error *error)
{
    struct reading reading = {.reader = reader, .error = error};
    int faulty_line = ini_parse_stream(feed_line, &reading, take_entry, &reading);

    if (reading.has_failed)
        return error_failed(
            error_format(error, error->kind, "line %u: %s", reading.line_number, error->text));
    if (faulty_line < 0)
        return error_no_memory(error);
    return faulty_line == 0 || error_malformed(error, "line %d: write NAME = VALUE", faulty_line);
}
