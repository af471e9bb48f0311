/* The checks of partitioned operations. */
#ifndef COMM_MPI_PARTITIONS_H
#define COMM_MPI_PARTITIONS_H

#include "comm/mpi/entry.h"

bool call_find_partitioned_data(struct call *call, const void *buffer, int partition_count,
                                MPI_Count count, MPI_Datatype type, struct data *data);
bool call_find_partitioned(struct call *call, MPI_Request handle, bool sends,
                           struct request **request);
void partitions_prepare(struct call *call, bool sends, const struct data *data, int partition_count,
                        const struct address *address, MPI_Request *handle);
void partitions_release_range(struct call *call, struct request *request, int low, int high);
void partitions_release_list(struct call *call, struct request *request, int length,
                             const int *partitions);

/* The request may be NULL. */
bool partitions_test(struct call *call, struct request *request, int partition);

#endif
