/* Whom a rank of another MPI library waits for. Only a timeline needs this. */
#ifndef COMM_RECORD_AWAITED_H
#define COMM_RECORD_AWAITED_H

#include <mpi.h>
#include <stdbool.h>

/* For a request that has just been made. */
void awaited_remember(MPI_Request request, int awaited);

/* That of the first request that is not null. */
int awaited_by_first(int count, const MPI_Request *requests);

/* These wait, without taking anything, until the call that follows need not: for all the requests
 * or for any, and for a message. So each part of the time goes to the right rank. They return whom
 * that call could still wait for. */
int awaited_after_all(int count, const MPI_Request *requests);
int awaited_after_any(int count, const MPI_Request *requests);
int awaited_after_probe(int source, int tag, MPI_Comm communicator);

#endif
