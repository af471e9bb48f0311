/* A socket between the leaders of two groups that have no communicator yet. Whoever waits for it
 * goes on serving its own job. A deadline is a time of process_now(), or NO_DEADLINE. */
#ifndef COMM_MPI_CHANNEL_H
#define COMM_MPI_CHANNEL_H

#include "comm/core/rank.h"

#include <limits.h>

#define NO_DEADLINE LLONG_MAX

static inline long long channel_deadline(size_t seconds)
{
    return process_now() + (long long)seconds * 1000000000LL;
}

/* A socket that is connected, or -1 with errno set. It is ENXIO for an unknown host. */
int channel_open(struct rank *rank, const char *host, unsigned port, long long deadline);

/* Sends and receives exactly so much. False with errno set. */
bool channel_swap(struct rank *rank, int socket, const void *out, size_t out_length, void *in,
                  size_t in_length, long long deadline);

/* Whether the other end is this release of the library too. If it is not, errno is EPROTO. */
bool channel_greet(struct rank *rank, int socket, long long deadline);

#endif
