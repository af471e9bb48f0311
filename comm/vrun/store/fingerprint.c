#include "comm/vrun/store/fingerprint.h"

#include "comm/vrun/failure.h"

#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

struct known_file {
    struct known_file *next;
    struct stat status;
    struct fingerprint fingerprint;
};

void fingerprint_add(struct fingerprint *fingerprint, const void *bytes, size_t length)
{
    fingerprint->crc = crc32_z(fingerprint->crc, bytes, length);
    fingerprint->length += length;
}

struct fingerprint fingerprint_of_part(int descriptor, uint64_t offset, uint64_t length)
{
    static char bytes[1 << 18];
    struct fingerprint fingerprint = {0};

    while (fingerprint.length < length) {
        uint64_t left = length - fingerprint.length;
        ssize_t got = pread(descriptor, bytes, left < sizeof bytes ? left : sizeof bytes,
                            (off_t)(offset + fingerprint.length));

        if (got <= 0)
            break;
        fingerprint_add(&fingerprint, bytes, (size_t)got);
    }
    return fingerprint;
}

static bool is_unchanged(const struct stat *old, const struct stat *now)
{
    return old->st_dev == now->st_dev && old->st_ino == now->st_ino &&
           old->st_size == now->st_size && old->st_ctim.tv_sec == now->st_ctim.tv_sec &&
           old->st_ctim.tv_nsec == now->st_ctim.tv_nsec;
}

struct fingerprint fingerprint_of_file(int descriptor)
{
    static struct known_file *known_files;
    struct stat status = {0};

    fstat(descriptor, &status);
    for (const struct known_file *known = known_files; known; known = known->next)
        if (is_unchanged(&known->status, &status))
            return known->fingerprint;

    struct known_file *file = host_allocate(1, sizeof *file);
    *file = (struct known_file){known_files, status,
                                fingerprint_of_part(descriptor, 0, (uint64_t)status.st_size)};
    known_files = file;
    return file->fingerprint;
}
