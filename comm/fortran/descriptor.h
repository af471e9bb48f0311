/* What gfortran passes for an argument of assumed rank. */
#ifndef COMM_FORTRAN_DESCRIPTOR_H
#define COMM_FORTRAN_DESCRIPTOR_H

#include <stddef.h>

enum {
    MOST_DIMENSIONS = 15
};

/* Its own, from version 8 on. Only `rank` dimensions exist. */
struct descriptor {
    void *first;
    ptrdiff_t offset;
    size_t element_size;
    int version;
    signed char rank;
    signed char type;
    short attribute;
    ptrdiff_t span; /* the bytes in a stride of 1 */
    struct {
        ptrdiff_t stride, lower_bound, upper_bound;
    } dimensions[MOST_DIMENSIONS];
};

/* Its CFI_cdesc_t, which a BIND(C) procedure gets. For particles(:)%x, only this describes the
 * variable itself: any other procedure gets a copy, which is gone when the call returns. */
struct standard_descriptor {
    void *first;
    size_t element_size;
    int version;
    signed char rank;
    signed char attribute;
    short type;
    struct {
        ptrdiff_t lower_bound, count, stride; /* in bytes */
    } dimensions[MOST_DIMENSIONS];
};

/* Returns `own`. */
struct descriptor *descriptor_convert(const struct standard_descriptor *standard,
                                      struct descriptor *own);

#endif
