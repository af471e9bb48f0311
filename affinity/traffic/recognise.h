/* A first look at a traffic file, to tell its form (docs/traffic.md, "Other files"). */
#ifndef AFFINITY_TRAFFIC_RECOGNISE_H
#define AFFINITY_TRAFFIC_RECOGNISE_H

#include "affinity/traffic/header.h"

struct matrix_shape {
    size_t size;
    size_t label_columns; /* 0 or 1 */
    unsigned first_label; /* of the rows: 0 or 1 */
};

struct form {
    enum {
        FORM_TABLE,
        FORM_MATRIX,
        FORM_OPEN_MPI
    } kind;
    unsigned first_line; /* after any titles, header or row of labels */
    struct table_shape table;
    struct matrix_shape matrix;
};

/* `columns` is NULL, or the user's word for what a table has, whatever its header says. Errors name
 * the line. */
bool recognise_form(struct form *form, const char *text, const struct table_shape *columns,
                    struct error *error);

#endif
