/* The forms of a traffic file (docs/traffic.md, "Other files"). */
#ifndef AFFINITY_TRAFFIC_FORMS_H
#define AFFINITY_TRAFFIC_FORMS_H

#include "affinity/traffic/header.h"
#include "affinity/traffic/traffic.h"

/* Starts as {0}. */
struct read_options {
    bool adds_collectives;      /* where their ranks are known */
    struct table_shape columns; /* in place of a table's header, unless the width is 0 */
};

/* Adds the flows of one text to empty traffic, in whichever form it has them. Errors name the line.
 */
bool forms_read(struct traffic *traffic, const char *text, const struct read_options *options,
                struct error *error);

#endif
