/* The forms of a traffic file (docs/traffic.md, "Other files"). */
#ifndef AFFINITY_TRAFFIC_FORMS_H
#define AFFINITY_TRAFFIC_FORMS_H

#include "affinity/traffic/header.h"
#include "affinity/traffic/records.h"

/* Adds one text to empty records, in whichever form it is. `columns` stand in the place of a
 * table's header, unless their width is 0. Errors name the line. */
bool forms_read(struct records *records, const char *text, const struct table_shape *columns,
                struct error *error);

#endif
