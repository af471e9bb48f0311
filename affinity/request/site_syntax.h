/* The lines of a site file, without their meaning: INI, as inih reads it, with bare flags, empty
 * sections and long values besides. */
#ifndef AFFINITY_REQUEST_SITE_SYNTAX_H
#define AFFINITY_REQUEST_SITE_SYNTAX_H

#include "common/error.h"

/* Headings and values point into the text, which is cut up in place. Names do not last. */
struct site_reader {
    char *rest; /* the text; after a fault, what follows its line, or NULL */
    void *context;
    /* With what stands between the brackets. */
    bool (*take_heading)(void *context, char *heading, struct error *error);
    /* `value` is without its quotes, and NULL for a bare flag. */
    bool (*take_entry)(void *context, const char *name, const char *value, struct error *error);
    bool is_at_heading; /* after a fault, whether its line is a heading */
};

/* Stops at the first fault. The error names the line. */
bool site_syntax_read(struct site_reader *reader, struct error *error);

#endif
