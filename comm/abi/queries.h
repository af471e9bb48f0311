/* Translations that depend on an object, and so have to ask the library about it. */
#ifndef COMM_ABI_QUERIES_H
#define COMM_ABI_QUERIES_H

#include "comm/abi/values.h"

/* How many blocks a rank sends or receives in a collective. Each returns the library's error, which
 * has then been raised. A communicator without a topology has no neighbours. */
int count_partners(abi_handle communicator, int *count);
int count_destinations(abi_handle communicator, int *count);
int count_sources(abi_handle communicator, int *count);

/* The same for what matters only at the root: `count` there, and 0 elsewhere. */
int count_at_root(abi_handle communicator, int root, int count, int *length);

/* The codes of a spawn's processes, after it has ended so. */
void spawn_codes_to_abi(int *codes, int failure, abi_handle communicator, int root, int count,
                        const int *process_counts);

/* For an attribute that is set: some predefined ones point to a constant. */
void attribute_to_abi(int key, void *value);

/* The integers from MPI_Type_get_contents, of which some are constants. */
void contents_to_abi(abi_handle type, int *integers);

#endif
