#include "affinity/explore/score.h"

#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define DIGITS "0123456789"

/* A copy of the text to look in. It is empty without a match. */
static char *copy_last_match(const regex_t *metric, const char *output)
{
    const char *found = "";
    size_t length = 0;
    regmatch_t matches[2];

    for (const char *at = output;
         *at &&
         regexec(metric, at, 2, matches, at > output && at[-1] != '\n' ? REG_NOTBOL : 0) == 0;
         at += matches[0].rm_eo > 0 ? matches[0].rm_eo : 1) {
        bool has_group = matches[1].rm_so >= 0;

        found = at + (has_group ? matches[1].rm_so : matches[0].rm_eo);
        length = has_group ? (size_t)(matches[1].rm_eo - matches[1].rm_so) : SIZE_MAX;
    }

    size_t line_length = strcspn(found, "\n");
    return allocated(strndup(found, length < line_length ? length : line_length));
}

/* NULL if there is none. A row of dots or dashes, as in "time ....12.5", is no part of it. */
static char *find_number(char *text)
{
    char *start = strpbrk(text, DIGITS);

    for (const char *mark = ".-"; start && *mark; mark++)
        if (start > text && start[-1] == *mark && (start == text + 1 || start[-2] != *mark))
            start--;
    return start;
}

/* Takes the commas out of 1,234.5 and 1,234,567, but not out of 1,234, which may have decimals. */
static void drop_thousands(char *number)
{
    char *first_comma = number + strspn(number, "-" DIGITS);
    char *end = first_comma;

    while (*end == ',' && strspn(end + 1, DIGITS) == 3)
        end += 4;
    if (end - first_comma > 4 || (*end == '.' && isdigit((unsigned char)end[1])))
        for (; end > first_comma; end -= 4)
            memmove(end - 4, end - 3, strlen(end - 3) + 1);
}

static bool goes_on_after(const char *end, const char *marks)
{
    return *end && strchr(marks, *end) && isdigit((unsigned char)end[1]);
}

/* It may have Fortran's exponent, as in 1.5D+03, or be a duration such as 1:02.5 or 1m2.5s. */
static bool read_number(char *number, double *value)
{
    char *end;

    drop_thousands(number);
    *value = strtod(number, &end);
    if (*end == 'D' || *end == 'd') {
        *end = 'e';
        *value = strtod(number, &end);
    }
    while (goes_on_after(end, ":m"))
        *value = 60 * *value + strtod(end + 1, &end);
    return !goes_on_after(end, ".,") && isfinite(*value);
}

bool score_find(const regex_t *metric, const char *output, double *score, struct error *error)
{
    char *text = copy_last_match(metric, output);
    char *number = find_number(text);
    struct quoted printed = text_quote(number ? number : "");
    bool is_read =
        number ? read_number(number, score) ||
                     error_unmet(error,
                                 "'%s', which is not clearly one number. Put a group round it in "
                                 "--metric, or print it without a comma",
                                 printed.text)
               : error_unmet(error, "no number for --metric");

    free(text);
    return is_read;
}
