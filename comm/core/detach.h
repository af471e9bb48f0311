/* Completes a send whose receiver does not answer, by going on from a copy of its data.
 *
 * Credit comes back in lumps, so a short send can starve for it although its receiver has room.
 * A receiver that is in MPI then fetches the message. For one that computes, the sender keeps
 * copies, of at most a lump. */
#ifndef COMM_CORE_DETACH_H
#define COMM_CORE_DETACH_H

#include "comm/core/request.h"

/* Whether its RTS has left, and nothing else has happened to it. */
static inline bool detach_is_untouched(const struct request *request)
{
    return request->stage == STAGE_RTS_SENT && request->send.unanswered == request->data.size &&
           request->completion.holds == 1;
}

/* For an untouched send that has not opened its memory to gets. It may be gone afterwards. */
void detach_send(struct request *request);

/* A short send has gone as an RTS without its payload. It is charged to the credit all the same,
 * so that no eager message takes the room into which it is to be fetched. */
void detach_begin_starving(struct request *request);

/* At the first answer to any RTS. */
void detach_note_answer(struct request *request);

/* The send that a packet names, or the copy that has taken its place; or NULL. */
struct request *detach_find_send(struct peer *peer, const struct range_packet *range);

#endif
