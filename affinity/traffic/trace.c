#include "affinity/traffic/trace.h"

#include "affinity/report/markup.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <math.h>

#define NEARLY_ALL 0.95

/* The viewers take these for the system's ids, of which 0 is special, and a thread's is no
 * process's. */
enum {
    RANKS_ID = 1,
    LOADS_ID,
    FIRST_RANK_ID,
    LOAD_STEPS = 200
};

static void begin_event(FILE *stream, char phase, const char *name, const struct timed_span *span)
{
    fprintf(stream, ",\n{\"ph\": \"%c\", \"name\": \"%s\", \"pid\": %d, \"tid\": %u, \"ts\": %.3f",
            phase, name, RANKS_ID, FIRST_RANK_ID + span->rank, 1e6 * span->start);
}

static void write_name(FILE *stream, const struct records *records, const struct timed_span *span)
{
    const char *node =
        span->rank < records->named_ranks && span->process < 0 ? records->nodes[span->rank] : NULL;
    char *name =
        allocated(text_format("rank %u%s%s", span->rank, node ? " on " : "", node ? node : ""));

    begin_event(stream, 'M', "thread_name", span);
    fputs(", \"args\": {\"name\": ", stream);
    markup_write_json(stream, name);
    fputs("}}", stream);
    begin_event(stream, 'M', "thread_sort_index", span);
    fprintf(stream, ", \"args\": {\"sort_index\": %u}}", span->rank);
    free(name);
}

/* It ends a nanosecond early, so that no rounding lets it overlap the next. */
static void write_span(FILE *stream, const struct timed_span *span)
{
    double share = span->length > 0 ? span->waited / span->length : 0;

    begin_event(stream, 'X',
                share >= NEARLY_ALL      ? "wait"
                : share > 1 - NEARLY_ALL ? "compute and wait"
                                         : "compute",
                span);
    fprintf(stream, ", \"dur\": %.3f, \"args\": {\"waiting\": %.3f",
            fmax(1e6 * span->length - 0.001, 0), share);
    if (span->awaited != PARTY_NONE)
        fprintf(stream, ", \"for\": \"%s\"", party_name(span->awaited).text);
    if (span->process >= 0)
        fprintf(stream, ", \"process\": %d", span->process);
    fputs("}}", stream);
    if (span->messages == 0)
        return;
    begin_event(stream, 'i', "send", span);
    fprintf(stream,
            ", \"s\": \"t\", \"args\": {\"to\": \"%s\", \"bytes\": %.0f, \"messages\": %.0f}}",
            party_name(span->destination).text, span->bytes, span->messages);
}

static void write_move(FILE *stream, const struct timed_span *span, int from)
{
    begin_event(stream, 'i', "move", span);
    fprintf(stream, ", \"s\": \"t\", \"args\": {\"from\": %d, \"to\": %d}}", from, span->process);
}

/* A process runs one rank at a time, so its load is the sum of their computing. */
static void add_load(double *loads, const struct timed_span *span, double step)
{
    double computing = span->length > 0 ? 1 - span->waited / span->length : 0;
    double first = span->start / step;
    double end = (span->start + span->length) / step;

    for (int at = (int)first; at < end && at < LOAD_STEPS; at++)
        loads[at] += computing * (fmin(end, at + 1) - fmax(first, at));
}

static void write_loads(FILE *stream, const struct timeline *timeline)
{
    const struct timed_span *end = timeline->spans + timeline->span_count;
    double step = 0;
    int count = 0;

    for (const struct timed_span *span = timeline->spans; span < end; span++) {
        step = fmax(step, (span->start + span->length) / LOAD_STEPS);
        count = span->process >= count ? span->process + 1 : count;
    }
    if (count == 0 || step == 0)
        return;

    double(*loads)[LOAD_STEPS] = allocate((size_t)count, sizeof *loads);
    for (const struct timed_span *span = timeline->spans; span < end; span++)
        if (span->process >= 0)
            add_load(loads[span->process], span, step);
    fprintf(stream,
            ",\n{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %d, \"args\": {\"name\": "
            "\"processes of lama-vrun\"}}",
            LOADS_ID);
    for (int process = 0; process < count; process++)
        for (int at = 0; at < LOAD_STEPS; at++)
            fprintf(
                stream,
                ",\n{\"ph\": \"C\", \"name\": \"process %d\", \"pid\": %d, \"ts\": %.3f, \"args\": "
                "{\"load\": %.3f}}",
                process, LOADS_ID, 1e6 * at * step, loads[process][at]);
    free(loads);
}

void trace_write(FILE *stream, const struct records *records)
{
    const struct timeline *timeline = &records->timeline;

    fprintf(stream,
            "{\"displayTimeUnit\": \"ns\", \"traceEvents\": [\n{\"ph\": \"M\", \"name\": "
            "\"process_name\", \"pid\": %d, \"args\": {\"name\": \"ranks\"}}",
            RANKS_ID);
    for (size_t i = 0; i < timeline->span_count; i++) {
        const struct timed_span *span = &timeline->spans[i];

        if (i == 0 || span[-1].rank != span->rank)
            write_name(stream, records, span);
        else if (span[-1].process != span->process)
            write_move(stream, span, span[-1].process);
        write_span(stream, span);
    }
    write_loads(stream, timeline);
    fputs("\n]}\n", stream);
}
