/* Writes foreign text so that it stays text in JSON, XML, HTML and CSV. Bytes that are not UTF-8
 * become U+FFFD, as do the control characters that XML cannot hold. */
#ifndef AFFINITY_REPORT_MARKUP_H
#define AFFINITY_REPORT_MARKUP_H

#include <stdio.h>

/* A string, with its quotes. */
void markup_write_json(FILE *stream, const char *text);

/* For content and for quoted attributes, in HTML too. */
void markup_write_xml(FILE *stream, const char *text);

/* The start of an HTML page, up to its heading. `style` is added to that of all our pages. */
void markup_begin_page(FILE *stream, const char *title, const char *style);

/* One field. What a spreadsheet would run as a formula gets an apostrophe first. */
void markup_write_csv(FILE *stream, const char *text);

#endif
