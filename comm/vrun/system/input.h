/* The job's standard input, which rank 0 reads. After a restart or a rollback, the rank goes on
 * from an earlier or a later position than the process has come to. A file is simply set there. A
 * pipe has its bytes skipped, or given again from a journal. */
#ifndef COMM_VRUN_SYSTEM_INPUT_H
#define COMM_VRUN_SYSTEM_INPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/uio.h>

/* Where a rank is that has read so many bytes; it may have rewound a file. And going there. */
uint64_t input_tell(uint64_t bytes_read);
void input_seek(uint64_t position);

/* Whether a read at the position would not wait. */
bool input_is_ready(uint64_t position);

/* Whether a pipe or a file is known to have nothing from the position on. */
bool input_has_ended(uint64_t position);

bool input_can_seek(void);

/* As readv(), but it returns minus the error. Ends the job if those bytes are lost. */
long input_read(uint64_t position, const struct iovec *parts, int count);

/* As in st_mode. */
mode_t input_find_type(void);

/* From now on, all that is taken from a pipe is kept in that empty file. `type` is that of the
 * input of rank 0's process, as other tasks may have none. Returns the first position that can be
 * read again, for the second function, which is for a process that has started over. */
uint64_t input_start_journal(int descriptor, mode_t type);
void input_resume_journal(int descriptor, uint64_t start);

#endif
