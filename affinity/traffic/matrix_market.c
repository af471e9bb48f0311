#include "affinity/traffic/matrix_market.h"

#include "affinity/bounds.h"
#include "affinity/traffic/sheet.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

/* The format has two percent signs, but printf() leaves one of them, and that is common. */
#define BANNER "%MatrixMarket"

struct market {
    struct sheet sheet;
    bool is_array;     /* all entries, column by column, without their indexes */
    bool is_pattern;   /* indexes without values */
    bool is_symmetric; /* one triangle stands for both */
    unsigned size;
    uint64_t entry_count;
    struct flow next; /* of an array */
};

bool matrix_market_has_banner(const char *text)
{
    return strcasestr(text, BANNER) != NULL;
}

static bool skip_titles(struct sheet *sheet, const char *banner, struct error *error)
{
    while (sheet_next_row(sheet) && sheet->rest <= banner)
        if (sheet_has_number(sheet, 0) && sheet_has_number(sheet, 1))
            return error_malformed(error, "this row stands above the banner of a Matrix Market "
                                          "file. Give it in a file of its own");
    return true;
}

static bool read_banner(struct market *market, const char *banner, struct error *error)
{
    char object[16] = "";
    char format[16] = "";
    char field[16] = "";
    char symmetry[16] = "";

    sscanf(banner + strlen(BANNER),
           "%*[ \t,;]%15[A-Za-z]%*[ \t,;]%15[A-Za-z]%*[ \t,;]%15[A-Za-z]%*[ \t,;]%15[A-Za-z]",
           object, format, field, symmetry);
    market->is_array = text_is_word(format, "array");
    market->is_pattern = text_is_word(field, "pattern") && !market->is_array;
    market->is_symmetric = text_is_word(symmetry, "symmetric");
    return (text_is_word(object, "matrix") &&
            (market->is_array || text_is_word(format, "coordinate")) &&
            (market->is_pattern || text_is_word(field, "real") || text_is_word(field, "integer")) &&
            (market->is_symmetric || text_is_word(symmetry, "general"))) ||
           error_malformed(error, "this kind of Matrix Market file holds no traffic. Write a "
                                  "matrix that is real, integer or a pattern, and general or "
                                  "symmetric");
}

static bool next_row(struct sheet *sheet)
{
    while (sheet_next_row(sheet))
        if (*sheet_cell(sheet, 0) != '%')
            return true;
    return false;
}

static bool read_size(struct market *market, struct error *error)
{
    const struct sheet *sheet = &market->sheet;
    unsigned column_count;
    unsigned entry_count = 0;

    if (!next_row(&market->sheet) || sheet->count != (market->is_array ? 2 : 3) ||
        !text_to_number(sheet->cells[0], MOST_RANKS, &market->size) ||
        !text_to_number(sheet->cells[1], MOST_RANKS, &column_count) ||
        (!market->is_array && !text_to_number(sheet->cells[2], UINT32_MAX, &entry_count)))
        return error_malformed(error, "this must be the size line. Write %s, for at most %d ranks",
                               market->is_array ? "ROWS COLUMNS" : "ROWS COLUMNS ENTRIES",
                               MOST_RANKS);
    if (column_count != market->size)
        return error_malformed(
            error, "the matrix has %u rows and %u columns. Give each rank a row and a column",
            market->size, column_count);

    uint64_t size = market->size;
    uint64_t array_count = market->is_symmetric ? size * (size + 1) / 2 : size * size;
    market->entry_count = market->is_array ? array_count : entry_count;
    return true;
}

static bool read_index(const struct market *market, size_t column, unsigned *rank,
                       struct error *error)
{
    const char *cell = sheet_cell(&market->sheet, column);

    if (!text_to_number(cell, market->size, rank) || *rank == 0)
        return error_malformed(error,
                               "'%s' in column %zu is no index. Number the ranks from 1 to %u",
                               text_quote(cell).text, column + 1, market->size);
    --*rank;
    return true;
}

/* The format has a decimal point and no separator of thousands, so 1.234 is not in doubt. */
static bool read_value(const struct sheet *sheet, double *bytes, struct error *error)
{
    const char *cell = sheet_cell(sheet, sheet->count - 1);
    char *end;

    *bytes = strtod(cell, &end);
    return (!*end && *bytes >= 0 && *bytes < 1e30) ||
           error_malformed(error, "'%s' in column %zu is no number from 0 up",
                           text_quote(cell).text, sheet->count);
}

static bool read_entry(struct market *market, struct traffic *traffic, struct error *error)
{
    size_t width = market->is_array ? 1 : market->is_pattern ? 2 : 3;
    struct flow flow = {market->next.source, market->next.destination, 1, 0};

    if (market->sheet.count != width)
        return error_malformed(error, "this row has %zu cell%s. The banner asks for %zu",
                               market->sheet.count, text_plural(market->sheet.count), width);
    if (!market->is_array && (!read_index(market, 0, &flow.source, error) ||
                              !read_index(market, 1, &flow.destination, error)))
        return false;
    if (!market->is_pattern && !read_value(&market->sheet, &flow.bytes, error))
        return false;
    traffic_add(traffic, flow);
    if (market->is_symmetric)
        traffic_add(traffic, (struct flow){flow.destination, flow.source, flow.bytes, 0});
    if (market->is_array && ++market->next.source == market->size) {
        market->next.destination++;
        market->next.source = market->is_symmetric ? market->next.destination : 0;
    }
    return true;
}

static bool read_entries(struct market *market, struct traffic *traffic, struct error *error)
{
    unsigned long long count = 0;

    for (; next_row(&market->sheet); count++) {
        if (count == market->entry_count)
            return error_malformed(
                error, "the size line has %llu entries, and here is one more. Correct it", count);
        if (!read_entry(market, traffic, error))
            return false;
    }
    return count == market->entry_count ||
           error_malformed(error,
                           "the file ends after %llu of its %llu entries, so it was cut short. "
                           "Copy it again, or correct its size line",
                           count, (unsigned long long)market->entry_count);
}

bool matrix_market_read(struct traffic *traffic, const char *text, struct error *error)
{
    struct market market = {.sheet.rest = text};
    const char *banner = strcasestr(text, BANNER);
    bool is_read = skip_titles(&market.sheet, banner, error) &&
                   read_banner(&market, banner, error) && read_size(&market, error) &&
                   read_entries(&market, traffic, error);

    if (!is_read)
        error_malformed(error, "line %u: %s", market.sheet.line, error->text);
    traffic->rank_count = market.size;
    traffic->states_rank_count = true;
    sheet_clear(&market.sheet);
    return is_read;
}
