#include "affinity/traffic/sheet.h"

#include "affinity/bounds.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <csv.h>
#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    MOST_NUMBER_LENGTH = 63
};

static char find_separator(const char *row)
{
    static const char by_strength[] = " ,;\t";
    const char *best = by_strength;

    for (bool is_quoted = false; *row && *row != '\n'; row++) {
        const char *found = isdigit((unsigned char)*row) ? NULL : strchr(by_strength, *row);

        is_quoted ^= *row == '"';
        best = found && !is_quoted && found > best ? found : best;
    }
    return *best;
}

/* Called by libcsv, with NULL for a cell that has nothing, not even quotes. */
static void add_cell(void *bytes, size_t length, void *context)
{
    struct sheet *sheet = context;
    char *cell = sheet->copy + sheet->used;

    if (!bytes && sheet->separator == ' ')
        return;
    memcpy(cell, bytes ? bytes : "", length);
    cell[length] = '\0';
    sheet->used += length + 1;
    cell = sheet->cells[sheet->padded_count++] = text_trim(cell);
    sheet->count = *cell ? sheet->padded_count : sheet->count;
}

/* Each line is parsed alone, as a title may have another separator than the table, or a stray
 * quote. */
static void split_row(struct sheet *sheet, const char *row, size_t length)
{
    struct csv_parser parser;

    sheet->separator = find_separator(row);
    sheet->padded_count = sheet->used = 0;
    csv_init(&parser, CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser, (unsigned char)sheet->separator);
    csv_set_blk_size(&parser, length + 2);
    if (csv_parse(&parser, row, length, add_cell, NULL, sheet) != length)
        allocated(NULL);
    csv_fini(&parser, add_cell, NULL, sheet);
    csv_free(&parser);
    if (sheet->separator == ' ' && length > 0 && row[length - 1] == ' ')
        add_cell("", 0, sheet);
}

bool sheet_next_row(struct sheet *sheet)
{
    for (sheet->count = 0; sheet->count == 0 && *sheet->rest;) {
        size_t length = strcspn(sheet->rest, "\n");

        if (length + 2 > sheet->room) {
            sheet->room = 2 * length + 2;
            sheet->copy = allocated(realloc(sheet->copy, sheet->room));
            sheet->cells = allocated(reallocarray(sheet->cells, sheet->room, sizeof *sheet->cells));
        }
        split_row(sheet, sheet->rest, length);
        sheet->rest += length + (sheet->rest[length] == '\n');
        sheet->line++;
    }
    return sheet->count > 0;
}

void sheet_clear(struct sheet *sheet)
{
    free(sheet->copy);
    free(sheet->cells);
    *sheet = (struct sheet){0};
}

const char *sheet_cell(const struct sheet *sheet, size_t column)
{
    return column < sheet->count ? sheet->cells[column] : "";
}

bool sheet_has_number(const struct sheet *sheet, size_t column)
{
    const char *cell = sheet_cell(sheet, column);

    return isdigit((unsigned char)cell[*cell && strchr("+-.", *cell)]);
}

bool sheet_cell_is(const struct sheet *sheet, size_t column, size_t number)
{
    struct error ignored;
    unsigned found = 0;

    return sheet_read_rank(sheet, column, &found, &ignored) && found == number;
}

bool sheet_is_comment(const struct sheet *sheet)
{
    const char *first = sheet_cell(sheet, 0);

    return *first == '#' &&
           !(strpbrk(first + 1, "/!?#") && !strchr(first, ' ') && sheet_has_number(sheet, 1));
}

/* The length of a separator of thousands at `text`, if just three digits follow it; else 0. */
static size_t measure_grouping(const char *text)
{
    static const char *const marks[] = {",",           ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf",
                                        "\xe2\x80\x99"};

    for (size_t i = 0; i < ARRAY_LENGTH(marks); i++) {
        const char *digits = text_after(text, marks[i]);

        if (digits && strspn(digits, "0123456789") == 3 && tolower((unsigned char)digits[3]) != 'e')
            return strlen(marks[i]);
    }
    return 0;
}

/* Copies the digits before any decimals, and moves past them. False if "1.234" could be either. */
static bool copy_whole_part(const char **cursor, char separator, char *plain)
{
    size_t length = strspn(*cursor, "0123456789");
    const char *first_mark = *cursor + length;
    size_t mark = length >= 1 && length <= 3 && **cursor != '0' ? measure_grouping(first_mark) : 0;
    bool is_alone = mark && strchr(".,", *first_mark) && !strpbrk(first_mark + 1, ".,");

    /* A file with commas between its cells has a decimal point. */
    if (is_alone && separator != ',')
        return false;
    if (is_alone && *first_mark == '.')
        mark = 0;
    strncat(plain, *cursor, length);
    for (*cursor = first_mark;
         mark && strncmp(*cursor, first_mark, mark) == 0 && measure_grouping(*cursor);
         *cursor += mark + 3)
        strncat(plain, *cursor + mark, 3);
    return true;
}

bool sheet_read_number(const struct sheet *sheet, size_t column, const char *unit, double *number,
                       struct error *error)
{
    const char *cell = sheet_cell(sheet, column);
    const char *cursor = cell + (*cell == '+');
    char plain[MOST_NUMBER_LENGTH + 1] = "";
    char *end = plain;

    if (sheet_has_number(sheet, column) && *cell != '-' && strlen(cell) <= MOST_NUMBER_LENGTH) {
        if (!copy_whole_part(&cursor, sheet->separator, plain))
            return error_malformed(
                error,
                "'%s' in column %zu may have decimals or thousands. Write it without a separator",
                text_quote(cell).text, column + 1);

        char *decimals = strchr(plain, '\0');
        snprintf(decimals, sizeof plain - strlen(plain), "%s", cursor);
        if (*decimals == ',')
            *decimals = '.';
        *number = strtod(plain, &end);
    }
    if (end > plain && *number < 1e30 && (!*end || (unit && text_is_word(end, unit))) &&
        !strpbrk(plain, "xX"))
        return true;
    if (!*cell)
        return error_malformed(error, "column %zu is empty. Give it a number", column + 1);
    return error_malformed(error, "'%s' in column %zu is no number from 0 up",
                           text_quote(cell).text, column + 1);
}

bool sheet_read_rank(const struct sheet *sheet, size_t column, unsigned *rank, struct error *error)
{
    double number;

    if (!sheet_read_number(sheet, column, NULL, &number, error))
        return false;
    if (number >= MOST_RANKS || number != floor(number))
        return error_malformed(error,
                               "'%s' in column %zu is no rank. Those are whole numbers below %d",
                               text_quote(sheet_cell(sheet, column)).text, column + 1, MOST_RANKS);
    *rank = (unsigned)number;
    return true;
}
