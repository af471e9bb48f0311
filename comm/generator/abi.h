/* What the generator writes for the standard ABI, from the table and the files in comm/abi. */
#ifndef COMM_GENERATOR_ABI_H
#define COMM_GENERATOR_ABI_H

#include "comm/generator/function.h"

/* abi_constants.c. A part of the ABI's mpi.h, and the functions that convert its constants. */
void write_abi_constants(const struct entry *entries);
void write_abi_conversions(const struct entry *entries);

/* abi_functions.c. The other part of that mpi.h, the struct of the library's functions, and the
 * entry points. */
void write_abi_prototypes(const struct entry *entries);
void write_abi_native(const struct entry *entries);
void write_abi_entry_points(const struct entry *entries);

#endif
