#include "comm/vrun/store/identity.h"

#include "comm/vrun/system/descriptors.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SAMPLE_BYTES = 4096
};

/* The rank's own descriptor may be only for writing. */
struct samples samples_take(int descriptor, off_t size)
{
    uint64_t length = size < SAMPLE_BYTES ? (uint64_t)size : SAMPLE_BYTES;
    int readable = size > 0 ? open(descriptor_link(descriptor).text, O_RDONLY | O_CLOEXEC) : -1;

    if (readable < 0)
        return (struct samples){0};

    struct samples samples = {fingerprint_of_part(readable, 0, length),
                              fingerprint_of_part(readable, (uint64_t)size - length, length)};
    close(readable);
    return samples;
}

/* A new file often gets the inode of one that has just been removed. */
static bool has_same_inode(const struct file_identity *identity, const struct statx *status)
{
    return status->stx_ino == identity->inode &&
           (!(status->stx_mask & STATX_BTIME) ||
            status->stx_btime.tv_sec * 1000000000LL + status->stx_btime.tv_nsec <= identity->date);
}

/* A program that does not only append may have changed a header since, and one that was seen to
 * seek may have changed more. A like head alone proves little, as another run prints the same
 * banner. */
bool file_identity_fits(const struct file_identity *identity, int descriptor)
{
    struct statx status = {0};

    statx(descriptor, "", AT_EMPTY_PATH, STATX_INO | STATX_SIZE | STATX_BTIME, &status);
    if (identity->samples.head.length == 0)
        return has_same_inode(identity, &status) || status.stx_size == (uint64_t)identity->size;

    struct samples now = samples_take(descriptor, identity->size);
    bool has_head = fingerprint_is_same(now.head, identity->samples.head);
    bool has_tail = fingerprint_is_same(now.tail, identity->samples.tail);
    bool may_be_rewritten = has_head || identity->size < (off_t)2 * SAMPLE_BYTES ||
                            status.stx_size == (uint64_t)identity->size;
    return (has_head && has_tail) ||
           (has_same_inode(identity, &status) && !identity->is_appended_to &&
            (has_tail || (identity->was_positioned && may_be_rewritten)));
}
