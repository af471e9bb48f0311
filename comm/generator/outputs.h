/* What the generator can write from the table. Each prints a file on stdout. */
#ifndef COMM_GENERATOR_OUTPUTS_H
#define COMM_GENERATOR_OUTPUTS_H

#include "comm/generator/fortran.h"
#include "comm/generator/function.h"

/* recorder.c. The wrappers for another MPI, whose functions are given as exports under their P
 * names. */
void write_recorder(const struct entry *entries);
void write_dispatch(const struct entry *entries);

/* interface.c. A part of mpi.h, the functions that it declares, and the list from which lama-vrun's
 * shim is assembled. */
void write_prototypes(const struct entry *entries);
void write_entry_points(const struct entry *entries);
void write_shim(const struct entry *entries);

#endif
