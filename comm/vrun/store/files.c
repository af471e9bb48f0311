/* A rank's open files. They are opened again by their paths; one that has none any more, such as a
 * scratch file, is held whole. */
#include "comm/vrun/store/parts.h"

#include "comm/vrun/host.h"
#include "comm/vrun/store/identity.h"
#include "comm/vrun/system/input.h"
#include "common/file.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <linux/major.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#define MEMORY_FILE "/memfd:"

struct description {
    char *path;
    int flags;
    off_t offset;
    off_t size; /* -1 unless it is a plain file */
    ino_t inode;
    bool is_deleted;
};

static bool holds_lock(int descriptor)
{
    char path[sizeof "/proc/self/fdinfo/-2147483648"];

    snprintf(path, sizeof path, "/proc/self/fdinfo/%d", descriptor);

    char *facts = file_read(path, 64 * MEBIBYTE, NULL);
    bool has_lock = facts && strstr(facts, "\nlock:");
    free(facts);
    return has_lock;
}

/* Linux denies a lease to write while the file is open a second time; and for a memfd, always. */
static bool is_open_elsewhere(int descriptor)
{
    char name[sizeof MEMORY_FILE] = "";

    if (readlink(descriptor_link(descriptor).text, name, sizeof name - 1) < 0 ||
        strcmp(name, MEMORY_FILE) == 0)
        return false;
    if (fcntl(descriptor, F_SETLEASE, F_WRLCK) != 0)
        return errno == EAGAIN;
    fcntl(descriptor, F_SETLEASE, F_UNLCK);
    return false;
}

static const char *find_obstacle(const struct open_file *file)
{
    struct stat status = {0};
    struct statfs system = {0};

    fstat(file->host_descriptor, &status);
    fstatfs(file->host_descriptor, &system);
    if (holds_lock(file->host_descriptor))
        return "it has locked a file";
    if (S_ISREG(status.st_mode) && status.st_nlink == 0 && is_open_elsewhere(file->host_descriptor))
        return "it shares a deleted file";
    if (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC)
        return "it has a file of /proc or /sys open";
    if (S_ISCHR(status.st_mode)) /* /dev/null, /dev/urandom and their like are the same anywhere */
        return major(status.st_rdev) == MEM_MAJOR ? NULL : "it has a device open";
    return S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) ? NULL
                                                              : "it has a pipe or a socket open";
}

const char *descriptors_find_obstacle(const struct descriptors *descriptors)
{
    const char *obstacle = NULL;

    for (int number = 0; number < descriptors->count && !obstacle; number++)
        if (descriptors->table[number].file &&
            descriptors->table[number].file->stream == STREAM_NONE)
            obstacle = find_obstacle(descriptors->table[number].file);
    return obstacle;
}

static bool is_writable(const struct description *file)
{
    return file->size >= 0 && (file->flags & O_ACCMODE) != O_RDONLY;
}

const char *descriptors_sync(const struct descriptors *descriptors)
{
    for (int number = 0; number < descriptors->count; number++) {
        const struct open_file *file = descriptors->table[number].file;
        struct stat status;

        if (file && file->stream == STREAM_NONE && fstat(file->host_descriptor, &status) == 0 &&
            S_ISREG(status.st_mode) && status.st_nlink > 0 &&
            (fcntl(file->host_descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY &&
            fdatasync(file->host_descriptor) != 0)
            return strerror(errno);
    }
    return NULL;
}

/* Other nodes may have written to it too, so a cached size will not do. After a move, the next node
 * must see what has been written, and NFS sends that on at a close. */
static struct description describe(struct archive *archive, int descriptor)
{
    char *path = host_allocate(PATH_MAX + 1, 1);
    struct statx status = {0};

    if (readlink(descriptor_link(descriptor).text, path, PATH_MAX) < 0 ||
        statx(descriptor, "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &status) != 0)
        archive_fail(archive, "one of its files has no name: %s", strerror(errno));

    struct description file = {
        .path = path,
        .flags = fcntl(descriptor, F_GETFL) & ~(O_TMPFILE & ~O_DIRECTORY),
        .offset = lseek(descriptor, 0, SEEK_CUR),
        .size = S_ISREG(status.stx_mode) ? (off_t)status.stx_size : -1,
        .inode = status.stx_ino,
        .is_deleted = S_ISREG(status.stx_mode) && status.stx_nlink == 0,
    };
    if (archive->purpose == ARCHIVE_FOR_MOVE && is_writable(&file) && close(dup(descriptor)) != 0)
        archive_fail(archive, "it has written to %s: %s", text_quote(path).text, strerror(errno));
    return file;
}

static void fail_for_file(struct archive *archive, const struct description *file,
                          const char *cause)
{
    archive_fail(archive, "it has %s open: %s", text_quote(file->path ? file->path : "").text,
                 cause);
}

static void archive_contents(struct archive *archive, const struct description *file,
                             int descriptor)
{
    static char bytes[1 << 18];

    for (off_t done = 0; done < file->size && !archive_has_failed(archive);
         done += (off_t)sizeof bytes) {
        size_t length =
            (size_t)(file->size - done) < sizeof bytes ? (size_t)(file->size - done) : sizeof bytes;

        errno = ENOSPC;
        if (!archive->is_loading && pread(descriptor, bytes, length, done) != (ssize_t)length)
            fail_for_file(archive, file, "it cannot be read");
        archive_bytes(archive, bytes, length);
        if (archive->is_loading && pwrite(descriptor, bytes, length, done) != (ssize_t)length)
            fail_for_file(archive, file, strerror(errno));
    }
}

/* In the folder that it was in, if that can be. */
static int create_nameless(const struct description *file)
{
    char *folder = strndup(file->path, (size_t)(basename(file->path) - file->path));
    int descriptor = folder && !text_after(file->path, MEMORY_FILE)
                         ? open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600)
                         : -1;

    free(folder);
    return descriptor >= 0 ? descriptor : memfd_create("scratch", MFD_CLOEXEC);
}

static int reopen(struct archive *archive, const struct description *file)
{
    int flags = (file->flags & ~(O_NOFOLLOW | O_DIRECTORY)) | O_CLOEXEC;
    int nameless = file->is_deleted ? create_nameless(file) : -1;
    struct stat status = {0};

    if (file->is_deleted)
        archive_contents(archive, file, nameless);

    int descriptor = open(file->is_deleted ? descriptor_link(nameless).text : file->path, flags);
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        fail_for_file(archive, file, strerror(errno));
    else if (archive->purpose != ARCHIVE_FOR_FILE && file->size >= 0 && !file->is_deleted &&
             status.st_ino != file->inode &&
             (archive->purpose == ARCHIVE_FOR_MOVE || is_writable(file)))
        fail_for_file(archive, file, "that is another file on this node");
    else if (status.st_size < file->size)
        fail_for_file(archive, file, "the file is shorter than it was");
    lseek(descriptor, file->offset, SEEK_SET);
    if (nameless >= 0)
        close(nameless);
    return descriptor;
}

/* Version 2 has no samples. */
static void archive_identity(struct archive *archive, const struct description *file,
                             const struct open_file *open_file)
{
    struct file_identity identity = {.size = file->size,
                                     .inode = file->inode,
                                     .date = archive->date,
                                     .is_appended_to = file->flags & O_APPEND,
                                     .was_positioned = open_file->was_positioned};

    if (!archive->is_loading)
        identity.samples = samples_take(open_file->host_descriptor, file->size);
    if (archive_is_since(archive, 3))
        archive_bytes(archive, &identity.samples, sizeof identity.samples);
    if (archive->is_loading && !archive_has_failed(archive) &&
        !file_identity_fits(&identity, open_file->host_descriptor))
        archive_fail(archive,
                     "it was writing %s, and another file has that name now. Put the job's own "
                     "file back%s",
                     text_quote(file->path).text,
                     identity.samples.head.length && !identity.was_positioned
                         ? ""
                         : ", or cut this one to its old length yourself");
}

/* The caller frees the path. */
static struct description archive_descriptor(struct archive *archive, int *descriptor)
{
    struct description file =
        archive->is_loading ? (struct description){0} : describe(archive, *descriptor);

    archive_text(archive, &file.path);
    ARCHIVE_FIELD(archive, file.flags);
    ARCHIVE_FIELD(archive, file.offset);
    ARCHIVE_FIELD(archive, file.size);
    ARCHIVE_FIELD(archive, file.inode);
    ARCHIVE_FIELD(archive, file.is_deleted);
    if (archive->is_loading) {
        *descriptor = file.path && !archive_has_failed(archive) ? reopen(archive, &file) : -1;
    } else if (file.is_deleted) {
        int readable = open(descriptor_link(*descriptor).text, O_RDONLY | O_CLOEXEC);

        archive_contents(archive, &file, readable);
        close(readable);
    }
    return file;
}

/* Fortran opens its input for writing too, so that alone is no reason to cut a file back. */
static void archive_own_file(struct archive *archive, struct open_file *open_file)
{
    struct description file = archive_descriptor(archive, &open_file->host_descriptor);
    bool is_cut_back =
        is_writable(&file) && (open_file->was_written || (file.flags & (O_WRONLY | O_APPEND)));

    if (archive_is_since(archive, 3))
        ARCHIVE_FIELD(archive, open_file->was_positioned);
    if (is_cut_back && !file.is_deleted && archive->purpose != ARCHIVE_FOR_MOVE)
        archive_identity(archive, &file, open_file);
    if (archive->is_loading)
        open_file->stored_size = is_cut_back ? file.size : -1;
    free(file.path);
}

/* A rank moves only once the job's input has ended. A pipe that has ended need not come again. */
static bool leaves_input_behind(const struct archive *archive)
{
    return archive->purpose == ARCHIVE_FOR_MOVE ||
           (archive->purpose == ARCHIVE_FOR_MEMORY && !input_can_seek() &&
            input_has_ended(archive->rank->resident->descriptors.input_read));
}

static void archive_file(struct archive *archive, struct open_file *file)
{
    enum stream stream =
        !archive->is_loading && file->stream == STREAM_INPUT && leaves_input_behind(archive)
            ? STREAM_EMPTY
            : file->stream;

    ARCHIVE_FIELD(archive, stream);
    ARCHIVE_FIELD(archive, file->was_written);
    if (archive->is_loading)
        *file = (struct open_file){.host_descriptor = stream_descriptor(stream),
                                   .stream = stream,
                                   .was_written = file->was_written,
                                   .stored_size = -1};
    if (stream == STREAM_NONE)
        archive_own_file(archive, file);
}

static void archive_input(struct archive *archive, struct descriptors *descriptors)
{
    bool has_input = descriptors_have_input(descriptors);

    descriptors->input_read = archive_number(
        archive, has_input ? input_tell(descriptors->input_read) : descriptors->input_read);
    if (has_input && archive->is_loading)
        input_seek(descriptors->input_read);
}

void archive_descriptors(struct archive *archive, struct descriptors *descriptors)
{
    int count = (int)archive_number(archive, (uint64_t)descriptors->count);

    for (int number = 0; number < count; number++) {
        struct descriptor entry =
            archive->is_loading ? (struct descriptor){0} : descriptors->table[number];

        if (archive_object(archive, &entry.file, sizeof *entry.file))
            archive_file(archive, entry.file);
        ARCHIVE_FIELD(archive, entry.closes_on_exec);
        if (archive->is_loading && entry.file)
            descriptors_set(descriptors, number, entry.file, entry.closes_on_exec);
    }
    if (archive_number(archive, descriptors->folder >= 0))
        free(archive_descriptor(archive, &descriptors->folder).path);
    ARCHIVE_FIELD(archive, descriptors->umask);
    archive_input(archive, descriptors);
}
