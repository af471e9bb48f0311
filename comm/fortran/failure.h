/* What the binding cannot hand to an error handler ends the job. */
#ifndef COMM_FORTRAN_FAILURE_H
#define COMM_FORTRAN_FAILURE_H

#include <stddef.h>

_Noreturn void fortran_fail(const char *function, const char *cause);

/* Zeroed, and never NULL. */
void *fortran_allocate(size_t count, size_t size);

#endif
