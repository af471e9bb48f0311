#include "affinity/traffic/recognise.h"

#include "common/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_TABLE_WIDTH = 3,
    MOST_PLAIN_TABLE_WIDTH = 4
};

static const char *const column_names[COLUMN_COUNT][6] = {
    {"src", "source", "sender", "from"},
    {"dst", "dest", "destination", "receiver", "to"},
    {"bytes", "size", "volume"},
    {"messages", "msgs", "count"},
};

/* The rows as a matrix, of which the first row or column may only number the others. */
struct guess {
    size_t label_rows;
    size_t label_columns;
    unsigned first_label;
    bool has_wrong_label;
    bool has_diagonal;
};

/* Of the rows below the titles, in a text without a header. */
struct survey {
    size_t row_count;
    unsigned first_line;
    size_t width;
    size_t padded_width;
    size_t least_padded_width;
    size_t label_count; /* in the first row */
    bool has_corner;    /* before those labels */
    struct guess guesses[4];
    size_t title_width; /* of the last title, if that is rather a header that we cannot follow */
    unsigned title_line;
};

bool recognise_header(const struct sheet *sheet, struct table_shape *table)
{
    struct table_shape found = {.width = sheet->padded_count};

    for (enum column kind = 0; kind < COLUMN_COUNT; kind++) {
        found.columns[kind] = SIZE_MAX;
        for (size_t column = sheet->count; column-- > 0;)
            for (const char *const *name = column_names[kind]; *name; name++)
                if (text_is_word(sheet->cells[column] + (*sheet->cells[column] == '#'), *name))
                    found.columns[kind] = column;
        if (found.columns[kind] == SIZE_MAX && kind != COLUMN_MESSAGES)
            return false;
    }
    *table = found;
    return true;
}

/* As "total_bytes" or "Source rank" does. */
static bool mentions(const char *cell, enum column kind)
{
    for (const char *const *name = column_names[kind]; *name; name++)
        for (const char *at = cell; (at = strcasestr(at, *name)); at++)
            if ((at == cell || !isalpha((unsigned char)at[-1])) &&
                !isalpha((unsigned char)at[strlen(*name)]))
                return true;
    return false;
}

/* Where blanks part the cells, one such word is only a title's, as in "Bytes per pair". */
static bool hints_at_other_order(const struct sheet *sheet)
{
    size_t misplaced = 0;

    for (size_t column = 0; column < sheet->count && column < COLUMN_COUNT; column++)
        for (enum column kind = 0; kind < COLUMN_COUNT; kind++)
            misplaced += mentions(sheet->cells[column], kind) &&
                         !mentions(sheet->cells[column], (enum column)column);
    return misplaced > (sheet->separator == ' ');
}

static bool is_open_mpis(const struct sheet *sheet)
{
    const char *first = sheet_cell(sheet, 0);

    return strstr(first, "POINT TO POINT") || strcmp(sheet_cell(sheet, 1), "POINT") == 0 ||
           (strlen(first) == 1 && strchr("EI", *first) && sheet_has_number(sheet, 1) &&
            sheet_has_number(sheet, 3));
}

static bool is_date_or_time(const char *cell)
{
    size_t digits = strspn(cell, "0123456789");

    return digits > 0 && cell[digits] && strchr("-:/", cell[digits]);
}

/* A title has no more numbers than words, and no cells like "0,x,y". */
static bool looks_like_data(const struct sheet *sheet)
{
    size_t numbers = 0;
    size_t words = 0;
    unsigned rank;

    for (size_t column = 0; column < sheet->count; column++) {
        bool is_number = sheet_has_number(sheet, column) && !is_date_or_time(sheet->cells[column]);

        numbers += is_number;
        words += !is_number && *sheet->cells[column];
    }
    return (numbers > words && sheet->padded_count > 1) ||
           (sheet->separator != ' ' && sheet->count >= LEAST_TABLE_WIDTH &&
            text_to_number(sheet->cells[0], UINT32_MAX, &rank));
}

/* The length of "0 1 2 ..." or "1 2 3 ..." from `first` to the row's end; 0 for any other row. */
static size_t count_labels(const struct sheet *sheet, size_t first)
{
    size_t first_label = sheet_cell_is(sheet, first, 1);

    for (size_t column = first; column < sheet->count; column++)
        if (!sheet_cell_is(sheet, column, first_label + column - first))
            return 0;
    return sheet->count > first + 1 ? sheet->count - first : 0;
}

static void check_guess(struct guess *guess, const struct sheet *sheet, size_t row)
{
    if (row < guess->label_rows || guess->has_wrong_label)
        return;
    row -= guess->label_rows;
    if (row == 0)
        guess->first_label = sheet_cell_is(sheet, 0, 1);
    guess->has_wrong_label |=
        guess->label_columns > 0 && !sheet_cell_is(sheet, 0, guess->first_label + row);
    guess->has_diagonal |= strtod(sheet_cell(sheet, guess->label_columns + row), NULL) != 0;
}

static void count_row(struct survey *survey, const struct sheet *sheet)
{
    if (survey->row_count == 0) {
        bool starts_with_word = !sheet_has_number(sheet, 0);

        survey->first_line = sheet->line;
        survey->label_count = count_labels(sheet, starts_with_word);
        survey->has_corner = starts_with_word && survey->label_count > 0;
    }
    if (sheet->count > survey->width)
        survey->width = sheet->count;
    if (sheet->padded_count > survey->padded_width)
        survey->padded_width = sheet->padded_count;
    if (sheet->padded_count < survey->least_padded_width)
        survey->least_padded_width = sheet->padded_count;
    for (size_t i = 0; i < ARRAY_LENGTH(survey->guesses); i++)
        check_guess(&survey->guesses[i], sheet, survey->row_count);
    survey->row_count++;
}

/* True if a header settles the form. Else it takes all rows to tell a table from a matrix. */
static bool look_through(struct survey *survey, struct sheet *sheet, struct form *form)
{
    while (sheet_next_row(sheet)) {
        if (survey->row_count <= 1 && recognise_header(sheet, &form->table)) {
            form->first_line = sheet->line + 1;
            return true;
        }
        if (survey->row_count == 0 && is_open_mpis(sheet)) {
            *form = (struct form){.kind = FORM_OPEN_MPI, .first_line = sheet->line};
            return true;
        }
        if (sheet_is_comment(sheet))
            continue;
        if (survey->row_count > 0 || looks_like_data(sheet)) {
            count_row(survey, sheet);
        } else {
            survey->title_width = hints_at_other_order(sheet) ? sheet->count : 0;
            survey->title_line = sheet->line;
        }
    }
    return false;
}

/* Empty cells at the ends of the rows may be zeros, or a spreadsheet's padding. */
static bool is_square(const struct survey *survey, const struct guess *guess)
{
    size_t size = survey->row_count - guess->label_rows;

    return !guess->has_wrong_label && (guess->label_rows == 0 || survey->label_count == size) &&
           survey->width <= guess->label_columns + size &&
           guess->label_columns + size <= survey->padded_width;
}

/* NULL for a table. Rows as wide as a table's are a matrix only if no rank sends to itself. A guess
 * that does not fit is for what can be no table: reading it will show the faulty line. */
static const struct guess *find_matrix(const struct survey *survey)
{
    const struct guess *fully_labelled = &survey->guesses[0];
    const struct guess *plain = &survey->guesses[ARRAY_LENGTH(survey->guesses) - 1];

    if (survey->has_corner)
        return fully_labelled;
    for (const struct guess *guess = fully_labelled; guess <= plain; guess++)
        if (is_square(survey, guess) && !guess->has_diagonal)
            return guess;
    if (survey->width >= LEAST_TABLE_WIDTH && survey->width <= MOST_PLAIN_TABLE_WIDTH)
        return NULL;
    for (const struct guess *guess = fully_labelled; guess <= plain; guess++)
        if (is_square(survey, guess))
            return guess;
    return survey->width > MOST_PLAIN_TABLE_WIDTH ? plain : NULL;
}

static bool conclude(const struct survey *survey, struct form *form, struct error *error)
{
    const struct guess *matrix = find_matrix(survey);

    form->first_line = survey->first_line;
    if (matrix) {
        form->kind = FORM_MATRIX;
        form->first_line += (unsigned)matrix->label_rows;
        form->matrix = (struct matrix_shape){.size = matrix->label_rows > 0 ? survey->label_count
                                                                            : survey->row_count,
                                             .label_columns = matrix->label_columns,
                                             .first_label = matrix->first_label};
        return matrix->label_rows == 0 || survey->row_count - 1 == survey->label_count ||
               error_malformed(error,
                               "line %u: this numbers %zu columns, and %zu rows follow. Give each "
                               "rank a row and a column",
                               survey->first_line, survey->label_count, survey->row_count - 1);
    }
    form->table = (struct table_shape){{0, 1, 2, 3}, survey->least_padded_width};
    if (form->table.width < LEAST_TABLE_WIDTH)
        form->table.width = LEAST_TABLE_WIDTH;
    return survey->title_width != survey->width ||
           error_malformed(error,
                           "line %u: it is not clear from these names which column is which. Call "
                           "them src, dst and bytes",
                           survey->title_line);
}

bool recognise_form(struct form *form, const char *text, struct error *error)
{
    struct sheet sheet = {.rest = text};
    struct survey survey = {.least_padded_width = SIZE_MAX,
                            .guesses = {{.label_rows = 1, .label_columns = 1},
                                        {.label_rows = 1},
                                        {.label_columns = 1}}};

    *form = (struct form){.kind = FORM_TABLE};

    bool is_settled = look_through(&survey, &sheet, form);
    unsigned last_line = sheet.line + (sheet.line == 0);
    sheet_clear(&sheet);
    if (!is_settled && survey.row_count == 0)
        return error_malformed(error,
                               "line %u: there is no traffic up to here. Write the line "
                               "src,dst,bytes and then a row for each pair",
                               last_line);
    return is_settled || conclude(&survey, form, error);
}
