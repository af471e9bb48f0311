/* A thread that makes progress while the program computes, for LAMA_MPI_PROGRESS_THREAD. It takes
 * turns with the program's threads under the library's lock. It steps in when that has not been
 * taken for a moment, never spins, and never calls the program. */
#ifndef COMM_CORE_PROGRESS_THREAD_H
#define COMM_CORE_PROGRESS_THREAD_H

#include "comm/core/process.h"

/* Both are for the holder of the lock, while the links are open. The first needs the threads to be
 * many, and ends the job on failure. The second does nothing if there is no such thread. */
void progress_thread_start(struct process *process);
void progress_thread_stop(struct process *process);

#endif
