/* What a rank of another MPI library has sent, by destination in the world. */
#ifndef COMM_RECORD_TALLY_H
#define COMM_RECORD_TALLY_H

#include "comm/record/recording.h"
#include "comm/record/shares.h"

/* After MPI_Init; and before MPI_Finalize, with rows that the caller frees. */
void tally_start(bool is_threaded);
struct recorded_row *tally_finish(int *row_count);

/* For calls that have succeeded. With a persistent request, which is otherwise NULL, what the call
 * describes is counted at each of its starts, until it is forgotten. */
void tally_send(const MPI_Request *persistent, long long count, MPI_Datatype type, int member,
                MPI_Comm communicator);
void tally_start_requests(int count, const MPI_Request *requests);
void tally_forget(MPI_Request request);

/* The same for a collective: what it gives to all, or to each member. Where `types` is NULL, the
 * single one stands for all. */
void tally_collective(const MPI_Request *persistent, MPI_Comm communicator, long long count,
                      MPI_Datatype type);
void tally_exchange(const MPI_Request *persistent, struct counts counts, MPI_Datatype type,
                    const MPI_Datatype *types, MPI_Comm communicator);

/* Nothing that is sent in this new communicator will count. */
void tally_leave_out(MPI_Comm communicator);

#endif
