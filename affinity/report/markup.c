#include "affinity/report/markup.h"

#include "affinity/traffic/allocate.h"

#include <csv.h>
#include <ctype.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define REPLACEMENT "\xef\xbf\xbd"
#define PAGE_STYLE                                                                                 \
    "body{font:15px/1.4 system-ui,sans-serif;color:#222;background:#fff;max-width:1180px;"         \
    "margin:1.5em auto;padding:0 1em}h1{font-size:1.3em;overflow-wrap:anywhere}"                   \
    "h2{font-size:1em;margin:1em 0 .3em}svg{max-width:100%;height:auto}"                           \
    "pre{font-size:13px;overflow-x:auto}code{background:#eee;padding:.15em .4em;user-select:all}"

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

/* `prefix` and then `text` as valid UTF-8, for the caller to free. */
static char *repair(const char *prefix, const char *text)
{
    char *repaired = allocated(malloc(strlen(prefix) + strlen(text) * strlen(REPLACEMENT) + 1));
    char *end = stpcpy(repaired, prefix);

    while (*text) {
        size_t length = measure_character((const unsigned char *)text);

        end = length ? mempcpy(end, text, length) : stpcpy(end, REPLACEMENT);
        text += length ? length : 1;
    }
    *end = '\0';
    return repaired;
}

static bool is_plain_name(const char *text)
{
    while (isalnum((unsigned char)*text) || *text == '_' || *text == '-' || *text == '.')
        text++;
    return !*text;
}

void markup_write_json(FILE *stream, const char *text)
{
    /* A plan has a NIC's name for each rank, and Jansson would slow it by a third. */
    if (is_plain_name(text)) {
        fprintf(stream, "\"%s\"", text);
        return;
    }

    char *repaired = repair("", text);
    json_t *string = allocated(json_string_nocheck(repaired));

    json_dumpf(string, stream, JSON_ENCODE_ANY);
    json_decref(string);
    free(repaired);
}

void markup_write_xml(FILE *stream, const char *text)
{
    char *repaired = repair("", text);

    for (const unsigned char *byte = (unsigned char *)repaired; *byte; byte++)
        if (*byte < ' ' || strchr("<>&'\"", *byte))
            fprintf(stream, "&#%d;", *byte < ' ' ? 0xfffd : *byte);
        else
            fputc(*byte, stream);
    free(repaired);
}

void markup_begin_page(FILE *stream, const char *title, const char *style)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n<title>",
          stream);
    markup_write_xml(stream, title);
    fprintf(stream, "</title>\n<style>%s%s</style>\n<h1>", PAGE_STYLE, style);
    markup_write_xml(stream, title);
    fputs("</h1>\n", stream);
}

/* libcsv quotes whatever it is given, and a plain name is easier on cut and awk without. */
void markup_write_csv(FILE *stream, const char *text)
{
    char *repaired = repair(*text && strchr("=+-@\t\r", *text) ? "'" : "", text);

    if (strpbrk(repaired, "\",;\r\n\t"))
        csv_fwrite(stream, repaired, strlen(repaired));
    else
        fputs(repaired, stream);
    free(repaired);
}
