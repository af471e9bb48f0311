/* Contiguous copies of array sections, which stand in for them in a call or for a request. */
#ifndef COMM_FORTRAN_COPIES_H
#define COMM_FORTRAN_COPIES_H

#include "comm/fortran/shape.h"

struct copy;

struct copy *copy_create(const struct shape *shape, bool is_written);
void *copy_bytes(struct copy *copy);

/* Writes what has changed back to the section, and frees the copy. */
void copy_finish(struct copy *copy);

/* The functions below then take care of it. */
void copy_hand_over(struct copy *copy, MPI_Request request, bool is_persistent);

/* Before persistent requests start: fills their copies anew. */
void copies_start(int count, const MPI_Request *requests);

/* These go before and after a call that may complete requests. The result may be NULL. */
struct copy *copies_take(int count, const MPI_Request *requests);
void copies_settle(struct copy *taken);

/* Before a request is freed. */
void copies_abandon(const MPI_Request *request);

#endif
