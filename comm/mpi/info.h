/* Info objects: keys with values, in the order in which they were first set. */
#ifndef COMM_MPI_INFO_H
#define COMM_MPI_INFO_H

#include "comm/mpi/objects.h"

bool call_find_info(struct call *call, MPI_Info handle, struct info **info);
void info_free(struct call *call, MPI_Info handle);
int info_count(const struct info *info);

/* This and the next two are false if the key is not set. */
bool info_remove(struct info *info, const char *key);
bool info_read(const struct info *info, const char *key, char *value, size_t room);
bool info_measure(const struct info *info, const char *key, int *length);

#endif
