/* A member's side of collective buffering. It answers one question at a time. */
#ifndef COMM_IO_ANSWERER_H
#define COMM_IO_ANSWERER_H

#include "comm/io/exchange.h"
#include "comm/io/independent.h"

struct answerer;

/* It adds what it has sent or received to the access's `done`. */
struct answerer *answerer_start(const struct exchange *exchange, struct file_access *access);

/* True if anything has happened. */
bool answerer_advance(struct answerer *answerer);

/* For when no more questions can come. False while the last one's data is on its way. */
bool answerer_try_to_end(struct answerer *answerer);

#endif
