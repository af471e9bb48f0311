/* The names of a table's columns. A name that is not known here is never guessed at. */
#ifndef AFFINITY_TRAFFIC_HEADER_H
#define AFFINITY_TRAFFIC_HEADER_H

#include "affinity/traffic/sheet.h"
#include "common/words.h"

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
    double unit; /* the bytes that 1 stands for in their column */
};

/* Replaces `names` with those in the present row, without a comment's mark. */
void header_take_names(struct words *names, const struct sheet *sheet);

/* True if the present row has our own names, in any order and among others. If it has not, `table`
 * is left alone. */
bool header_read(const struct sheet *sheet, struct table_shape *table);

/* Whether the names are known ones, such as "Source rank", each in the place that it has in
 * src,dst,bytes,messages. Sets `unit` if so. */
bool header_is_in_order(const struct words *names, double *unit);

/* Whether the first two names are a sender's and a receiver's, as those of no title are. */
bool header_starts_with_ranks(const struct words *names);

/* How many of the names hold a word of ours that belongs in another place. */
size_t header_count_misplaced(const struct words *names);

/* Sets an error that lists the names and says what to write instead, and is false. */
bool header_refuse(const struct words *names, struct error *error);

/* Reads the value of --columns, such as "src,dst,-,KiB". */
bool header_parse_option(const char *text, struct table_shape *table, struct error *error);

#endif
