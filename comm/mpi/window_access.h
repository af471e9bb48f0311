/* One-sided operations. Those that return a request are the others with one added. */
#ifndef COMM_MPI_WINDOW_ACCESS_H
#define COMM_MPI_WINDOW_ACCESS_H

#include "comm/mpi/entry.h"
#include "comm/rma/access.h"

struct local {
    const void *buffer;
    MPI_Count count;
    MPI_Datatype type;
};

struct remote {
    int member;
    MPI_Aint displacement;
    MPI_Count count;
    MPI_Datatype type;
};

/* What the program asks for. Only what the kind and the operation use is looked at. */
struct order {
    enum access_kind kind;
    MPI_Op operation;
    bool is_atomic;
    struct local origin;
    struct local result;
    const void *compare;
    struct remote target;
};

/* `handle` is NULL unless the operation is to have a request. */
int order_start(struct call *call, struct window *window, const struct order *order,
                MPI_Request *handle);

#endif
