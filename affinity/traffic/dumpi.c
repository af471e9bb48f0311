#include "affinity/traffic/dumpi.h"

#include "affinity/bounds.h"
#include "affinity/traffic/allocate.h"
#include "affinity/traffic/dumpi_communicators.h"
#include "affinity/traffic/dumpi_types.h"
#include "common/file.h"
#include "common/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <string.h>

struct dumpi_trace {
    int rank;       /* -1 until it is known */
    int world_size; /* 0 likewise */
    bool has_started;
    double first_time;
    double last_time;
    struct dumpi_communicators communicators;
    struct dumpi_table types;
    struct dumpi_table persistents;
    struct dumpi_table windows; /* their communicators */
};

struct send {
    struct dumpi_communicator *communicator;
    int member;
    double bytes;
};

bool dumpi_is_trace(const char *text)
{
    return memmem(text, strnlen(text, MEBIBYTE), DUMPI_ENTERING, strlen(DUMPI_ENTERING)) != NULL;
}

static double measure(struct dumpi_trace *trace, struct dumpi_call *call, const char *count,
                      const char *type)
{
    return dumpi_types_measure(&trace->types, call, dumpi_number(call, count),
                               dumpi_number(call, type));
}

static struct dumpi_communicator *find_communicator(struct dumpi_trace *trace,
                                                    struct dumpi_call *call)
{
    return dumpi_find_communicator(&trace->communicators, call, dumpi_number(call, "comm"));
}

static struct send *find_persistent(struct dumpi_trace *trace, struct dumpi_call *call, int request)
{
    return dumpi_entry(&trace->persistents, request, sizeof(struct send), call);
}

static void follow_send(struct dumpi_trace *trace, struct dumpi_call *call)
{
    struct send send = {find_communicator(trace, call), dumpi_number(call, "dest"),
                        dumpi_has(call, "sendcount") ? measure(trace, call, "sendcount", "sendtype")
                                                     : measure(trace, call, "count", "datatype")};

    if (strstr(call->name, "_init"))
        *find_persistent(trace, call, dumpi_number(call, "request")) = send;
    else
        dumpi_add_flow(send.communicator, DUMPI_SENT, send.member, send.bytes);
}

static void follow_start(struct dumpi_trace *trace, struct dumpi_call *call)
{
    struct numbers requests =
        dumpi_numbers(call, dumpi_has(call, "requests") ? "requests" : "request");

    for (unsigned i = 0; i < requests.count; i++) {
        const struct send *send = find_persistent(trace, call, requests.items[i]);

        dumpi_add_flow(send->communicator, DUMPI_SENT, send->member, send->bytes);
    }
    free(requests.items);
}

static void follow_receive(struct dumpi_trace *trace, struct dumpi_call *call)
{
    *find_persistent(trace, call, dumpi_number(call, "request")) = (struct send){0};
}

/* A trace does not say whether a call was in place, and both counts are equal if it was not. */
static void follow_alltoall(struct dumpi_trace *trace, struct dumpi_call *call)
{
    dumpi_add_to_each(find_communicator(trace, call),
                      measure(trace, call, "recvcount", "recvtype"));
}

static void follow_varying_alltoall(struct dumpi_trace *trace, struct dumpi_call *call)
{
    struct dumpi_communicator *communicator = find_communicator(trace, call);
    bool has_types = dumpi_has(call, "sendtypes");
    struct numbers counts = dumpi_numbers(call, "sendcounts");
    struct numbers types = has_types ? dumpi_numbers(call, "sendtypes") : (struct numbers){0};
    int type = has_types ? 0 : dumpi_number(call, "sendtype");

    for (unsigned i = 0; i < counts.count; i++)
        dumpi_add_flow(communicator, DUMPI_EXCHANGED, (int)i,
                       dumpi_types_measure(&trace->types, call, counts.items[i],
                                           i < types.count ? types.items[i] : type));
    free(counts.items);
    free(types.items);
}

static struct dumpi_communicator **find_window(struct dumpi_trace *trace, struct dumpi_call *call)
{
    return dumpi_entry(&trace->windows, dumpi_number(call, "win"), sizeof(void *), call);
}

static void follow_window(struct dumpi_trace *trace, struct dumpi_call *call)
{
    struct dumpi_communicator *communicator = find_communicator(trace, call);

    *find_window(trace, call) = communicator;
}

static void follow_access(struct dumpi_trace *trace, struct dumpi_call *call)
{
    double bytes = measure(trace, call, "origincount", "origintype");

    dumpi_add_flow(*find_window(trace, call),
                   strcmp(call->name, "Get") == 0 ? DUMPI_FETCHED : DUMPI_SENT,
                   dumpi_number(call, "targetrank"), bytes);
}

static void follow_query(struct dumpi_trace *trace, struct dumpi_call *call)
{
    if (dumpi_number(call, "comm") != DUMPI_COMM_WORLD)
        return;
    if (dumpi_has(call, "rank"))
        trace->rank = dumpi_number(call, "rank");
    else
        trace->world_size = dumpi_number(call, "size");
}

static void follow_type(struct dumpi_trace *trace, struct dumpi_call *call)
{
    dumpi_types_follow(&trace->types, call);
}

static void follow_communicator(struct dumpi_trace *trace, struct dumpi_call *call)
{
    dumpi_communicators_follow(&trace->communicators, call);
}

static void follow(struct dumpi_trace *trace, struct dumpi_call *call)
{
    static const struct {
        const char *pattern;
        void (*follow)(struct dumpi_trace *trace, struct dumpi_call *call);
    } rules[] = {
        {"@(Send|[BRSI]send|I[brs]send)?(_init)", follow_send},
        {"Sendrecv*", follow_send},
        {"Start*", follow_start},
        {"Recv_init", follow_receive},
        {"Alltoall", follow_alltoall},
        {"Alltoall[vw]", follow_varying_alltoall},
        {"Win_create", follow_window},
        {"@(Put|Get|Accumulate)", follow_access},
        {"Comm_@(rank|size)", follow_query},
        {"Type_*", follow_type},
        {"@(Comm|Cart|Graph|Group|Intercomm)_*", follow_communicator},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(rules); i++) {
        if (fnmatch(rules[i].pattern, call->name, FNM_EXTMATCH) == 0) {
            rules[i].follow(trace, call);
            return;
        }
    }
}

static struct dumpi_trace *add_trace(struct dumpi_job *job, struct dumpi_call *call)
{
    job->traces = grow(job->traces, job->count, sizeof *job->traces);

    struct dumpi_trace *trace = &job->traces[job->count++];
    *trace = (struct dumpi_trace){.rank = -1, .first_time = call->time};
    dumpi_types_start(&trace->types, call);
    dumpi_find_communicator(&trace->communicators, call, DUMPI_COMM_WORLD);
    return trace;
}

/* As in dumpi-2020.01.31.12.00.00-0007.txt. -1 if it has none. */
static int find_rank_in_name(const char *path)
{
    const char *name = basename(path);
    const char *digits = name + strlen(name);
    unsigned rank;

    while (digits > name && !isdigit((unsigned char)digits[-1]))
        digits--;
    while (digits > name && isdigit((unsigned char)digits[-1]))
        digits--;
    return text_scan_number(&digits, MOST_RANKS - 1, &rank) ? (int)rank : -1;
}

bool dumpi_read(struct dumpi_job *job, char *text, const char *path, struct error *error)
{
    struct dumpi_call call = {.rest = text, .error = error};
    struct dumpi_trace *trace = NULL;
    unsigned first = job->count;

    while (dumpi_next_call(&call)) {
        bool is_start = strcmp(call.name, "Init") == 0 || strcmp(call.name, "Init_thread") == 0;

        if (!trace || (is_start && trace->has_started))
            trace = add_trace(job, &call);
        trace->has_started |= is_start;
        trace->last_time = call.time;
        follow(trace, &call);
    }
    if (trace && trace->rank < 0 && job->count == first + 1)
        trace->rank = find_rank_in_name(path);
    for (unsigned i = first; !call.has_failed && i < job->count; i++)
        if (job->traces[i].rank < 0 || job->traces[i].rank >= MOST_RANKS)
            dumpi_fail(&call, "the trace ends without telling its rank. Give each rank's in a file "
                              "whose name ends in its number");
    return !call.has_failed;
}

bool dumpi_finish(const struct dumpi_job *job, struct records *records, struct error *error)
{
    struct dumpi_communicator **worlds = allocate(job->count, sizeof(void *));
    int world_size = (int)job->count;
    bool is_whole = true;

    for (const struct dumpi_trace *trace = job->traces;
         is_whole && trace && trace < job->traces + job->count; trace++) {
        world_size = trace->world_size > world_size ? trace->world_size : world_size;
        records->own.seconds =
            fmin(fmax(records->own.seconds, trace->last_time - trace->first_time), 1e12);
        if ((unsigned)trace->rank >= job->count)
            continue;
        is_whole =
            !worlds[trace->rank] ||
            error_malformed(error, "two of DUMPI's traces are of rank %d. Give those of one run",
                            trace->rank);
        worlds[trace->rank] = trace->communicators.world;
    }
    for (int rank = 0; is_whole && rank < world_size; rank++)
        is_whole =
            worlds[rank] ||
            error_malformed(
                error, "DUMPI's trace of rank %d is missing. Give those of all the ranks", rank);
    records->own.rank_count = job->count;
    records->own.states_rank_count = true;
    is_whole = is_whole && dumpi_communicators_resolve(worlds, job->count, records, error);
    free(worlds);
    return is_whole;
}

void dumpi_clear(struct dumpi_job *job)
{
    for (unsigned i = 0; i < job->count; i++) {
        struct dumpi_trace *trace = &job->traces[i];

        dumpi_communicators_clear(&trace->communicators);
        free(trace->types.items);
        free(trace->persistents.items);
        free(trace->windows.items);
    }
    free(job->traces);
    *job = (struct dumpi_job){0};
}
