#include "common/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct quoted text_quote(const char *text)
{
    struct quoted quoted = {""};
    const size_t room = sizeof quoted.text - sizeof "\\xNN...";
    size_t used = 0;

    for (; *text && used < room; text++) {
        unsigned char byte = (unsigned char)*text;

        if (byte >= ' ' && byte <= '~' && byte != '\\')
            quoted.text[used++] = *text;
        else
            used += (size_t)sprintf(quoted.text + used, "\\x%02x", byte);
    }
    if (*text)
        memcpy(quoted.text + used, "...", sizeof "...");
    return quoted;
}

bool text_scan_number(const char **cursor, unsigned most, unsigned *number)
{
    const char *digit = *cursor;
    uint64_t value = 0;

    for (; *digit >= '0' && *digit <= '9'; digit++) {
        value = value * 10 + (unsigned)(*digit - '0');
        if (value > most)
            return false;
    }
    if (digit == *cursor)
        return false;
    *cursor = digit;
    *number = (unsigned)value;
    return true;
}

bool text_scan_run(const char **cursor, unsigned most, unsigned *number, unsigned *repeat)
{
    if (!text_scan_number(cursor, most, number))
        return false;

    const char *repeat_text = text_after(*cursor, "(x");
    if (!repeat_text || !text_scan_number(&repeat_text, most, repeat))
        *repeat = 1;
    *cursor = strchrnul(*cursor, ',');
    *cursor += **cursor == ',';
    return true;
}

bool text_to_number(const char *text, unsigned most, unsigned *number)
{
    unsigned value;

    text = text_skip_blanks(text);
    if (!text_scan_number(&text, most, &value) || *text_skip_blanks(text))
        return false;
    *number = value;
    return true;
}

const char *text_skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

char *text_trim(char *text)
{
    size_t length = strlen(text);

    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

bool text_is_word(const char *text, const char *word)
{
    size_t length = strlen(word);

    text = text_skip_blanks(text);
    return strncasecmp(text, word, length) == 0 && !*text_skip_blanks(text + length);
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);

    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

char *text_format(const char *format, ...)
{
    char *text;
    va_list arguments;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : text;
}

bool text_begin(struct text_builder *builder)
{
    builder->text = NULL;
    builder->stream = open_memstream(&builder->text, &builder->length);
    return builder->stream != NULL;
}

char *text_end(struct text_builder *builder)
{
    bool failed = ferror(builder->stream);

    if (fclose(builder->stream) != 0 || failed) {
        free(builder->text);
        return NULL;
    }
    return builder->text;
}

uint32_t text_digest(uint32_t digest, const char *text)
{
    for (; *text; text++)
        digest = (digest ^ (unsigned char)*text) * UINT32_C(16777619);
    return digest;
}

void text_write_escaped(FILE *stream, const char *text, const char *reserved)
{
    for (; *text; text++)
        if (*text < ' ' || *text > '~' || *text == '%' || strchr(reserved, *text))
            fprintf(stream, "%%%02x", (unsigned char)*text);
        else
            fputc(*text, stream);
}

char *text_unescape(char *text)
{
    char *to = text;

    for (const char *from = text; *from; to++) {
        bool is_escape =
            from[0] == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2]);

        *to = (char)(is_escape ? strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from);
        from += is_escape ? 3 : 1;
    }
    *to = '\0';
    return text;
}
