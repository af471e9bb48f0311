#include "comm/core/arrival.h"

enum {
    MOST_AT_A_TIME = 64
};

bool arrival_serve(struct rank *rank, struct shm_link *shm)
{
    const struct cell *cell;
    struct arrival arrival;
    unsigned count = 0;

    for (; count < MOST_AT_A_TIME && (cell = shm_peek(shm)); count++) {
        struct posted *posted = arrival_open(rank, shm, cell, &arrival)
                                    ? matcher_find_receive(&rank->matcher, &arrival.key)
                                    : NULL;
        struct request *request = posted ? OWNER_OF(posted, struct request, receive.posted) : NULL;

        if (!request || arrival.size > request->data.size)
            return shm_poll(&shm->link);
        matcher_unpost(&rank->matcher, posted);
        request->peer = arrival.peer;
        request->outcome.source = arrival.key.source;
        request->outcome.tag = arrival.key.tag;
        request->outcome.size = arrival.size;
        arrival_accept(rank, shm, &arrival, &request->data);
        request_complete(request);
    }
    return count > 0;
}
