#include "affinity/traffic/forms.h"

#include "affinity/bounds.h"
#include "affinity/traffic/sheet.h"
#include "common/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OWN_MARK "lama-traffic version="
#define COLLECTIVE_MARK "#collective"

enum {
    FORMAT_VERSION = 1,
    MOST_PLAIN_COLUMNS = 4
};

enum column {
    SOURCE,
    DESTINATION,
    BYTES,
    MESSAGES,
    COLUMN_COUNT
};

#define ABSENT SIZE_MAX

struct reading {
    struct traffic *traffic;
    bool adds_collectives;
    struct sheet sheet;

    /* What a first look has found. */
    bool is_open_mpi;
    unsigned first_line; /* of the data */
    size_t columns[COLUMN_COUNT];
    bool has_header;  /* of a table */
    bool has_labels;  /* above a matrix */
    size_t row_count; /* of the data, as all that follow */
    size_t width;
    size_t padded_width;
    bool has_empty_diagonal;
    bool is_numbered_matrix; /* "0 1 2 ..." stands above rows with an empty diagonal */
    bool counts_rows;        /* in the first column */

    size_t next_row; /* of a matrix */
};

/* A spreadsheet's "#N/A" or "#DIV/0!" in place of a number is none. */
static bool is_comment(const struct sheet *sheet)
{
    const char *first = sheet_cell(sheet, 0);

    return *first == '#' &&
           !(strpbrk(first + 1, "/!?#") && !strchr(first, ' ') && sheet_has_number(sheet, 1));
}

/* Leaves `columns` alone if the row is no header. */
static bool read_header(const struct sheet *sheet, size_t columns[COLUMN_COUNT])
{
    static const char *const names[COLUMN_COUNT][6] = {
        {"src", "source", "sender", "from"},
        {"dst", "dest", "destination", "receiver", "to"},
        {"bytes", "size", "volume"},
        {"messages", "msgs", "count"},
    };
    size_t found[COLUMN_COUNT];

    for (enum column kind = 0; kind < COLUMN_COUNT; kind++) {
        found[kind] = ABSENT;
        for (size_t column = sheet->count; column-- > 0;)
            for (const char *const *name = names[kind]; *name; name++)
                if (text_is_word(sheet->cells[column] + (*sheet->cells[column] == '#'), *name))
                    found[kind] = column;
    }
    if (found[SOURCE] == ABSENT || found[DESTINATION] == ABSENT || found[BYTES] == ABSENT)
        return false;
    memcpy(columns, found, sizeof found);
    return true;
}

static bool is_open_mpis(const struct sheet *sheet)
{
    const char *first = sheet_cell(sheet, 0);

    return strstr(first, "POINT TO POINT") || strcmp(sheet_cell(sheet, 1), "POINT") == 0 ||
           (strlen(first) == 1 && strchr("EI", *first) && sheet_has_number(sheet, 1) &&
            sheet_has_number(sheet, 3));
}

static bool cell_is(const struct sheet *sheet, size_t column, size_t number)
{
    unsigned found;

    return text_to_number(sheet_cell(sheet, column), MOST_RANKS, &found) && found == number;
}

/* "0 1 2 ...", with or without a corner before it. */
static bool is_row_of_labels(const struct sheet *sheet)
{
    size_t corner = !sheet_has_number(sheet, 0);

    for (size_t column = corner; column < sheet->count; column++)
        if (!cell_is(sheet, column, column - corner))
            return false;
    return sheet->count > corner + 1;
}

/* A title has no more numbers than words. */
static bool looks_like_data(const struct sheet *sheet)
{
    size_t numbers = 0;
    size_t words = 0;

    for (size_t column = 0; column < sheet->count; column++) {
        numbers += sheet_has_number(sheet, column);
        words += !sheet_has_number(sheet, column) && *sheet->cells[column];
    }
    return numbers > words && sheet->padded_count > 1;
}

static void count_row(struct reading *reading)
{
    const struct sheet *sheet = &reading->sheet;
    size_t row = reading->row_count++;

    if (row == 0)
        reading->first_line = sheet->line;
    reading->width = sheet->count > reading->width ? sheet->count : reading->width;
    if (sheet->padded_count > reading->padded_width)
        reading->padded_width = sheet->padded_count;
    reading->has_empty_diagonal &= strtod(sheet_cell(sheet, row), NULL) == 0;
    reading->is_numbered_matrix &=
        row == 0 ? is_row_of_labels(sheet) : strtod(sheet_cell(sheet, row - 1), NULL) == 0;
    reading->counts_rows &= cell_is(sheet, 0, row);
}

/* A header settles the form. Without one it takes the whole text to tell a table from a matrix. */
static void look_through(struct reading *reading)
{
    struct sheet *sheet = &reading->sheet;

    reading->has_empty_diagonal = reading->is_numbered_matrix = reading->counts_rows = true;
    while (sheet_next_row(sheet)) {
        if (reading->row_count <= 1 &&
            (reading->has_header = read_header(sheet, reading->columns))) {
            reading->first_line = sheet->line + 1;
            return;
        }
        if (reading->row_count == 0 && (reading->is_open_mpi = is_open_mpis(sheet)))
            return;
        if (is_comment(sheet))
            continue;
        if (reading->row_count == 0 && is_row_of_labels(sheet) && !sheet_has_number(sheet, 0))
            reading->has_labels = true;
        else if (reading->row_count > 0 || looks_like_data(sheet))
            count_row(reading);
    }
    memcpy(reading->columns, (size_t[]){0, 1, 2, 3}, sizeof reading->columns);
}

static bool read_flow(struct reading *reading, const size_t columns[COLUMN_COUNT],
                      bool is_collective, struct error *error)
{
    const struct sheet *sheet = &reading->sheet;
    struct traffic *traffic = reading->traffic;
    bool is_to_all = is_collective && strcmp(sheet_cell(sheet, columns[DESTINATION]), "*") == 0;
    struct flow flow = {0};

    if (!sheet_read_rank(sheet, columns[SOURCE], &flow.source, error) ||
        (!is_to_all && !sheet_read_rank(sheet, columns[DESTINATION], &flow.destination, error)) ||
        !sheet_read_number(sheet, columns[BYTES], "bytes", &flow.bytes, error) ||
        (*sheet_cell(sheet, columns[MESSAGES]) &&
         !sheet_read_number(sheet, columns[MESSAGES], "msgs sent", &flow.messages, error)))
        return false;
    if (traffic->states_rank_count &&
        (flow.source >= traffic->rank_count || flow.destination >= traffic->rank_count))
        return error_malformed(error, "the file is of %u ranks, and this row has a higher one",
                               traffic->rank_count);
    traffic->collective_bytes += is_collective ? flow.bytes : 0;
    if (is_collective && (is_to_all || !reading->adds_collectives))
        flow.bytes = 0;
    traffic_add(traffic, flow);
    return true;
}

static bool read_table_row(struct reading *reading, struct error *error)
{
    const struct sheet *sheet = &reading->sheet;

    if (strcmp(sheet_cell(sheet, 0), COLLECTIVE_MARK) == 0)
        return read_flow(reading, (size_t[]){1, 2, 3, 4}, true, error);
    if (is_comment(sheet) || (!sheet_has_number(sheet, reading->columns[SOURCE]) &&
                              read_header(sheet, reading->columns)))
        return true;
    return read_flow(reading, reading->columns, false, error);
}

/* E is the program's own traffic, and I that of collectives. C is the latter again, but has every
 * rank; the other rows are sums. Where blanks part the cells, the units are cells too. */
static bool read_open_mpi_row(struct reading *reading, struct error *error)
{
    const struct sheet *sheet = &reading->sheet;
    const char *kind = sheet_cell(sheet, 0);
    static const char *const others[] = {"S", "R", "D", "O2A", "A2O", "A2A"};
    unsigned rank;

    if (strcmp(kind, "E") == 0 || strcmp(kind, "I") == 0)
        return read_flow(reading, (size_t[]){1, 2, 3, sheet->separator == ' ' ? 5 : 4},
                         *kind == 'I', error);
    if (strcmp(kind, "C") == 0) {
        if (!sheet_read_rank(sheet, 2, &rank, error))
            return false;
        traffic_add(reading->traffic, (struct flow){.source = rank});
        return true;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(others); i++)
        if (text_after(kind, others[i]) && !isalnum((unsigned char)kind[strlen(others[i])]))
            return true;
    return is_comment(sheet) ||
           error_malformed(error, "Open MPI's monitoring has no row of the kind '%s'",
                           text_quote(kind).text);
}

/* The columns and rows of a matrix may be numbered. */
static size_t count_label_columns(const struct reading *reading)
{
    return reading->counts_rows && reading->width == reading->row_count + 1;
}

static bool read_matrix_row(struct reading *reading, struct error *error)
{
    const struct sheet *sheet = &reading->sheet;
    size_t first = count_label_columns(reading);
    size_t size = reading->traffic->rank_count;

    if (is_comment(sheet) || (sheet->line == reading->first_line && size < reading->row_count))
        return true;
    if (sheet->padded_count < first + size || sheet->count > first + size)
        return error_malformed(error,
                               "this row has %zu numbers, and the matrix %zu rows. Give each row a "
                               "number for every rank; "
                               "or, for a table, start with the line src,dst,bytes",
                               sheet->count - first, size);
    for (size_t column = first; column < sheet->count; column++) {
        struct flow flow = {(unsigned)reading->next_row, (unsigned)(column - first), 0, 0};

        if (*sheet->cells[column] && !sheet_read_number(sheet, column, NULL, &flow.bytes, error))
            return false;
        traffic_add(reading->traffic, flow);
    }
    reading->next_row++;
    return true;
}

/* A few rows of a few numbers are a matrix only if no rank sends to itself. */
static bool is_matrix(const struct reading *reading)
{
    if (reading->has_header || reading->is_open_mpi || reading->row_count == 0)
        return false;
    if (reading->has_labels || reading->width > MOST_PLAIN_COLUMNS)
        return true;
    if (reading->row_count == reading->width + 1 && reading->is_numbered_matrix)
        return true;
    if (reading->row_count == 2 && reading->width == 2)
        return true;
    return reading->has_empty_diagonal && reading->width <= reading->row_count &&
           reading->row_count <= reading->padded_width;
}

/* The first line of our own files. */
static bool read_own_mark(struct traffic *traffic, const char *text, struct error *error)
{
    const char *mark = strstr(text, OWN_MARK);
    const char *cursor = mark ? mark + strlen(OWN_MARK) : NULL;
    unsigned version;

    if (!mark)
        return true;
    if (!text_scan_number(&cursor, FORMAT_VERSION, &version) || version == 0)
        return error_malformed(
            error, "line 1: this release reads version %d of the traffic file. Use a later one",
            FORMAT_VERSION);
    if (!(cursor = text_after(cursor, " ranks=")) ||
        !text_scan_number(&cursor, MOST_RANKS, &traffic->rank_count) ||
        !(cursor = text_after(cursor, " seconds=")))
        return error_malformed(error, "line 1: 'ranks=' and 'seconds=' must follow the version");
    traffic->seconds = fmin(fmax(strtod(cursor, NULL), 0), 1e12);
    traffic->states_rank_count = true;
    return true;
}

static bool read_rows(struct reading *reading, const char *text, struct error *error)
{
    struct sheet *sheet = &reading->sheet;
    bool (*read_row)(struct reading *, struct error *) =
        reading->is_open_mpi ? read_open_mpi_row : read_table_row;

    if (reading->is_open_mpi)
        reading->first_line = sheet->line;
    else if (!reading->has_header && reading->row_count == 0)
        return error_malformed(error,
                               "line %u: there is no traffic up to here. Write the line "
                               "src,dst,bytes and then a row for each pair",
                               sheet->line + (sheet->line == 0));
    sheet_rewind(sheet, text);
    if (is_matrix(reading)) {
        while (sheet->line < reading->first_line)
            sheet_next_row(sheet);
        read_row = read_matrix_row;
        reading->traffic->rank_count =
            (unsigned)(reading->row_count -
                       (reading->row_count == reading->width + 1 && is_row_of_labels(sheet)));
        reading->traffic->states_rank_count = true;
        sheet_rewind(sheet, text);
    }
    while (sheet_next_row(sheet))
        if (sheet->line >= reading->first_line && !read_row(reading, error))
            return error_malformed(error, "line %u: %s", sheet->line, error->text);
    return true;
}

bool forms_read(struct traffic *traffic, const char *text, bool adds_collectives,
                struct error *error)
{
    struct reading reading = {
        .traffic = traffic, .adds_collectives = adds_collectives, .sheet.rest = text};

    look_through(&reading);

    bool is_read = read_own_mark(traffic, text, error) && read_rows(&reading, text, error);
    sheet_clear(&reading.sheet);
    return is_read;
}
