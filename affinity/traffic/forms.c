#include "affinity/traffic/forms.h"

#include "affinity/bounds.h"
#include "affinity/traffic/allocate.h"
#include "affinity/traffic/matrix_market.h"
#include "affinity/traffic/recognise.h"
#include "common/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OWN_MARK "lama-traffic version="
#define END_MARK "lama-traffic end"

enum {
    FORMAT_VERSION = 2
};

struct reading {
    struct records *records;
    struct traffic *traffic; /* their own */
    bool has_ended;          /* the first of several recordings has */
    bool ignores_headers;
    struct form form;
    struct sheet sheet;
    unsigned next_row; /* of a matrix */
};

/* `kind` is one of the records' traffics. */
static bool read_flow(struct reading *reading, const size_t columns[COLUMN_COUNT], double unit,
                      struct traffic *kind, struct error *error)
{
    const struct sheet *sheet = &reading->sheet;
    struct traffic *traffic = reading->traffic;
    bool is_collective = kind == &reading->records->collectives;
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
    traffic_add(traffic, (struct flow){flow.source, flow.destination, 0, 0});
    if (!is_to_all)
        traffic_add(kind, flow);
    return true;
}

static bool read_node(struct reading *reading, struct error *error)
{
    struct records *records = reading->records;
    unsigned rank;

    if (!sheet_read_rank(&reading->sheet, 1, &rank, error))
        return false;
    if (!records->nodes) {
        records->named_ranks = reading->traffic->rank_count;
        records->nodes = allocate(records->named_ranks, sizeof *records->nodes);
    }
    if (rank < records->named_ranks && !records->nodes[rank])
        records->nodes[rank] = text_unescape(allocated(strdup(sheet_cell(&reading->sheet, 2))));
    return true;
}

/* A recording has more in its comments, which other readers of tables pass over. */
static bool read_comment(struct reading *reading, struct error *error)
{
    static const size_t columns[] = {1, 2, 3, 4};
    const struct sheet *sheet = &reading->sheet;
    struct records *records = reading->records;
    const char *mark = sheet_cell(sheet, 0);
    unsigned rank_count = reading->traffic->rank_count;

    if (strcmp(mark, "#collective") == 0)
        return read_flow(reading, columns, 1, &records->collectives, error);
    if (!reading->traffic->states_rank_count)
        return true;
    if (strcmp(mark, "#exchange") == 0)
        return read_flow(reading, columns, 1, &records->exchanges, error);
    reading->has_ended |= strcmp(sheet_cell(sheet, 2), "end") == 0 || strstr(mark, END_MARK);
    if (reading->has_ended)
        return true;
    if (strcmp(mark, "#span") == 0)
        return timeline_read_span(&records->timeline, sheet, rank_count, error);
    if (strcmp(mark, "#waited") == 0)
        return timeline_read_wait(&records->timeline, sheet, rank_count, error);
    return strcmp(mark, "#node") != 0 || read_node(reading, error);
}

static bool read_table_row(struct reading *reading, struct error *error)
{
    const struct sheet *sheet = &reading->sheet;
    struct table_shape *table = &reading->form.table;

    if (sheet_is_comment(sheet))
        return read_comment(reading, error);
    if (!sheet_has_number(sheet, table->columns[COLUMN_SOURCE]) &&
        header_read(sheet, reading->ignores_headers ? &(struct table_shape){0} : table))
        return true;
    if (sheet_has_number(sheet, table->width))
        return error_malformed(error,
                               "this row has %zu cells, and the table %zu columns. Write numbers "
                               "without commas, and name every column in a header",
                               sheet->count, table->width);
    return read_flow(reading, table->columns, table->unit, reading->traffic, error);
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
                         *kind == 'I' ? &reading->records->collectives : reading->traffic, error);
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

/* A recording that names no nodes is too old to list its exchanges. Where the collectives between
 * known ranks carry most of all bytes, they are taken for those. */
static void guess_exchanges(struct records *records)
{
    struct traffic *known = &records->collectives;

    if (records->nodes || records->exchanges.flow_count > 0 || known->flow_count == 0)
        return;
    traffic_sort(&records->own);
    traffic_sort(known);
    if (2 * known->bytes > records->own.bytes + records->own.collective_bytes)
        traffic_add_all(&records->exchanges, known);
}

bool forms_read(struct records *records, const char *text, const struct table_shape *columns,
                struct error *error)
{
    struct traffic *traffic = &records->own;
    struct reading reading = {.records = records, .traffic = traffic, .sheet.rest = text};

    if (matrix_market_has_banner(text))
        return matrix_market_read(traffic, text, error);
    if (!read_own_mark(traffic, text, error) || !check_ends(text, error))
        return false;

    /* A recording may be given beside tables, and has its own columns. */
    reading.ignores_headers = columns->width > 0 && !traffic->states_rank_count;

    bool is_read =
        recognise_form(&reading.form, text, reading.ignores_headers ? columns : NULL, error) &&
        read_rows(&reading, error);
    if (is_read && reading.form.kind == FORM_TABLE)
        guess_exchanges(records);
    timeline_sort(&records->timeline);
    sheet_clear(&reading.sheet);
    return is_read;
}
