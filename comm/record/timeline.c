#include "comm/record/timeline.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum {
    MOST_SPANS = 2048, /* of a rank */
    LEAST_SPANS = 64,
    SPANS_OF_JOB = 1 << 21,
    FIRST_RESOLUTION = 1000,

    /* Between two rounds of one wait, such as two calls of MPI_Test: so many nanoseconds, and such
     * a part of the wait so far. */
    LONGEST_GAP = 500,
    GAPS_IN_A_WAIT = 256,
    SPECIAL_WAITS = -AWAITS_BLAME
};

/* It lasts until the next starts. */
struct span {
    int64_t start;
    int64_t waited;
    int64_t longest_wait; /* which was for `awaited` */
    uint64_t bytes;
    uint64_t messages;
    uint64_t longest_message; /* which went to `destination` */
    int awaited;
    int destination;
    int process;
};

struct timeline {
    int world_size;
    int room;
    int count;
    int first_unblamed;
    int64_t resolution;
    int waiters;
    bool has_just_waited; /* and has done nothing since */
    int64_t wait_start;
    int64_t noted;       /* the time up to which waiting is in the spans */
    struct span spans[]; /* and then the nanoseconds waited for each */
};

static int64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_REALTIME, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static int64_t *waited_for(const struct timeline *timeline, int awaited)
{
    return (int64_t *)&timeline->spans[timeline->room] + SPECIAL_WAITS + awaited;
}

static size_t measure(int room, int world_size)
{
    return sizeof(struct timeline) + (size_t)room * sizeof(struct span) +
           ((size_t)world_size + SPECIAL_WAITS) * sizeof(int64_t);
}

struct timeline *timeline_create(int world_size, int process)
{
    int share = SPANS_OF_JOB / world_size;
    int room = share > MOST_SPANS ? MOST_SPANS : share < LEAST_SPANS ? LEAST_SPANS : share;
    struct timeline *timeline = calloc(1, measure(room, world_size));

    if (!timeline)
        return NULL;
    *timeline = (struct timeline){
        .world_size = world_size, .room = room, .count = 1, .resolution = FIRST_RESOLUTION};
    timeline->noted = now();
    timeline->spans[0] = (struct span){.start = timeline->noted, .process = process};
    return timeline;
}

size_t timeline_size(const struct timeline *timeline)
{
    return measure(timeline->room, timeline->world_size);
}

static struct span *last_span(struct timeline *timeline)
{
    return &timeline->spans[timeline->count - 1];
}

static void merge(struct span *span, const struct span *next)
{
    span->waited += next->waited;
    span->bytes += next->bytes;
    if (next->longest_wait > span->longest_wait) {
        span->longest_wait = next->longest_wait;
        span->awaited = next->awaited;
    }
    if (next->messages > 0 && next->longest_message >= span->longest_message) {
        span->longest_message = next->longest_message;
        span->destination = next->destination;
    }
    span->messages += next->messages;
}

/* Moves are kept, unless there is no room for anything else. */
static void make_room(struct timeline *timeline)
{
    int64_t length = last_span(timeline)->start - timeline->spans->start;
    struct span *spans = timeline->spans;

    for (int64_t reach = 2 * timeline->resolution; timeline->count > timeline->room / 4 * 3;
         reach *= 2) {
        int kept = 0;

        for (int i = 1; i < timeline->count; i++)
            if (spans[i].start - spans[kept].start < reach &&
                (spans[i].process == spans[kept].process || reach > length))
                merge(&spans[kept], &spans[i]);
            else
                spans[++kept] = spans[i];
        timeline->count = kept + 1;
        timeline->resolution = reach <= length / LEAST_SPANS * 4 ? reach : timeline->resolution;
    }
    timeline->first_unblamed = 0;
}

/* The calendar may be set back. */
static void add_span(struct timeline *timeline, int64_t start, int process)
{
    if (timeline->count == timeline->room)
        make_room(timeline);
    start = start > last_span(timeline)->start ? start : last_span(timeline)->start;
    timeline->spans[timeline->count++] = (struct span){.start = start, .process = process};
}

static void start_span(struct timeline *timeline, int64_t start)
{
    if (start - last_span(timeline)->start >= timeline->resolution)
        add_span(timeline, start, last_span(timeline)->process);
}

/* The computing since the last wait gets its span only now that it is over. */
static void end_computing(struct timeline *timeline)
{
    if (timeline->has_just_waited)
        start_span(timeline, timeline->noted);
    timeline->has_just_waited = false;
}

void timeline_begin_wait(struct timeline *timeline)
{
    if (timeline->waiters++ > 0)
        return;

    int64_t time = now();
    if (timeline->has_just_waited &&
        time - timeline->noted <=
            LONGEST_GAP + (timeline->noted - timeline->wait_start) / GAPS_IN_A_WAIT)
        return;
    end_computing(timeline);
    start_span(timeline, time);
    timeline->wait_start = timeline->noted = time;
}

void timeline_end_wait(struct timeline *timeline, int awaited)
{
    if (--timeline->waiters > 0)
        return;

    struct span *span = last_span(timeline);
    int64_t time = now();
    if (time <= timeline->noted)
        return;
    if (awaited >= timeline->world_size)
        awaited = AWAITS_OTHER;
    if (time - timeline->wait_start > span->longest_wait) {
        span->longest_wait = time - timeline->wait_start;
        span->awaited = awaited;
    }
    span->waited += time - timeline->noted;
    *waited_for(timeline, awaited) += time - timeline->noted;
    timeline->noted = time;
    timeline->has_just_waited = true;
}

void timeline_blame(struct timeline *timeline, int awaited)
{
    if (*waited_for(timeline, AWAITS_BLAME) == 0)
        return;
    if (awaited >= timeline->world_size)
        awaited = AWAITS_OTHER;
    *waited_for(timeline, awaited) += *waited_for(timeline, AWAITS_BLAME);
    *waited_for(timeline, AWAITS_BLAME) = 0;
    for (int i = timeline->first_unblamed; i < timeline->count; i++)
        if (timeline->spans[i].awaited == AWAITS_BLAME)
            timeline->spans[i].awaited = awaited;
    timeline->first_unblamed = timeline->count - 1;
    /* A wait that follows at once is for another. */
    timeline->wait_start = timeline->noted;
    if (timeline->waiters == 0)
        start_span(timeline, timeline->noted);
}

void timeline_note_send(struct timeline *timeline, int destination, uint64_t bytes)
{
    if (timeline->waiters == 0) {
        end_computing(timeline);
        start_span(timeline, now());
    }
    merge(last_span(timeline),
          &(struct span){.bytes = bytes,
                         .messages = 1,
                         .longest_message = bytes,
                         .destination =
                             destination < timeline->world_size ? destination : AWAITS_OTHER});
}

void timeline_note_move(struct timeline *timeline, int process)
{
    timeline->waiters = 1;
    timeline_end_wait(timeline, AWAITS_COLLECTIVE);
    add_span(timeline, timeline->noted, process);
    timeline->waiters = 1;
}

int64_t timeline_end(struct timeline *timeline)
{
    timeline_blame(timeline, AWAITS_OTHER);
    end_computing(timeline);
    add_span(timeline, now(), last_span(timeline)->process);
    return timeline->spans->start;
}

static void write_rank(FILE *stream, bool is_there, int rank)
{
    if (is_there && rank >= 0)
        fprintf(stream, ",%d", rank);
    else
        fputs(!is_there ? ",-" : rank == AWAITS_COLLECTIVE ? ",*" : ",?", stream);
}

void timeline_write(const struct timeline *timeline, FILE *stream, int rank, int64_t origin)
{
    for (const struct span *span = timeline->spans; span + 1 < timeline->spans + timeline->count;
         span++) {
        int64_t length = span[1].start - span->start;

        fprintf(stream, "#span,%d,%" PRId64 ",%" PRId64 ",%" PRId64, rank, span->start - origin,
                length, span->waited < length ? span->waited : length);
        write_rank(stream, span->waited > 0, span->awaited);
        write_rank(stream, span->messages > 0, span->destination);
        fprintf(stream, ",%" PRIu64 ",%" PRIu64, span->bytes, span->messages);
        write_rank(stream, span->process >= 0, span->process);
        fputc('\n', stream);
    }
    for (int awaited = AWAITS_COLLECTIVE; awaited < timeline->world_size; awaited++) {
        if (*waited_for(timeline, awaited) == 0)
            continue;
        fprintf(stream, "#waited,%d", rank);
        write_rank(stream, true, awaited);
        fprintf(stream, ",%" PRId64 "\n", *waited_for(timeline, awaited));
    }
}
