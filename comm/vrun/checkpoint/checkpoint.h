/* Saving a job, and going on with it. catalogue.h describes the files. */
#ifndef COMM_VRUN_CHECKPOINT_CHECKPOINT_H
#define COMM_VRUN_CHECKPOINT_CHECKPOINT_H

#include "comm/vrun/checkpoint/catalogue.h"

#include <limits.h>

/* In a sync point, writes to the folder that rank 0's process names. All processes get the same
 * result, and its absolute path in PATH_MAX bytes. */
bool checkpoint_write(const char *folder, char *path, struct error *error);

struct restart {
    int folder;
    struct catalogue catalogue;
};

/* The steps of a restart. The first comes before the job has started, and sets the options that the
 * checkpoint decides. */
bool restart_open(struct restart *restart, struct error *error);

/* Loads the ranks whose home this process is. */
bool restart_load(const struct restart *restart, struct error *error);

void restart_close(struct restart *restart);

/* A collective, once all have loaded, whether from files or from memory. It cuts back the files
 * that the ranks were writing, as they will write the rest again. */
bool restart_finish(struct error *error);

#endif
