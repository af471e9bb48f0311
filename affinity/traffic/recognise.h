/* A first look at a traffic file, to tell its form (docs/traffic.md, "Other files"). */
#ifndef AFFINITY_TRAFFIC_RECOGNISE_H
#define AFFINITY_TRAFFIC_RECOGNISE_H

#include "affinity/traffic/sheet.h"

enum column {
    COLUMN_SOURCE,
    COLUMN_DESTINATION,
    COLUMN_BYTES,
    COLUMN_MESSAGES,
    COLUMN_COUNT
};

struct table_shape {
    size_t columns[COLUMN_COUNT]; /* SIZE_MAX if there is none */
    size_t width;
};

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

/* Errors name the line. */
bool recognise_form(struct form *form, const char *text, struct error *error);

/* Leaves `table` alone, and is false, if the present row is no header. */
bool recognise_header(const struct sheet *sheet, struct table_shape *table);

#endif
