#include "common/markup.h"

#include <stdbool.h>
#include <string.h>

/* The length of the character at `bytes`; 0 if it is not well formed (RFC 3629, section 4). */
static size_t measure_character(const unsigned char *bytes)
{
    unsigned first = bytes[0];
    size_t length = first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    unsigned least = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
    unsigned most = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;

    if (length > 1 && (first < 0xc2 || first > 0xf4 || bytes[1] < least || bytes[1] > most))
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

/* `escape` writes an ASCII character in another form, or is false if it needs none. */
static void write_escaped(FILE *stream, const char *text, bool (*escape)(FILE *stream, char byte))
{
    while (*text) {
        size_t length = measure_character((const unsigned char *)text);

        if (length == 0)
            fputs("\xef\xbf\xbd", stream);
        else if (length > 1 || !escape(stream, *text))
            fwrite(text, 1, length, stream);
        text += length ? length : 1;
    }
}

static bool escape_for_json(FILE *stream, char byte)
{
    return (byte < ' ' || byte == '"' || byte == '\\') && fprintf(stream, "\\u%04x", byte) > 0;
}

void markup_write_json(FILE *stream, const char *text)
{
    fputc('"', stream);
    write_escaped(stream, text, escape_for_json);
    fputc('"', stream);
}

static bool escape_for_xml(FILE *stream, char byte)
{
    return (byte < ' ' || strchr("<>&'\"", byte)) &&
           fprintf(stream, "&#%d;", byte < ' ' ? 0xfffd : byte) > 0;
}

void markup_write_xml(FILE *stream, const char *text)
{
    write_escaped(stream, text, escape_for_xml);
}

static bool escape_for_csv(FILE *stream, char byte)
{
    return byte == '"' && fputs("\"\"", stream) >= 0;
}

void markup_write_csv(FILE *stream, const char *text)
{
    const char *quote = strpbrk(text, "\",;\r\n\t") ? "\"" : "";

    fprintf(stream, "%s%s", quote, *text && strchr("=+-@\t\r", *text) ? "'" : "");
    write_escaped(stream, text, escape_for_csv);
    fputs(quote, stream);
}
