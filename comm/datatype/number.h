/* What the predefined operations can compute with. Several of MPI's types are the same number.
 * Checkpoints hold these values, so a new one goes last. */
#ifndef COMM_DATATYPE_NUMBER_H
#define COMM_DATATYPE_NUMBER_H

#include <stdbool.h>

enum number {
    NUMBER_NONE,
    NUMBER_INT8,
    NUMBER_INT16,
    NUMBER_INT32,
    NUMBER_INT64,
    NUMBER_UINT8,
    NUMBER_UINT16,
    NUMBER_UINT32,
    NUMBER_UINT64,
    NUMBER_BYTE,
    NUMBER_BOOL,
    NUMBER_LOGICAL, /* Fortran's */
    NUMBER_FLOAT,
    NUMBER_DOUBLE,
    NUMBER_LONG_DOUBLE,
    NUMBER_QUAD,
    NUMBER_FLOAT_COMPLEX,
    NUMBER_DOUBLE_COMPLEX,
    NUMBER_LONG_DOUBLE_COMPLEX,
    NUMBER_QUAD_COMPLEX,

    /* A value and its location. */
    NUMBER_SHORT_INT,
    NUMBER_INT_INT,
    NUMBER_LONG_INT,
    NUMBER_FLOAT_INT,
    NUMBER_DOUBLE_INT,
    NUMBER_LONG_DOUBLE_INT,
    NUMBER_FLOAT_FLOAT,
    NUMBER_DOUBLE_DOUBLE,

    /* Fortran's, of so many bytes. */
    NUMBER_LOGICAL2,
    NUMBER_LOGICAL8,
    NUMBER_LOGICAL16,

    NUMBER_INT128,
    NUMBER_HALF_COMPLEX,
    NUMBER_HALF,
    NUMBER_BFLOAT,
    NUMBER_COUNT
};

/* An integer, a logical or a byte: equal values have equal bits. */
static inline bool number_is_discrete(enum number number)
{
    return (number >= NUMBER_INT8 && number <= NUMBER_LOGICAL) ||
           (number >= NUMBER_LOGICAL2 && number <= NUMBER_INT128);
}

static inline bool number_is_complex(enum number number)
{
    return (number >= NUMBER_FLOAT_COMPLEX && number <= NUMBER_QUAD_COMPLEX) ||
           number == NUMBER_HALF_COMPLEX;
}

/* IEEE's 128 bits: Fortran's REAL*16, and every long double in the external32 format. */
#ifdef __SIZEOF_FLOAT128__
__extension__ typedef __float128 quad;
__extension__ typedef _Complex float __attribute__((mode(TC))) quad_complex;
#else
typedef long double quad;
typedef long double _Complex quad_complex;
#endif

#endif
