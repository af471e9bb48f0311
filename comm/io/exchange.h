/* Collective buffering: the messages between a file's aggregators and its members.
 *
 * An aggregator goes through its domain a window at a time. It sends a question, which is a range
 * of the file, to each member that has bytes in the window. The member answers with where they lie,
 * and then the data goes one way or the other. So nobody lists more of a view than one answer
 * holds, and the aggregators never wait for each other. */
#ifndef COMM_IO_EXCHANGE_H
#define COMM_IO_EXCHANGE_H

#include "comm/io/domains.h"

/* What a member tells all others of its access. */
struct summary {
    struct range range;
    size_t size;
    size_t run_length; /* a typical one */
    size_t must_be_independent;
};

enum {
    MOST_ANSWERED_RUNS = 512
};

struct answer {
    off_t next; /* the offset of the member's first byte after these, or NO_OFFSET */
    struct strided_runs runs[MOST_ANSWERED_RUNS]; /* as many as the message is long */
};

#define NO_OFFSET INT64_MAX

enum exchange_tag {
    TAG_QUESTION,
    TAG_ANSWER,
    TAG_DATA,
    EXCHANGE_TAG_COUNT
};

/* One collective access. */
struct exchange {
    struct file *file;
    bool writes;
    int first_tag;
};

/* Each returns a request that is under way. A receive may be from MATCH_ANY_SOURCE. */
struct request *exchange_send(const struct exchange *exchange, int member, enum exchange_tag tag,
                              struct data data);
struct request *exchange_receive(const struct exchange *exchange, int member, enum exchange_tag tag,
                                 struct data data);

/* False while the request is under way. Otherwise it is destroyed, and is NULL from then on. */
static inline bool exchange_retire(struct request **request)
{
    if (*request && (*request)->stage != STAGE_COMPLETE)
        return false;
    if (*request)
        request_destroy(*request);
    *request = NULL;
    return true;
}

#endif
