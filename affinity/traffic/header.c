#include "affinity/traffic/header.h"

#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <ctype.h>
#include <string.h>

#define KNOWN_NAMES "src, dst, bytes (or a unit: kB, KiB, MB, MiB, GB, GiB) and messages"

enum {
    MOST_NAMES_SHOWN = 12,
    MOST_COMMENTS_BELOW_HEADER = 32
};

/* Each list is of words between blanks. These name a column wherever it stands. */
static const char *const own_names[COLUMN_COUNT] = {" src source sender from ",
                                                    " dst dest destination receiver to ",
                                                    " bytes size volume ", " messages msgs count "};

/* These are clear only in the usual place. */
static const char *const usual_names[COLUMN_COUNT] = {
    " i row rank origin send ", " j col column peer partner target recv neighbor neighbour ",
    " byte nbytes weight value traffic ", " calls nmsgs "};

/* These may stand beside a name, and add nothing to it. */
static const char fillers[] =
    " rank id process proc task pe mpi total sum sent in of n num number ";

/* KB is missing, as it means 1000 to some and 1024 to others. Letter case tells MB from Mb. */
static const struct {
    const char *spellings;
    double bytes;
} units[] = {
    {" B ", 1},
    {" kB ", 1e3},
    {" MB ", 1e6},
    {" GB ", 1e9},
    {" TB ", 1e12},
    {" KiB kiB kib KIB ", 0x1p10},
    {" MiB mib MIB ", 0x1p20},
    {" GiB gib GIB ", 0x1p30},
    {" TiB tib TIB ", 0x1p40},
};

/* What the words of a name say about one kind of column. */
struct meaning {
    unsigned word_count;
    unsigned own_count;
    unsigned usual_count;
    unsigned unknown_count;
    double unit; /* 0 if it names none */
};

/* Copies the next word between blanks, and moves past it. "srcRank" has two, but "KiB" one. */
static bool next_word(const char **cursor, struct quoted *word)
{
    const char *start = *cursor + strspn(*cursor, " _-.()[]#");
    size_t length = strcspn(start, " _-.()[]#");

    for (size_t i = 3; i < length; i++)
        if (islower((unsigned char)start[i - 1]) && isupper((unsigned char)start[i]))
            length = i;
    snprintf(word->text, sizeof word->text, " %.*s ", (int)length, start);
    *cursor = start + length;
    return length > 0;
}

static double find_unit(const char *word)
{
    for (size_t i = 0; i < ARRAY_LENGTH(units); i++)
        if (strstr(units[i].spellings, word))
            return units[i].bytes;
    return 0;
}

static struct meaning find_meaning(const char *name, enum column kind)
{
    struct meaning meaning = {0};

    for (struct quoted word; next_word(&name, &word); meaning.word_count++) {
        if (strcasestr(own_names[kind], word.text))
            meaning.own_count++;
        else if (strcasestr(usual_names[kind], word.text))
            meaning.usual_count++;
        else if (kind == COLUMN_BYTES && meaning.unit == 0 && find_unit(word.text) > 0)
            meaning.unit = find_unit(word.text);
        else if (!strcasestr(fillers, word.text))
            meaning.unknown_count++;
    }
    return meaning;
}

static bool is_known(struct meaning meaning)
{
    return meaning.unknown_count == 0 &&
           (meaning.own_count + meaning.usual_count > 0 || meaning.unit > 0);
}

/* A plain name comes before one with a unit, as in src,dst,MB,bytes. */
static size_t find_column(const struct words *names, enum column kind)
{
    size_t with_unit = SIZE_MAX;

    for (size_t column = 0; column < names->count; column++) {
        struct meaning meaning = find_meaning(names->items[column], kind);

        if (meaning.word_count == 1 && meaning.own_count == 1)
            return column;
        if (with_unit == SIZE_MAX && meaning.unit > 0 && is_known(meaning))
            with_unit = column;
    }
    return with_unit;
}

static double unit_of(const char *name)
{
    double unit = find_meaning(name, COLUMN_BYTES).unit;

    return unit > 0 ? unit : 1;
}

static bool find_columns(const struct words *names, size_t width, struct table_shape *table)
{
    struct table_shape found = {.width = width};

    for (enum column kind = 0; kind < COLUMN_COUNT; kind++) {
        found.columns[kind] = find_column(names, kind);
        if (found.columns[kind] == SIZE_MAX && kind != COLUMN_MESSAGES)
            return false;
    }
    found.unit = unit_of(names->items[found.columns[COLUMN_BYTES]]);
    *table = found;
    return true;
}

static size_t count_cells_below(const struct sheet *sheet)
{
    struct sheet below = {.rest = sheet->rest};

    for (int i = 0; i < MOST_COMMENTS_BELOW_HEADER; i++)
        if (!sheet_next_row(&below) || !sheet_is_comment(&below))
            break;

    size_t count = below.count;
    sheet_clear(&below);
    return count;
}

/* A lone # is the mark that numpy puts before a header, unless the rows have a cell for it: then it
 * names a column of running numbers. Where blanks part the cells, "size (KiB)" is still one. */
void header_take_names(struct words *names, const struct sheet *sheet)
{
    words_clear(names);
    for (size_t column = 0; column < sheet->count; column++) {
        const char *name = sheet->cells[column];
        const char *next = sheet_cell(sheet, column + 1);

        if (sheet->separator == ' ' && (*next == '(' || *next == '[')) {
            words_add_format(names, "%s %s", name, next);
            column++;
        } else {
            words_add(names, name);
        }
    }
    if (names->incomplete)
        allocated(NULL);
    if (names->count > COLUMN_MESSAGES && strcmp(names->items[0], "#") == 0 &&
        count_cells_below(sheet) == names->count - 1)
        words_remove(names, 0);
}

bool header_read(const struct sheet *sheet, struct table_shape *table)
{
    struct words names = {0};

    header_take_names(&names, sheet);

    bool is_header = find_columns(&names, names.count + sheet->padded_count - sheet->count, table);
    words_clear(&names);
    return is_header;
}

static bool are_first_known(const struct words *names, size_t count)
{
    for (size_t column = 0; column < count && column < names->count; column++)
        if (!is_known(find_meaning(names->items[column], (enum column)column)))
            return false;
    return names->count > COLUMN_BYTES;
}

bool header_is_in_order(const struct words *names, double *unit)
{
    if (!are_first_known(names, COLUMN_COUNT))
        return false;
    *unit = unit_of(names->items[COLUMN_BYTES]);
    return true;
}

bool header_starts_with_ranks(const struct words *names)
{
    return are_first_known(names, COLUMN_BYTES);
}

size_t header_count_misplaced(const struct words *names)
{
    size_t misplaced = 0;

    for (size_t column = 0; column < names->count && column < COLUMN_COUNT; column++)
        for (enum column kind = 0; kind < COLUMN_COUNT; kind++)
            misplaced += find_meaning(names->items[column], kind).own_count > 0 &&
                         find_meaning(names->items[column], (enum column)column).own_count == 0;
    return misplaced;
}

bool header_refuse(const struct words *names, struct error *error)
{
    bool has_kilobytes = false;

    error_malformed(error, "it is not clear from these names what each column holds: ");
    for (size_t i = 0; i < names->count && i < MOST_NAMES_SHOWN; i++) {
        error_append(error, "%s'%.40s'", i ? ", " : "", text_quote(names->items[i]).text);
        has_kilobytes |= strcasestr(names->items[i], "kb") != NULL;
    }
    error_append(error,
                 "%s. Change them in the file to " KNOWN_NAMES
                 ", or give lama traffic such names in order, as in "
                 "--columns=src,dst,messages,bytes",
                 has_kilobytes ? " (KB may be 1000 or 1024 bytes)" : "");
    return false;
}

static bool is_used(const struct table_shape *table, size_t column)
{
    for (enum column kind = 0; kind < COLUMN_COUNT; kind++)
        if (table->columns[kind] == column)
            return true;
    return false;
}

bool header_parse_option(const char *text, struct table_shape *table, struct error *error)
{
    struct sheet sheet = {.rest = text};
    bool is_parsed = sheet_next_row(&sheet) && header_read(&sheet, table);

    for (size_t column = 0; is_parsed && column < sheet.count; column++)
        is_parsed = is_used(table, column) || strcmp(sheet.cells[column], "-") == 0;
    sheet_clear(&sheet);
    return is_parsed ||
           error_malformed(error, "name the table's columns in order, with " KNOWN_NAMES
                                  " once each, and - for any other, as in src,dst,-,bytes");
}
