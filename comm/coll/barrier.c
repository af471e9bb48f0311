#include "comm/coll/schedule.h"

/* Dissemination: after round k a rank has heard, at first or second hand, of 2^k ranks before it.
 */
struct request *barrier_start(struct rank *rank, struct communicator *communicator)
{
    struct schedule *schedule = schedule_create(rank, communicator);
    const struct data nothing = {0};
    long long size = communicator->size;

    for (long long distance = 1; distance < size; distance *= 2) {
        schedule_add(schedule, REQUEST_SEND, (int)((communicator->rank + distance) % size),
                     &nothing);
        schedule_add(schedule, REQUEST_RECEIVE,
                     (int)((communicator->rank - distance + size) % size), &nothing);
        schedule_end_round(schedule);
    }
    return schedule_start(schedule);
}
