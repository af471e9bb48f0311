/* A checkpoint in memory. Each rank's record is kept by its own process and by that one's buddy. */
#ifndef COMM_VRUN_RECOVERY_DOUBLE_CHECKPOINT_H
#define COMM_VRUN_RECOVERY_DOUBLE_CHECKPOINT_H

#include "common/error.h"

#include <stddef.h>

/* In a sync point. All processes get the same result, and a failure leaves the last one whole. It
 * also succeeds where the job cannot survive a loss, and `bytes`, of all records, is 0 then. */
bool double_checkpoint_take(size_t *bytes, struct error *error);

/* The job has written a checkpoint to that absolute path, or has come from there. */
void double_checkpoint_note_folder(const char *path);

#endif
