/* Whether the file that has a name now is the one that a rank was writing at a checkpoint. The
 * inode does not tell: a folder may have been copied, and a file may have been written anew. */
#ifndef COMM_VRUN_STORE_IDENTITY_H
#define COMM_VRUN_STORE_IDENTITY_H

#include "comm/vrun/store/fingerprint.h"

#include <sys/types.h>

/* Of the first and of the last few of so many bytes. Both are empty if they cannot be read. */
struct samples {
    struct fingerprint head;
    struct fingerprint tail;
};

struct samples samples_take(int descriptor, off_t size);

struct file_identity {
    off_t size;
    ino_t inode;
    long long date; /* of the checkpoint, in nanoseconds */
    struct samples samples;
    bool is_appended_to;
    bool was_positioned; /* the rank has chosen where to write in it */
};

bool file_identity_fits(const struct file_identity *identity, int descriptor);

#endif
