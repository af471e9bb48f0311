/* A port is a TCP socket that listens. Its name is "lama:HOST:NUMBER:SECRET:CHECKSUM", and a caller
 * must send the secret before it is told anything. */
#ifndef COMM_MPI_PORT_H
#define COMM_MPI_PORT_H

#include "comm/mpi/objects.h"

/* The name has room for MPI_MAX_PORT_NAME bytes. The info may be NULL. */
bool port_open(struct rank *rank, const struct info *info, char *name, struct error *error);

/* False if the rank has no such port. */
bool port_close(struct rank *rank, const char *name);
void ports_clear(struct rank *rank);

/* The two ends of a call. Each returns a channel that has been greeted, or -1. */
int port_answer(struct rank *rank, const char *name, long long deadline, struct error *error);
int port_call(struct rank *rank, const char *name, long long deadline, struct error *error);

/* Whether this names a port of ours, and its host says that nothing listens there. */
bool port_is_gone(struct rank *rank, const char *name);

#endif
