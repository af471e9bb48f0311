#include "affinity/traffic/recognise.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_TABLE_WIDTH = 3,
    MOST_PLAIN_TABLE_WIDTH = 4
};

/* The rows as a matrix, of which the first row or column may only number the others. */
struct guess {
    size_t label_rows;
    size_t label_columns;
    unsigned first_label;
    bool has_wrong_label;
    bool has_diagonal;
};

/* The row above the data that is most likely to name its columns, though not with our own names. */
struct title {
    struct words names;
    unsigned line;
    char separator;
    bool is_comment;
    bool starts_with_ranks;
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
    char separator; /* of the first row */
    struct title title;
};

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
        survey->separator = sheet->separator;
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

/* The last title counts, but one that starts with the ranks yields only to another such, and a
 * comment counts only if it is one. */
static void note_title(struct title *title, const struct sheet *sheet)
{
    struct title found = {
        .line = sheet->line, .separator = sheet->separator, .is_comment = sheet_is_comment(sheet)};

    header_take_names(&found.names, sheet);
    found.starts_with_ranks = header_starts_with_ranks(&found.names);
    if (found.starts_with_ranks || (!title->starts_with_ranks && !found.is_comment)) {
        words_clear(&title->names);
        *title = found;
    } else {
        words_clear(&found.names);
    }
}

static bool is_first_row_of(const struct table_shape *table, const struct sheet *sheet)
{
    return !sheet_is_comment(sheet) &&
           (looks_like_data(sheet) ||
            (sheet_has_number(sheet, table->columns[COLUMN_SOURCE]) &&
             sheet_has_number(sheet, table->columns[COLUMN_DESTINATION]) &&
             sheet_has_number(sheet, table->columns[COLUMN_BYTES])));
}

/* True if a header, or the user, settles the form. Else it takes all rows to tell a table from a
 * matrix. */
static bool look_through(struct survey *survey, struct sheet *sheet,
                         const struct table_shape *columns, struct form *form)
{
    while (sheet_next_row(sheet)) {
        if (!columns && survey->row_count <= 1 && header_read(sheet, &form->table)) {
            form->first_line = sheet->line + 1;
            return true;
        }
        if (survey->row_count == 0 && is_open_mpis(sheet)) {
            *form = (struct form){.kind = FORM_OPEN_MPI, .first_line = sheet->line};
            return true;
        }
        if (columns && is_first_row_of(columns, sheet)) {
            *form = (struct form){.kind = FORM_TABLE, .first_line = sheet->line, .table = *columns};
            return true;
        }
        if (!sheet_is_comment(sheet) && (survey->row_count > 0 || looks_like_data(sheet)))
            count_row(survey, sheet);
        else if (survey->row_count == 0)
            note_title(&survey->title, sheet);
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

/* Then the rows are a table, even if they happen to be square. Prose may start so too. */
static bool has_title_of_ranks(const struct survey *survey)
{
    const struct title *title = &survey->title;
    bool may_be_prose = title->is_comment || title->separator == ' ';

    return title->starts_with_ranks && (!may_be_prose || title->names.count == survey->width);
}

/* A header has a cell for each column. Where blanks part the cells, so may a title such as "Bytes
 * per pair"; and one such as "LULESH, 27 ranks, run 3" shows itself by a number. */
static bool has_header(const struct survey *survey)
{
    const struct title *title = &survey->title;
    bool has_number = false;

    if (has_title_of_ranks(survey))
        return true;
    if (title->names.count != survey->width)
        return false;
    for (size_t i = 0; i < title->names.count; i++)
        has_number |= strspn(title->names.items[i], "0123456789") > 0;
    return header_count_misplaced(&title->names) > (title->separator == ' ') ||
           (title->separator != ' ' && title->separator == survey->separator && !has_number);
}

static bool conclude(const struct survey *survey, struct form *form, struct error *error)
{
    const struct guess *matrix = has_title_of_ranks(survey) ? NULL : find_matrix(survey);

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
    form->table = (struct table_shape){{0, 1, 2, 3}, survey->least_padded_width, 1};
    if (form->table.width < LEAST_TABLE_WIDTH)
        form->table.width = LEAST_TABLE_WIDTH;
    if (!has_header(survey) || header_is_in_order(&survey->title.names, &form->table.unit))
        return true;
    header_refuse(&survey->title.names, error);
    return error_malformed(error, "line %u: %s", survey->title.line, error->text);
}

bool recognise_form(struct form *form, const char *text, const struct table_shape *columns,
                    struct error *error)
{
    struct sheet sheet = {.rest = text};
    struct survey survey = {.least_padded_width = SIZE_MAX,
                            .guesses = {{.label_rows = 1, .label_columns = 1},
                                        {.label_rows = 1},
                                        {.label_columns = 1}}};

    *form = (struct form){.kind = FORM_TABLE};

    bool is_known = look_through(&survey, &sheet, columns, form);
    if (!is_known && survey.row_count == 0)
        error_malformed(error,
                        "line %u: there is no traffic up to here. Write the line src,dst,bytes and "
                        "then a row for each pair",
                        sheet.line + (sheet.line == 0));
    else if (!is_known)
        is_known = conclude(&survey, form, error);
    sheet_clear(&sheet);
    words_clear(&survey.title.names);
    return is_known;
}
