/* What a rank of another MPI library has sent, by destination in the world. */
#ifndef COMM_RECORD_TALLY_H
#define COMM_RECORD_TALLY_H

#include "comm/record/recording.h"
#include "comm/record/shares.h"

/* After MPI_Init, with a timeline or NULL; and before MPI_Finalize, when it adds its rows. */
void tally_start(bool is_threaded, struct timeline *timeline);
void tally_finish(struct recording *recording);

/* For calls that have succeeded. With a persistent request, which is otherwise NULL, what the call
 * describes is counted at each of its starts, until it is forgotten. */
void tally_send(const MPI_Request *persistent, long long count, MPI_Datatype type, int member,
                MPI_Comm communicator);
void tally_start_requests(int count, const MPI_Request *requests);
void tally_forget(MPI_Request request);

/* The same for a collective: what it gives to all, to each member, or to each neighbour. */
void tally_collective(const MPI_Request *persistent, MPI_Comm communicator, long long count,
                      MPI_Datatype type);
void tally_exchange(const MPI_Request *persistent, struct blocks blocks, MPI_Comm communicator);
void tally_neighbours(const MPI_Request *persistent, struct blocks blocks, MPI_Comm communicator);

/* And for a one-sided operation. */
void tally_access(long long sent_count, MPI_Datatype sent_type, long long fetched_count,
                  MPI_Datatype fetched_type, int member, MPI_Win window);

/* For a timeline. A member's rank in the world, or AWAITS_BLAME for any of the world's, or else
 * AWAITS_OTHER. */
int tally_find_awaited(int member, MPI_Comm communicator);
void tally_begin_wait(void);
void tally_end_wait(int awaited);

/* Nothing that is sent in this new communicator will count. */
void tally_leave_out(MPI_Comm communicator);

#endif
