/* A buffer of mpi_f08 may be an array section with gaps, which C must see as if it had none. If the
 * buffer has a count and a type of its own, another type describes it where it lies. Otherwise C
 * gets a copy. A wrapper calls section_open(), perhaps section_describe(), section_lend(), the C
 * function, and section_close(). */
#ifndef COMM_FORTRAN_SECTION_H
#define COMM_FORTRAN_SECTION_H

#include "comm/fortran/copies.h"

/* How long a function uses its buffers. */
enum span {
    SPAN_CALL,
    SPAN_REQUEST,
    SPAN_PERSISTENT,
    SPAN_EPOCH, /* until a call that does not name them */
};

struct section {
    const struct descriptor *array;
    const char *function;
    enum span span;
    bool is_written;
    bool is_unused;
    MPI_Datatype type; /* or MPI_DATATYPE_NULL */
    struct copy *copy; /* or NULL */
};

static inline struct section section_open(const struct descriptor *array, const char *function,
                                          enum span span, bool is_written)
{
    return (struct section){array, function, span, is_written, .type = MPI_DATATYPE_NULL};
}

/* True if it has replaced the type by one of which C must get a single item. */
bool section_describe(struct section *section, MPI_Count count, MPI_Datatype *type);

/* The address for C. */
void *section_lend(struct section *section);

/* The request is NULL for a function that has none. */
void section_close(struct section *section, int error, const MPI_Request *request);

/* The address of memory that MPI keeps. It ends the job if there are gaps. */
void *section_demand_contiguous(const struct descriptor *array, const char *function);

#endif
