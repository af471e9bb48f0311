/* A file's shared pointer, in etypes. It lies in a window at the first member, which serves the
 * others' atomic additions whenever it is in the library. */
#ifndef COMM_IO_SHARED_POINTER_H
#define COMM_IO_SHARED_POINTER_H

#include "comm/io/file.h"

/* Returns the value before. */
uint64_t shared_pointer_add(struct file *file, uint64_t amount);

/* A collective that does the same for each member, in their order. */
uint64_t shared_pointer_add_in_order(struct file *file, uint64_t amount);

#endif
