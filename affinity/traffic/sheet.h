/* A text as rows of cells, however a spreadsheet or a script has written them. */
#ifndef AFFINITY_TRAFFIC_SHEET_H
#define AFFINITY_TRAFFIC_SHEET_H

#include "common/error.h"

#include <stddef.h>

/* Start it with only `rest`, and clear it in the end. The cells are those of the present row. */
struct sheet {
    const char *rest;
    unsigned line;
    char separator; /* a tab if the row has any, else a semicolon, a comma or a blank */
    char **cells;   /* without quotes, and without blanks around them */
    size_t count;   /* up to the last cell that is not empty */
    size_t padded_count;
    char *copy; /* of the cells' text */
    size_t used;
    size_t room;
};

/* Moves to the next row that has anything. False after the last. */
bool sheet_next_row(struct sheet *sheet);

void sheet_clear(struct sheet *sheet);

/* "" beyond the row's end. */
const char *sheet_cell(const struct sheet *sheet, size_t column);

/* Whether the cell starts as a number does. */
bool sheet_has_number(const struct sheet *sheet, size_t column);

bool sheet_cell_is(const struct sheet *sheet, size_t column, size_t number);

/* A spreadsheet's "#N/A" or "#DIV/0!" in place of a number starts none. */
bool sheet_is_comment(const struct sheet *sheet);

/* Reads a number that is not negative, with any separators of thousands, a decimal point or comma,
 * and an exponent. `unit` may follow it. */
bool sheet_read_number(const struct sheet *sheet, size_t column, const char *unit, double *number,
                       struct error *error);

bool sheet_read_rank(const struct sheet *sheet, size_t column, unsigned *rank, struct error *error);

#endif
