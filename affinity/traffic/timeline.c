#include "affinity/traffic/timeline.h"

#include "affinity/bounds.h"
#include "affinity/traffic/allocate.h"

#include <string.h>

static bool read_rank(const struct sheet *sheet, size_t column, unsigned rank_count, unsigned *rank,
                      struct error *error)
{
    return sheet_read_rank(sheet, column, rank, error) &&
           (*rank < rank_count ||
            error_malformed(error, "the file is of %u ranks, and this row has a higher one",
                            rank_count));
}

static bool read_party(const struct sheet *sheet, size_t column, unsigned rank_count, int *party,
                       struct error *error)
{
    static const char marks[] = "-*?";
    const char *cell = sheet_cell(sheet, column);
    unsigned rank = 0;

    if (strlen(cell) == 1 && strchr(marks, *cell)) {
        *party = PARTY_NONE + (int)(strchr(marks, *cell) - marks);
        return true;
    }

    bool is_read = read_rank(sheet, column, rank_count, &rank, error);
    *party = (int)rank;
    return is_read;
}

static bool read_time(const struct sheet *sheet, size_t column, double *seconds,
                      struct error *error)
{
    bool is_read = sheet_read_number(sheet, column, NULL, seconds, error);

    *seconds /= 1e9;
    return is_read;
}

bool timeline_read_span(struct timeline *timeline, const struct sheet *sheet, unsigned rank_count,
                        struct error *error)
{
    struct timed_span span = {0};

    if (!read_rank(sheet, 1, rank_count, &span.rank, error) ||
        !read_time(sheet, 2, &span.start, error) || !read_time(sheet, 3, &span.length, error) ||
        !read_time(sheet, 4, &span.waited, error) ||
        !read_party(sheet, 5, rank_count, &span.awaited, error) ||
        !read_party(sheet, 6, rank_count, &span.destination, error) ||
        !sheet_read_number(sheet, 7, NULL, &span.bytes, error) ||
        !sheet_read_number(sheet, 8, NULL, &span.messages, error) ||
        !read_party(sheet, 9, MOST_RANKS, &span.process, error))
        return false;
    if (span.waited > span.length)
        return error_malformed(error, "this span has waited for longer than it lasts");
    timeline->spans = grow(timeline->spans, timeline->span_count, sizeof span);
    timeline->spans[timeline->span_count++] = span;
    return true;
}

bool timeline_read_wait(struct timeline *timeline, const struct sheet *sheet, unsigned rank_count,
                        struct error *error)
{
    struct wait wait = {0};

    if (!read_rank(sheet, 1, rank_count, &wait.rank, error) ||
        !read_party(sheet, 2, rank_count, &wait.awaited, error) ||
        !read_time(sheet, 3, &wait.seconds, error))
        return false;
    timeline->waits = grow(timeline->waits, timeline->wait_count, sizeof wait);
    timeline->waits[timeline->wait_count++] = wait;
    return true;
}

static int compare_numbers(double left, double right)
{
    return (left > right) - (left < right);
}

static int compare_spans(const void *left_pointer, const void *right_pointer)
{
    const struct timed_span *left = left_pointer;
    const struct timed_span *right = right_pointer;

    if (left->rank != right->rank)
        return compare_numbers(left->rank, right->rank);
    return left->start != right->start ? compare_numbers(left->start, right->start)
                                       : compare_numbers(left->length, right->length);
}

static int compare_waits(const void *left_pointer, const void *right_pointer)
{
    const struct wait *left = left_pointer;
    const struct wait *right = right_pointer;

    return left->rank != right->rank ? compare_numbers(left->rank, right->rank)
                                     : compare_numbers(right->seconds, left->seconds);
}

void timeline_sort(struct timeline *timeline)
{
    if (timeline->span_count > 0)
        qsort(timeline->spans, timeline->span_count, sizeof *timeline->spans, compare_spans);
    if (timeline->wait_count > 0)
        qsort(timeline->waits, timeline->wait_count, sizeof *timeline->waits, compare_waits);
}

void timeline_clear(struct timeline *timeline)
{
    free(timeline->spans);
    free(timeline->waits);
    *timeline = (struct timeline){0};
}

struct party party_name(int party)
{
    struct party name;

    if (party >= 0)
        snprintf(name.text, sizeof name.text, "rank %d", party);
    else
        snprintf(name.text, sizeof name.text, "%s",
                 party == PARTY_COLLECTIVE ? "collectives" : "something else");
    return name;
}

struct waiting *timeline_sum(const struct timeline *timeline, unsigned rank_count)
{
    struct waiting *ranks = allocate(rank_count, sizeof *ranks);

    for (size_t i = 0; i < timeline->span_count; i++) {
        ranks[timeline->spans[i].rank].seconds += timeline->spans[i].length;
        ranks[timeline->spans[i].rank].waited += timeline->spans[i].waited;
    }
    for (size_t i = 0; i < timeline->wait_count; i++) {
        const struct wait *wait = &timeline->waits[i];
        struct waiting *rank = &ranks[wait->rank];

        if (rank->wait_count++ == 0)
            rank->waits = wait;
        if (wait->awaited == PARTY_COLLECTIVE)
            rank->in_collectives += wait->seconds;
    }
    return ranks;
}
