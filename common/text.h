/* Small helpers for reading text, and for repeating it safely. */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

struct quoted {
    char text[256];
};

/* Makes foreign text fit for a message or a log: printable ASCII on one line, with \xNN for other
 * bytes and "..." for what is too long. Use as `printf("%s", text_quote(name).text)`. */
struct quoted text_quote(const char *text);

/* Reads the decimal digits at *cursor and moves past them. False, with the cursor where it was, if
 * there are none or the number exceeds `most`. */
bool text_scan_number(const char **cursor, unsigned most, unsigned *number);

/* Reads the next run of a list such as "4(x2),3", and moves past its comma. */
bool text_scan_run(const char **cursor, unsigned most, unsigned *number, unsigned *repeat);

/* Reads a whole string as a number, with blanks allowed around the number. */
bool text_to_number(const char *text, unsigned most, unsigned *number);

/* The first character that is neither a space nor a tab. */
const char *text_skip_blanks(const char *text);

/* Cuts white space from both ends, in place, and returns the new start. */
char *text_trim(char *text);

/* Whether `text`, without the blanks around it, is `word` in any letter case. */
bool text_is_word(const char *text, const char *word);

/* What follows `prefix` in `text`, or NULL if `text` does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* "s" unless the count is one. */
const char *text_plural(size_t count);

/* A string that the caller frees, or NULL without memory. */
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Writes `text` with %XX for each of the `reserved` bytes, for '%', and for all that are not
 * printable ASCII; and undoes that, in place. */
void text_write_escaped(FILE *stream, const char *text, const char *reserved);
char *text_unescape(char *text);

/* Builds a string with stdio: text_begin(), writes to `stream`, then text_end(), which gives a
 * string that the caller frees, or NULL if memory ran out on the way. */
struct text_builder {
    FILE *stream;
    char *text;
    size_t length;
};
bool text_begin(struct text_builder *builder);
char *text_end(struct text_builder *builder);

/* FNV-1a, to notice accidents; it resists no attacker. Start a digest from TEXT_DIGEST_START. */
#define TEXT_DIGEST_START UINT32_C(2166136261)
uint32_t text_digest(uint32_t digest, const char *text);

#endif
