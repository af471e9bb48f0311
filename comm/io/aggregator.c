#include "comm/io/aggregator.h"

#include "comm/io/coverage.h"
#include "comm/io/independent.h"

#include <stdlib.h>

/* With so many members at once. */
enum {
    MOST_TALKS = 16
};

/* A member that may have bytes in the domain. */
struct client {
    int member;
    off_t next; /* it has none before this that we still lack */
};

struct talk {
    struct client *client; /* NULL if the talk is free */
    struct request *asking;
    struct request *listening;
    struct request *moving;
    struct range question;
    struct answer answer;
};

struct aggregator {
    const struct exchange *exchange;
    struct range domain;
    int error;

    struct range window; /* empty at the end */
    size_t window_size;
    char *buffer;
    uint64_t *coverage;

    struct client *clients;
    size_t client_count;
    size_t next_client; /* those before it have had a talk in this window */
    size_t talk_count;
    struct talk talks[];
};

static void read_window(struct aggregator *aggregator)
{
    struct range *window = &aggregator->window;
    size_t wanted = (size_t)(window->end - window->start);
    size_t got =
        independent_access_run(aggregator->exchange->file->descriptor, false, aggregator->buffer,
                               wanted, window->start, &aggregator->error);

    if (got < wanted)
        aggregator->domain.end = window->end = window->start + (off_t)got;
}

static void write_window(struct aggregator *aggregator)
{
    size_t size = (size_t)(aggregator->window.end - aggregator->window.start);
    struct file *file = aggregator->exchange->file;
    struct run run = {0};

    file->has_written = true;
    while (!aggregator->error &&
           (run = coverage_find_run(aggregator->coverage, (size_t)run.start + run.length, size))
               .length)
        independent_access_run(file->descriptor, true, aggregator->buffer + run.start, run.length,
                               aggregator->window.start + run.start, &aggregator->error);
    memset(aggregator->coverage, 0, coverage_count_words(size) * sizeof(uint64_t));
}

/* It starts at the first byte that anyone has left, and ends with a stripe if it holds one. */
static void open_window(struct aggregator *aggregator)
{
    off_t stripe = (off_t)aggregator->exchange->file->hints.stripe_size;
    off_t size = (off_t)aggregator->window_size;
    off_t end = aggregator->domain.end;
    off_t start = end;

    for (size_t i = 0; !aggregator->error && i < aggregator->client_count; i++)
        if (aggregator->clients[i].next < start)
            start = aggregator->clients[i].next;
    if (end - start > size)
        end = start + size - (size < stripe ? 0 : (start + size) % stripe);
    aggregator->window = (struct range){start, end};
    aggregator->next_client = 0;
    if (!aggregator->exchange->writes)
        read_window(aggregator);
}

static bool is_client(const struct summary *summary, struct range domain)
{
    return summary->size > 0 && summary->range.start < domain.end &&
           summary->range.end > domain.start;
}

static void destroy(struct aggregator *aggregator)
{
    free(aggregator->clients);
    free(aggregator->coverage);
    free(aggregator->buffer);
    free(aggregator);
}

struct aggregator *aggregator_start(const struct exchange *exchange, struct range domain,
                                    const struct summary *summaries)
{
    size_t member_count = (size_t)exchange->file->communicator->group->size;
    size_t talk_count = member_count < MOST_TALKS ? member_count : MOST_TALKS;
    size_t most = exchange->file->hints.window_size;
    size_t size =
        (size_t)(domain.end - domain.start) < most ? (size_t)(domain.end - domain.start) : most;
    struct aggregator *aggregator =
        calloc(1, sizeof *aggregator + talk_count * sizeof(struct talk));

    if (!aggregator)
        return NULL;
    *aggregator = (struct aggregator){
        .exchange = exchange,
        .domain = domain,
        .window_size = size,
        .buffer = malloc(size),
        .coverage = calloc(coverage_count_words(exchange->writes ? size : 0), sizeof(uint64_t)),
        .clients = calloc(member_count, sizeof(struct client)),
        .talk_count = talk_count,
    };
    if (!aggregator->buffer || !aggregator->coverage || !aggregator->clients) {
        destroy(aggregator);
        return NULL;
    }
    for (size_t member = 0; member < member_count; member++) {
        off_t start = summaries[member].range.start;

        if (is_client(&summaries[member], domain))
            aggregator->clients[aggregator->client_count++] =
                (struct client){(int)member, start > domain.start ? start : domain.start};
    }
    open_window(aggregator);
    return aggregator;
}

static void ask(struct aggregator *aggregator, struct talk *talk)
{
    int member = talk->client->member;

    talk->question = (struct range){talk->client->next, aggregator->window.end};
    talk->listening = exchange_receive(aggregator->exchange, member, TAG_ANSWER,
                                       data_bytes(&talk->answer, sizeof talk->answer));
    talk->asking = exchange_send(aggregator->exchange, member, TAG_QUESTION,
                                 data_bytes(&talk->question, sizeof talk->question));
}

/* The data goes straight to or from its place in the window. */
static void move_data(struct aggregator *aggregator, struct talk *talk, size_t run_count)
{
    const struct exchange *exchange = aggregator->exchange;
    const struct strided_runs *runs = talk->answer.runs;
    struct part parts[MOST_ANSWERED_RUNS];

    for (size_t i = 0; i < run_count; i++)
        parts[i] = (struct part){.type = exchange->file->byte,
                                 .displacement = runs[i].start - aggregator->window.start,
                                 .block_count = runs[i].count,
                                 .stride = runs[i].stride,
                                 .block_length = runs[i].length};

    struct datatype *type = datatype_create(parts, run_count, false);
    if (!type)
        process_abort(exchange->file->rank->process, 1, "out of memory in a file's collective");
    talk->moving = (exchange->writes ? exchange_receive : exchange_send)(
        exchange, talk->client->member, TAG_DATA, data_describe(aggregator->buffer, 1, type));
    datatype_release(type);
    for (size_t i = 0; exchange->writes && i < run_count; i++)
        coverage_mark(aggregator->coverage, &runs[i], aggregator->window.start);
}

static bool lacks_bytes_of(const struct aggregator *aggregator, const struct client *client)
{
    return client && client->next < aggregator->window.end;
}

static bool advance_talk(struct aggregator *aggregator, struct talk *talk)
{
    bool was_busy = talk->client;

    if (talk->listening) {
        size_t size = talk->listening->outcome.size;

        if (!exchange_retire(&talk->listening))
            return false;
        talk->client->next = talk->answer.next;
        move_data(aggregator, talk,
                  (size - offsetof(struct answer, runs)) / sizeof(struct strided_runs));
        return true;
    }
    if (!exchange_retire(&talk->asking) || !exchange_retire(&talk->moving))
        return false;
    while (!lacks_bytes_of(aggregator, talk->client) &&
           aggregator->next_client < aggregator->client_count)
        talk->client = &aggregator->clients[aggregator->next_client++];
    if (lacks_bytes_of(aggregator, talk->client))
        ask(aggregator, talk);
    else
        talk->client = NULL;
    return was_busy || talk->client;
}

static bool is_over(const struct aggregator *aggregator)
{
    return aggregator->window.start == aggregator->window.end;
}

bool aggregator_advance(struct aggregator *aggregator)
{
    bool progressed = false;
    bool is_talking = false;

    for (size_t i = 0; i < aggregator->talk_count; i++) {
        progressed |= advance_talk(aggregator, &aggregator->talks[i]);
        is_talking |= aggregator->talks[i].client != NULL;
    }
    if (is_talking || is_over(aggregator))
        return progressed;
    if (aggregator->exchange->writes)
        write_window(aggregator);
    open_window(aggregator);
    return true;
}

bool aggregator_try_to_end(struct aggregator *aggregator, int *error)
{
    if (!is_over(aggregator))
        return false;
    *error = aggregator->error;
    destroy(aggregator);
    return true;
}
