#include "comm/io/answerer.h"

#include "comm/core/protocol.h"

#include <stdlib.h>

/* Scattered data is packed into so much at a time. */
enum {
    STAGING_SIZE = 1 << 20
};

struct answerer {
    const struct exchange *exchange;
    struct file_access *access;
    struct request *listening; /* NULL while the next two are under way */
    struct request *answering;
    struct request *moving;
    size_t offset; /* of the data that moves, within the access */
    size_t length;
    struct range question;
    struct answer answer;
    char staging[];
};

static void listen_for_question(struct answerer *answerer)
{
    answerer->listening =
        exchange_receive(answerer->exchange, MATCH_ANY_SOURCE, TAG_QUESTION,
                         data_bytes(&answerer->question, sizeof answerer->question));
}

struct answerer *answerer_start(const struct exchange *exchange, struct file_access *access)
{
    size_t staged = access->data.size < STAGING_SIZE ? access->data.size : STAGING_SIZE;
    struct answerer *answerer = process_allocate(
        exchange->file->rank->process, sizeof *answerer + (access->data.contiguous ? 0 : staged));

    answerer->exchange = exchange;
    answerer->access = access;
    listen_for_question(answerer);
    return answerer;
}

/* Returns the size of the answer. */
static size_t work_out_answer(struct answerer *answerer)
{
    const struct selection *whole = &answerer->access->selection;
    struct selection asked = *whole;
    size_t count = MOST_ANSWERED_RUNS;

    answerer->offset = selection_count_before(whole, answerer->question.start);
    selection_skip(&asked, answerer->offset);
    asked.size = selection_count_before(&asked, answerer->question.end);
    if (!answerer->access->data.contiguous && asked.size > STAGING_SIZE)
        asked.size = STAGING_SIZE;
    answerer->length = selection_list(&asked, answerer->answer.runs, &count);
    answerer->answer.next = answerer->offset + answerer->length < whole->size
                                ? view_locate(whole->view, asked.position + answerer->length)
                                : NO_OFFSET;
    return offsetof(struct answer, runs) + count * sizeof(struct strided_runs);
}

static void answer(struct answerer *answerer, int aggregator)
{
    const struct exchange *exchange = answerer->exchange;
    const struct data *whole = &answerer->access->data;
    size_t size = work_out_answer(answerer);
    struct data data =
        data_bytes(whole->contiguous ? whole->contiguous + answerer->offset : answerer->staging,
                   answerer->length);

    answerer->answering =
        exchange_send(exchange, aggregator, TAG_ANSWER, data_bytes(&answerer->answer, size));
    if (exchange->writes && !whole->contiguous)
        data_read(whole, answerer->offset, answerer->length, answerer->staging);
    answerer->moving =
        (exchange->writes ? exchange_send : exchange_receive)(exchange, aggregator, TAG_DATA, data);
}

bool answerer_advance(struct answerer *answerer)
{
    struct file_access *access = answerer->access;

    if (answerer->listening) {
        int aggregator = answerer->listening->outcome.source;

        if (!exchange_retire(&answerer->listening))
            return false;
        answer(answerer, aggregator);
        return true;
    }
    if (!exchange_retire(&answerer->answering) || !exchange_retire(&answerer->moving))
        return false;
    if (!access->writes && !access->data.contiguous)
        data_write(&access->data, answerer->offset, answerer->length, answerer->staging);
    access->done += answerer->length;
    listen_for_question(answerer);
    return true;
}

bool answerer_try_to_end(struct answerer *answerer)
{
    if (!answerer->listening)
        return false;
    receive_cancel(answerer->listening);
    request_destroy(answerer->listening);
    free(answerer);
    return true;
}
