#include "affinity/traffic/forms.h"

#include "affinity/bounds.h"
#include "affinity/traffic/matrix_market.h"
#include "affinity/traffic/recognise.h"
#include "common/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OWN_MARK "lama-traffic version="
#define END_MARK "lama-traffic end"
#define COLLECTIVE_MARK "#collective"

enum {
    FORMAT_VERSION = 2
};

struct reading {
    struct traffic *traffic;
    bool adds_collectives;
    bool ignores_headers;
    struct form form;
    struct sheet sheet;
    unsigned next_row; /* of a matrix */
};

static bool read_flow(struct reading *reading, const size_t columns[COLUMN_COUNT], double unit,
                      bool is_collective, struct error *error)
{
    const struct sheet *sheet = &reading->sheet;
    struct traffic *traffic = reading->traffic;
    bool is_to_all =
        is_collective && strcmp(sheet_cell(sheet, columns[COLUMN_DESTINATION]), "*") == 0;
    struct flow flow = {0};

    if (!sheet_read_rank(sheet, columns[COLUMN_SOURCE], &flow.source, error) ||
        (!is_to_all &&
         !sheet_read_rank(sheet, columns[COLUMN_DESTINATION], &flow.destination, error)) ||
        !sheet_read_number(sheet, columns[COLUMN_BYTES], unit == 1 ? "bytes" : NULL, &flow.bytes,
                           error) ||
        (*sheet_cell(sheet, columns[COLUMN_MESSAGES]) &&
         !sheet_read_number(sheet, columns[COLUMN_MESSAGES], "msgs sent", &flow.messages, error)))
        return false;
    if (traffic->states_rank_count &&
        (flow.source >= traffic->rank_count || flow.destination >= traffic->rank_count))
        return error_malformed(error, "the file is of %u ranks, and this row has a higher one",
                               traffic->rank_count);
    flow.bytes *= unit;
    traffic->collective_bytes += is_collective ? flow.bytes : 0;
    if (is_collective && (is_to_all || !reading->adds_collectives))
        flow.bytes = 0;
    traffic_add(traffic, flow);
    return true;
}

static bool read_table_row(struct reading *reading, struct error *error)
{
    const struct sheet *sheet = &reading->sheet;
    struct table_shape *table = &reading->form.table;

    if (strcmp(sheet_cell(sheet, 0), COLLECTIVE_MARK) == 0)
        return read_flow(reading, (size_t[]){1, 2, 3, 4}, 1, true, error);
    if (sheet_is_comment(sheet) ||
        (!sheet_has_number(sheet, table->columns[COLUMN_SOURCE]) &&
         header_read(sheet, reading->ignores_headers ? &(struct table_shape){0} : table)))
        return true;
    if (sheet_has_number(sheet, table->width))
        return error_malformed(error,
                               "this row has %zu cells, and the table %zu columns. Write numbers "
                               "without commas, and name every column in a header",
                               sheet->count, table->width);
    return read_flow(reading, table->columns, table->unit, false, error);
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
        return read_flow(reading, (size_t[]){1, 2, 3, sheet->separator == ' ' ? 5 : 4}, 1,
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
    return sheet_is_comment(sheet) ||
           error_malformed(error, "Open MPI's monitoring has no row of the kind '%s'",
                           text_quote(kind).text);
}

static bool read_matrix_row(struct reading *reading, struct error *error)
{
    const struct sheet *sheet = &reading->sheet;
    const struct matrix_shape *matrix = &reading->form.matrix;
    size_t first = matrix->label_columns;
    size_t size = matrix->size;
    unsigned label = matrix->first_label + reading->next_row;

    if (sheet_is_comment(sheet))
        return true;
    if (first > 0 && !sheet_cell_is(sheet, 0, label))
        return error_malformed(error,
                               "this row is numbered '%s', where %u is next. Put the rows in order",
                               text_quote(sheet_cell(sheet, 0)).text, label);
    if (sheet->padded_count < first + size || sheet->count > first + size)
        return error_malformed(error,
                               "this row has %zu numbers, and the matrix %zu rows. Give each row a "
                               "number for every rank; "
                               "or, for a table, start with the line src,dst,bytes",
                               sheet->count - first, size);
    for (size_t column = first; column < sheet->count; column++) {
        struct flow flow = {reading->next_row, (unsigned)(column - first), 0, 0};

        if (*sheet->cells[column] && !sheet_read_number(sheet, column, NULL, &flow.bytes, error))
            return false;
        traffic_add(reading->traffic, flow);
    }
    reading->next_row++;
    return true;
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
            error,
            "line 1: this release reads version 1 or %d of the traffic file. Use a later one",
            FORMAT_VERSION);
    if (!(cursor = text_after(cursor, " ranks=")) ||
        !text_scan_number(&cursor, MOST_RANKS, &traffic->rank_count) ||
        !(cursor = text_after(cursor, " seconds=")))
        return error_malformed(error, "line 1: 'ranks=' and 'seconds=' must follow the version");
    traffic->seconds = fmin(fmax(strtod(cursor, NULL), 0), 1e12);
    traffic->states_rank_count = true;
    return true;
}

static size_t count_occurrences(const char *text, const char *part)
{
    size_t count = 0;

    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

/* From version 2 on, each recording has a last line. Several may have been joined with cat. */
static bool check_ends(const char *text, struct error *error)
{
    if (count_occurrences(text, OWN_MARK "2") <= count_occurrences(text, END_MARK))
        return true;
    return error_malformed(error,
                           "line %zu: the recording was cut short, as it lacks its last line, "
                           "'# " END_MARK "'. Copy or record it again; or add that line, to use "
                           "the rows that are there",
                           count_occurrences(text, "\n") + (text[strlen(text) - 1] != '\n'));
}

static bool read_rows(struct reading *reading, struct error *error)
{
    static bool (*const read_row[])(struct reading *, struct error *) = {
        [FORM_TABLE] = read_table_row,
        [FORM_MATRIX] = read_matrix_row,
        [FORM_OPEN_MPI] = read_open_mpi_row,
    };
    const struct form *form = &reading->form;
    struct sheet *sheet = &reading->sheet;

    if (form->kind == FORM_MATRIX) {
        reading->traffic->rank_count = (unsigned)form->matrix.size;
        reading->traffic->states_rank_count = true;
    }
    while (sheet_next_row(sheet))
        if (sheet->line >= form->first_line && !read_row[form->kind](reading, error))
            return error_malformed(error, "line %u: %s", sheet->line, error->text);
    return true;
}

bool forms_read(struct traffic *traffic, const char *text, const struct read_options *options,
                struct error *error)
{
    struct reading reading = {
        .traffic = traffic, .adds_collectives = options->adds_collectives, .sheet.rest = text};

    if (matrix_market_has_banner(text))
        return matrix_market_read(traffic, text, error);
    if (!read_own_mark(traffic, text, error) || !check_ends(text, error))
        return false;

    /* A recording may be given beside tables, and has its own columns. */
    reading.ignores_headers = options->columns.width > 0 && !traffic->states_rank_count;

    bool is_read = recognise_form(&reading.form, text,
                                  reading.ignores_headers ? &options->columns : NULL, error) &&
                   read_rows(&reading, error);
    sheet_clear(&reading.sheet);
    return is_read;
}
