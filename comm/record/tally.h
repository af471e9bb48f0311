/* What a rank of another MPI library has sent, by destination in the world. */
#ifndef COMM_RECORD_TALLY_H
#define COMM_RECORD_TALLY_H

#include "comm/record/recording.h"

#include <mpi.h>

/* After MPI_Init; and before MPI_Finalize, with rows that the caller frees. */
void tally_start(bool is_threaded);
struct recorded_row *tally_finish(int *row_count);

/* For calls that have succeeded. */
void tally_send(int count, MPI_Datatype type, int member, MPI_Comm communicator);
void tally_keep_send(MPI_Request request, int count, MPI_Datatype type, int member,
                     MPI_Comm communicator);
void tally_start_requests(int count, const MPI_Request *requests);
void tally_forget(MPI_Request request);

/* The same for a collective: what it gives to all, or to each member. Where `counts` or `types` is
 * NULL, the single one stands for all. */
void tally_collective(long long count, MPI_Datatype type);
void tally_exchange(int count, const int *counts, MPI_Datatype type, const MPI_Datatype *types,
                    MPI_Comm communicator);

#endif
