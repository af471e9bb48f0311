#include "comm/io/file.h"

#include "comm/coll/collectives.h"
#include "comm/io/worker.h"
#include "comm/rma/window.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

_Static_assert(sizeof(struct failure) == sizeof(uint64_t) &&
                   __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "failures are compared as numbers");

enum {
    DEFAULT_BUFFER_SIZE = 16 << 20,
    DEFAULT_SIEVE_SIZE = 4 << 20,
    /* With a local file system's blocks, such a window stays in the processor's cache. */
    BLOCKS_IN_WINDOW = 128
};

static void add_maximum(struct file *file, struct schedule *schedule, void *numbers, size_t count)
{
    struct data data = data_describe(numbers, count, file->number);

    schedule->operation = (struct operation){.kind = OPERATION_MAX, .commutes = true};
    allreduce_among(schedule, file->communicator->group, data, data);
}

void file_add_agreement(struct file *file, struct schedule *schedule, struct failure *failure)
{
    add_maximum(file, schedule, failure, 1);
}

static void await_transfers(struct file *file)
{
    while (file->transfers_under_way > 0)
        progress_wait(file->rank, WAIT_FOR_LINKS);
}

struct failure file_meet(struct file *file, uint64_t value, int error)
{
    struct {
        uint64_t greatest;
        uint64_t least_inverted;
        struct failure failure;
    } all = {value, ~value, file_failure(file, error)};

    await_transfers(file);

    struct schedule *schedule = schedule_create(file->rank, file->communicator);
    add_maximum(file, schedule, &all, sizeof all / sizeof(uint64_t));
    schedule_run(schedule);
    if (!all.failure.number && all.greatest != ~all.least_inverted)
        all.failure.number = FAILURE_NOT_SAME;
    return all.failure;
}

void file_broadcast(struct file *file, void *bytes, size_t size)
{
    struct schedule *schedule = schedule_create(file->rank, file->communicator);

    broadcast_among(schedule, file->communicator->group, 0, data_bytes(bytes, size));
    schedule_run(schedule);
}

static struct communicator *clone_for_file(struct rank *rank, struct communicator *model)
{
    struct schedule *schedule = schedule_create(rank, model);
    struct communicator *clone = communicator_create(
        rank, model->group, model->group, communicator_found_context(rank) | CONTEXT_OF_FILE);

    schedule->context |= CONTEXT_OF_FILE;
    broadcast_among(schedule, model->group, 0, data_bytes(&clone->context, sizeof clone->context));
    schedule_run(schedule);
    return clone;
}

/* A virtual rank has a folder and a umask of its own. */
static void enter_folder(const struct rank *rank)
{
    if (rank->process->hosting)
        rank->process->hosting->enter_folder();
}

/* The program may change its folder before the file is deleted. */
static char *make_absolute(const struct rank *rank, const char *path)
{
    enter_folder(rank);

    char *folder = *path && *path != '/' ? get_current_dir_name() : NULL;
    char *whole = folder ? text_format("%s/%s", folder, path) : strdup(path);
    free(folder);
    return whole;
}

/* NFS's cache may write back whole pages, with their neighbours' bytes, and shows a node what
 * others have written only after a while. Direct access avoids both, and needs no alignment there.
 */
static int open_descriptor(struct file *file, const char *path, int flags, struct stat *status)
{
    struct statfs system;

    enter_folder(file->rank);
    file->descriptor = open(path, flags | O_CLOEXEC, 0666);
    if (file->descriptor < 0 || fstat(file->descriptor, status) != 0 ||
        fstatfs(file->descriptor, &system) != 0 ||
        (system.f_type == NFS_SUPER_MAGIC && fcntl(file->descriptor, F_SETFL, O_DIRECT) != 0))
        return errno;
    file->has_cache = S_ISREG(status->st_mode) || S_ISBLK(status->st_mode);
    return S_ISDIR(status->st_mode) ? EISDIR : 0;
}

/* Only the first member creates the file, so that nodes which do not share it fail. */
static struct failure open_everywhere(struct file *file, const char *path, struct opening *opening)
{
    bool is_whole = file->path && file->byte && file->number;
    struct stat status = {0};

    if (!is_whole)
        process_abort(file->rank->process, 1, "out of memory for a file");
    file->number->number = NUMBER_UINT64;

    int error = file_is_first(file) ? open_descriptor(file, path, opening->flags, &status) : 0;
    struct failure failure = file_meet(file, (uint64_t)opening->mode, error);
    if (failure.number)
        return failure;
    if (!file_is_first(file))
        error = open_descriptor(file, path, opening->flags & ~(O_CREAT | O_EXCL), &status);
    opening->size = status.st_size;
    file_broadcast(file, opening, sizeof *opening);
    file->hints.stripe_size = status.st_blksize > 0 ? (size_t)status.st_blksize : 1;
    file->hints.window_size = MIN(file->hints.stripe_size * BLOCKS_IN_WINDOW, DEFAULT_BUFFER_SIZE);
    return file_meet(file, 0, error);
}

struct failure file_open(struct file *file, struct rank *rank, struct communicator *communicator,
                         const char *path, struct opening *opening)
{
    *file = (struct file){
        .rank = rank,
        .byte = datatype_create_basic(1, 1),
        .number = datatype_create_basic(sizeof(uint64_t), sizeof(uint64_t)),
        .path = make_absolute(rank, path),
        .descriptor = -1,
        .hints = {.buffer_size = DEFAULT_BUFFER_SIZE, .sieve_size = DEFAULT_SIEVE_SIZE},
        .communicator = clone_for_file(rank, communicator),
    };

    struct failure failure = open_everywhere(file, path, opening);
    if (!failure.number &&
        !(file->window = window_create(
              rank, communicator_hold(file->communicator),
              &(struct window_plan){WINDOW_CREATED, &file->shared_pointer,
                                    file_is_first(file) ? sizeof file->shared_pointer : 0, 1})))
        failure.number = ENOMEM;
    if (failure.number)
        file_release(file);
    else
        file->view = view_make(0, datatype_hold(file->byte), 1);
    return failure;
}

/* Other threads may go on meanwhile. */
static void flush_cache(struct file *file)
{
    struct threads *threads = &file->rank->process->threads;
    bool lets_go = threads_is_holder(threads);

    file->has_written = false;
    if (lets_go)
        threads_let_go(threads);

    int error = fdatasync(file->descriptor) == 0 ? 0 : errno;
    if (lets_go)
        threads_take_back(threads);
    if (error)
        file_add_loss(file, error);
}

static int sync_own_writes(struct file *file)
{
    await_transfers(file);
    if (file->has_written && file->has_cache)
        flush_cache(file);
    return file->loss_count > 0 ? file->loss_error : 0;
}

struct failure file_sync(struct file *file)
{
    return file_meet(file, 0, sync_own_writes(file));
}

struct failure file_close(struct file *file, bool deletes)
{
    int error = deletes ? 0 : sync_own_writes(file);

    await_transfers(file);
    if (close(file->descriptor) != 0 && !error)
        error = errno;
    file->descriptor = -1;

    struct failure failure = file_meet(file, 0, error);
    if (!deletes)
        return failure;

    struct failure deletion =
        file_meet(file, 0, file_is_first(file) ? file_delete(file->rank, file->path) : 0);
    return failure.number ? failure : deletion;
}

void file_release(struct file *file)
{
    worker_stop(file->worker);
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->window)
        window_destroy(file->window);
    communicator_release(file->communicator);
    datatype_release(file->view.type);
    datatype_release(file->number);
    datatype_release(file->byte);
    free(file->path);
}

int file_delete(struct rank *rank, const char *path)
{
    enter_folder(rank);
    return unlink(path) == 0 ? 0 : errno;
}

int file_find_size(const struct file *file, off_t *size)
{
    struct stat status;

    if (fstat(file->descriptor, &status) != 0)
        return errno;
    *size = status.st_size;
    return 0;
}

static int resize(struct file *file, off_t size, bool only_allocates)
{
    file->has_written = true;
    if (only_allocates)
        return size > 0 ? posix_fallocate(file->descriptor, 0, size) : 0;
    return TEMP_FAILURE_RETRY(ftruncate(file->descriptor, size)) == 0 ? 0 : errno;
}

struct failure file_resize(struct file *file, off_t size, bool only_allocates)
{
    struct failure failure = file_meet(file, (uint64_t)size, 0);

    return failure.number
               ? failure
               : file_meet(file, 0, file_is_first(file) ? resize(file, size, only_allocates) : 0);
}
