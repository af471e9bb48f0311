/* An aggregator's side of collective buffering. It writes only the bytes that it has been sent. */
#ifndef COMM_IO_AGGREGATOR_H
#define COMM_IO_AGGREGATOR_H

#include "comm/io/exchange.h"

struct aggregator;

/* For a domain that is not empty, with all members' summaries. NULL without memory. */
struct aggregator *aggregator_start(const struct exchange *exchange, struct range domain,
                                    const struct summary *summaries);

/* True if anything has happened. */
bool aggregator_advance(struct aggregator *aggregator);

/* False while it has work. It stops at the first error, and gives its errno. */
bool aggregator_try_to_end(struct aggregator *aggregator, int *error);

#endif
