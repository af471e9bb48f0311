/* `lama exec --record` cannot just become the program, since somebody must say if that has recorded
 * nothing. */
#ifndef AFFINITY_CLI_EXEC_RECORDING_H
#define AFFINITY_CLI_EXEC_RECORDING_H

/* Returns in a child. The parent waits for that, checks the file, and ends as the child has. */
void exec_recording_fork(const char *path);

#endif
