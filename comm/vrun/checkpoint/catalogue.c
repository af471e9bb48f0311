#include "comm/vrun/checkpoint/catalogue.h"

#include "common/file.h"
#include "common/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAME "lama-checkpoint"
#define NEW_NAME NAME ".new"
#define HEAD NAME " version="
#define RANKS_PREFIX "lama-ranks."

static bool parse(struct catalogue *catalogue, const char *bytes, size_t length,
                  struct error *error)
{
    const char *next = text_after(bytes, HEAD);
    struct fingerprint fingerprint = {0};
    unsigned version;
    uint64_t crc;

    if (!next || !text_scan_number(&next, UINT32_MAX, &version) || version == 0 || *next++ != '\n')
        return error_unmet(error, "its file " NAME " is damaged");
    if (version > CHECKPOINT_VERSION)
        return error_unmet(error,
                           "its format has version %u, and this release knows %d. Use a later one",
                           version, CHECKPOINT_VERSION);

    catalogue->version = version;

    size_t fixed_length = (size_t)(next - bytes) + sizeof catalogue->summary + sizeof crc;
    if (length <= fixed_length)
        return error_unmet(error, "its file " NAME " is damaged");
    memcpy(&catalogue->summary, next, sizeof catalogue->summary);
    memcpy(&crc, bytes + length - sizeof crc, sizeof crc);
    fingerprint_add(&fingerprint, bytes, length - sizeof crc);
    if (crc != fingerprint.crc ||
        catalogue->summary.rank_count * sizeof *catalogue->entries != length - fixed_length)
        return error_unmet(error, "its file " NAME " is damaged");
    if (!(catalogue->entries = malloc(length - fixed_length)))
        return error_no_memory(error);
    memcpy(catalogue->entries, next + sizeof catalogue->summary, length - fixed_length);
    return true;
}

bool catalogue_read(struct catalogue *catalogue, int folder, struct error *error)
{
    int descriptor = openat(folder, NAME, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    size_t length;
    char *bytes =
        descriptor < 0 ? NULL : file_read_descriptor(descriptor, 64 * MEBIBYTE, 0, &length);
    bool is_read = bytes ? parse(catalogue, bytes, length, error)
                   : errno == ENOENT
                       ? error_unmet(error, "it holds no checkpoint, or none that was finished")
                       : error_unmet(error, "cannot read its file " NAME ": %s", strerror(errno));

    if (descriptor >= 0)
        close(descriptor);
    free(bytes);
    return is_read;
}

static bool put(int descriptor, struct fingerprint *fingerprint, const void *bytes, size_t length)
{
    fingerprint_add(fingerprint, bytes, length);
    return file_write_bytes(descriptor, bytes, length);
}

/* The folder is synced first too, for the names of the ranks' files. */
bool catalogue_write(const struct catalogue *catalogue, int folder)
{
    int descriptor =
        openat(folder, NEW_NAME, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    struct fingerprint fingerprint = {0};
    char head[sizeof HEAD "4294967295\n"];

    if (descriptor < 0)
        return false;
    snprintf(head, sizeof head, HEAD "%d\n", CHECKPOINT_VERSION);
    fsync(folder);

    bool is_written =
        put(descriptor, &fingerprint, head, strlen(head)) &&
        put(descriptor, &fingerprint, &catalogue->summary, sizeof catalogue->summary) &&
        put(descriptor, &fingerprint, catalogue->entries,
            catalogue->summary.rank_count * sizeof *catalogue->entries) &&
        file_write_bytes(descriptor, &fingerprint.crc, sizeof fingerprint.crc) &&
        fsync(descriptor) == 0 && renameat(folder, NEW_NAME, folder, NAME) == 0;
    int cause = errno;
    close(descriptor);
    unlinkat(folder, NEW_NAME, 0);
    fsync(folder);
    errno = cause;
    return is_written;
}

struct ranks_file catalogue_name_file(const struct catalogue *catalogue, uint64_t process)
{
    struct ranks_file file;

    snprintf(file.name, sizeof file.name, RANKS_PREFIX "%016" PRIx64 ".%" PRIu64,
             catalogue->summary.token, process);
    return file;
}

void catalogue_sweep(const struct catalogue *catalogue, int folder)
{
    DIR *listing = fdopendir(openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));

    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch(RANKS_PREFIX "????????????????.+([0-9])", entry->d_name, FNM_EXTMATCH) == 0 &&
            strtoull(entry->d_name + strlen(RANKS_PREFIX), NULL, 16) != catalogue->summary.token)
            unlinkat(folder, entry->d_name, 0);
    closedir(listing);
}
