#include "comm/io/independent.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    RUNS_AT_ONCE = 64,
    STAGING_SIZE = 1 << 20,
    CACHED_SIEVE_SIZE = 1 << 18,
    /* A system call costs as much as copying this. */
    WIDEST_SIEVED_SPACING = 8192
};

size_t independent_access_run(int descriptor, bool writes, char *bytes, size_t length, off_t offset,
                              int *error)
{
    size_t done = 0;

    while (done < length) {
        ssize_t result = writes
                             ? pwrite(descriptor, bytes + done, length - done, offset + (off_t)done)
                             : pread(descriptor, bytes + done, length - done, offset + (off_t)done);

        if (result > 0) {
            done += (size_t)result;
        } else if (result == 0 || errno != EINTR) {
            *error = result < 0 ? errno : writes ? EIO : 0;
            break;
        }
    }
    return done;
}

/* This and the next two return how many of the bytes are done. */
static size_t access_runs(struct file_access *access, const struct strided_runs *runs, size_t count,
                          char *bytes)
{
    size_t done = 0;

    for (const struct strided_runs *each = runs; each < runs + count; each++) {
        for (size_t i = 0; i < each->count; i++) {
            size_t length = independent_access_run(
                access->descriptor, access->writes, bytes + done, each->length,
                each->start + (off_t)i * each->stride, &access->error);

            done += length;
            if (length < each->length)
                return done;
        }
    }
    return done;
}

static size_t read_and_sieve(struct file_access *access, struct selection left, char *bytes)
{
    const struct view *view = left.view;
    off_t end = selection_find_end(&left);
    size_t room = access->sieve_size < CACHED_SIEVE_SIZE ? access->sieve_size : CACHED_SIEVE_SIZE;
    char *sieve = malloc(room);
    size_t done = 0;

    if (!sieve)
        access->error = ENOMEM;
    for (bool is_short = !sieve; left.size > 0 && !is_short;) {
        off_t start = view_locate(view, left.position);
        size_t wanted = (size_t)(end - start) < room ? (size_t)(end - start) : room;
        size_t got =
            independent_access_run(access->descriptor, false, sieve, wanted, start, &access->error);
        size_t length = selection_count_before(&left, start + (off_t)got);

        datatype_pack(view->type, address_add(sieve, view->displacement - start), left.position,
                      length, bytes + done);
        selection_skip(&left, length);
        done += length;
        is_short = got < wanted;
    }
    free(sieve);
    return done;
}

static bool is_worth_sieving(const struct selection *listed, const struct strided_runs *runs,
                             size_t count)
{
    size_t run_count = 0;

    for (size_t i = 0; i < count; i++)
        run_count += runs[i].count;
    return run_count > 1 && selection_is_ascending(listed) &&
           (size_t)(selection_find_end(listed) - runs->start) / run_count <= WIDEST_SIEVED_SPACING;
}

static size_t access_packed(struct file_access *access, char *bytes, size_t size)
{
    struct selection left = {access->selection.view, access->selection.position + access->done,
                             size};
    struct strided_runs runs[RUNS_AT_ONCE];

    while (left.size > 0) {
        size_t count = RUNS_AT_ONCE;
        struct selection listed = {left.view, left.position, selection_list(&left, runs, &count)};
        char *place = bytes + (size - left.size);
        size_t done =
            !access->writes && access->sieve_size && is_worth_sieving(&listed, runs, count)
                ? read_and_sieve(access, listed, place)
                : access_runs(access, runs, count, place);

        selection_skip(&left, done);
        if (done < listed.size)
            break;
    }
    return size - left.size;
}

static void access_scattered(struct file_access *access)
{
    const struct data *data = &access->data;
    char *staging = malloc(data->size < STAGING_SIZE ? data->size : STAGING_SIZE);

    if (!staging)
        access->error = ENOMEM;
    for (bool is_short = !staging; access->done < data->size && !is_short;) {
        size_t left = data->size - access->done;
        size_t wanted = left < STAGING_SIZE ? left : STAGING_SIZE;

        if (access->writes)
            data_read(data, access->done, wanted, staging);

        size_t length = access_packed(access, staging, wanted);
        if (!access->writes)
            data_write(data, access->done, length, staging);
        access->done += length;
        is_short = length < wanted;
    }
    free(staging);
}

/* Such a lock belongs to the descriptor, so it also keeps the ranks of one process apart. */
static bool set_lock(struct file_access *access, short type)
{
    const struct selection *selection = &access->selection;
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET};

    if (selection_is_ascending(selection)) {
        lock.l_start = view_locate(selection->view, selection->position);
        lock.l_len = selection_find_end(selection) - lock.l_start;
    }
    if (TEMP_FAILURE_RETRY(fcntl(access->descriptor, F_OFD_SETLKW, &lock)) == 0)
        return true;
    access->error = access->error ? access->error : errno;
    return false;
}

void independent_access(struct file_access *access)
{
    if (access->data.size == 0 ||
        (access->is_atomic && !set_lock(access, access->writes ? F_WRLCK : F_RDLCK)))
        return;
    if (access->data.contiguous)
        access->done = access_packed(access, access->data.contiguous, access->data.size);
    else
        access_scattered(access);
    if (access->is_atomic)
        set_lock(access, F_UNLCK);
}
