/* The system calls that make, name or end descriptors. */
#include "comm/vrun/system/trap.h"

#include "comm/vrun/host.h"
#include "comm/vrun/system/input.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/close_range.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

static long result_of(long result)
{
    return result < 0 ? -errno : result;
}

/* The descriptor that a path such as /dev/stdout or /proc/self/fd/4 stands for, or -1. */
static int find_named_descriptor(const char *path)
{
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    const char *digits = text_after(path, "/dev/fd/");
    unsigned number;

    for (size_t i = 0; i < ARRAY_LENGTH(streams); i++)
        if (strcmp(path, streams[i]) == 0)
            return (int)i;
    digits = digits ? digits : text_after(path, "/proc/self/fd/");
    return digits && text_to_number(digits, INT_MAX, &number) ? (int)number : -1;
}

/* What the host must say to mean the same file. */
static const char *translate_path(const struct descriptors *descriptors, const char *path,
                                  struct descriptor_link *room)
{
    int number = find_named_descriptor(path);
    const char *name = basename(path);

    if (strcmp(name, "libmpi.so.40") == 0)
        host_fail("the program is built for Open MPI. Build it with lama-mpicc, or for MPICH");
    if (strcmp(path, "/proc/self/exe") == 0)
        return this_host.executable.path;
    /* Wherever ld.so looks first, so that no RPATH leads to another library. */
    if (strcmp(name, "libmpi.so.12") == 0 || strcmp(name, "libmpich.so.12") == 0)
        number = this_host.executable.shim;
    else if (strcmp(name, "libmpi_abi.so.1") == 0)
        number = this_host.executable.abi;
    else if (number >= 0)
        number = descriptors_translate(descriptors, number);
    else
        return path;
    *room = descriptor_link(number);
    return room->text;
}

long trap_open(struct trap *trap)
{
    struct descriptors *descriptors = &trap->resident->descriptors;
    const long *argument = trap->arguments + (trap->number == SYS_openat);
    int folder = trap->number == SYS_openat ? descriptors_translate(descriptors, trap->arguments[0])
                                            : AT_FDCWD;
    const char *path = (const char *)argument[0];
    int flags = trap->number == SYS_creat ? O_CREAT | O_WRONLY | O_TRUNC : (int)argument[1];
    mode_t mode = (mode_t)argument[trap->number == SYS_creat ? 1 : 2];
    struct descriptor_link room;

    if (!path)
        return -EFAULT;

    struct open_file *named = descriptors_find(descriptors, find_named_descriptor(path));
    if (named && named->stream != STREAM_NONE)
        return descriptors_add(descriptors, 0, named, flags & O_CLOEXEC);
    return descriptors_adopt(
        descriptors,
        result_of(openat(folder, translate_path(descriptors, path, &room), flags, mode)));
}

long trap_read_link(struct trap *trap)
{
    const struct descriptors *descriptors = &trap->resident->descriptors;
    long *argument = trap->arguments + (trap->number == SYS_readlinkat);
    const char *path = (const char *)argument[0];
    struct descriptor_link room;

    if (path && strcmp(path, "/proc/self/exe") == 0) {
        size_t length = strnlen(this_host.executable.path, (size_t)argument[2]);

        memcpy((char *)argument[1], this_host.executable.path, length);
        return (long)length;
    }
    if (trap->number == SYS_readlinkat)
        trap->arguments[0] = descriptors_translate(descriptors, trap->arguments[0]);
    if (path && find_named_descriptor(path) >= 0)
        argument[0] = (long)translate_path(descriptors, path, &room);
    return trap_pass_on(trap);
}

static bool would_block(const struct descriptors *descriptors, const struct open_file *file)
{
    if (file->stream == STREAM_INPUT)
        return !input_is_ready(descriptors->input_read);
    return poll(&(struct pollfd){file->host_descriptor, POLLIN, 0}, 1, 0) == 0 &&
           !(fcntl(file->host_descriptor, F_GETFL) & O_NONBLOCK);
}

static long read_input(const struct trap *trap)
{
    uint64_t *position = &trap->resident->descriptors.input_read;
    struct iovec part = {(void *)trap->arguments[1], (size_t)trap->arguments[2]};
    long result = trap->number == SYS_read
                      ? input_read(*position, &part, 1)
                      : input_read(*position, part.iov_base, (int)part.iov_len);

    *position += result > 0 ? (uint64_t)result : 0;
    return result;
}

long trap_read(struct trap *trap)
{
    struct descriptors *descriptors = &trap->resident->descriptors;
    const struct open_file *file;

    while ((file = descriptors_find(descriptors, trap->arguments[0])) &&
           would_block(descriptors, file)) {
        if (fcntl(file->host_descriptor, F_GETFL) & O_NONBLOCK)
            return -EAGAIN;
        if (trap_wait(trap) < 0)
            return -EINTR;
    }
    if (!file)
        return -EBADF;
    trap->arguments[0] = file->host_descriptor;
    return file->stream == STREAM_INPUT ? read_input(trap) : trap_pass_on(trap);
}

long trap_duplicate(struct trap *trap)
{
    struct descriptors *descriptors = &trap->resident->descriptors;
    struct open_file *file = descriptors_find(descriptors, trap->arguments[0]);
    int number = (int)trap->arguments[1];

    if (trap->number == SYS_dup)
        return descriptors_add(descriptors, 0, file, false);
    if (file && number == (int)trap->arguments[0])
        return trap->number == SYS_dup2 ? number : -EINVAL;
    return descriptors_set(descriptors, number, file,
                           trap->number == SYS_dup3 && (trap->arguments[2] & O_CLOEXEC));
}

long trap_close(struct trap *trap)
{
    struct descriptors *descriptors = &trap->resident->descriptors;

    if (trap->number == SYS_close)
        return descriptors_close(descriptors, trap->arguments[0]);
    for (long number = (unsigned)trap->arguments[0];
         number <= (unsigned)trap->arguments[1] && number < descriptors->count; number++) {
        if (trap->arguments[2] & CLOSE_RANGE_CLOEXEC)
            descriptors_control(descriptors, number, F_SETFD, FD_CLOEXEC);
        else
            descriptors_close(descriptors, number);
    }
    return 0;
}

/* A process's locks would not keep its ranks apart, so each belongs to the open file instead. */
static long lock_part(struct trap *trap, int command, struct flock *lock)
{
    int descriptor = descriptors_translate(&trap->resident->descriptors, trap->arguments[0]);
    bool waits = command == F_SETLKW || command == F_OFD_SETLKW;
    struct flock copy = *lock;
    long result;

    copy.l_pid = 0;
    if (command == F_GETLK || command == F_OFD_GETLK) {
        *lock = copy;
        return result_of(fcntl(descriptor, F_OFD_GETLK, lock));
    }
    while ((result = result_of(fcntl(descriptor, F_OFD_SETLK, &copy))) == -EAGAIN && waits)
        if (trap_wait(trap) < 0)
            return -EINTR;
    return result;
}

long trap_control(struct trap *trap)
{
    int command = (int)trap->arguments[1];

    if ((command >= F_GETLK && command <= F_SETLKW) ||
        (command >= F_OFD_GETLK && command <= F_OFD_SETLKW))
        return trap->arguments[2] ? lock_part(trap, command, (struct flock *)trap->arguments[2])
                                  : -EFAULT;
    return descriptors_control(&trap->resident->descriptors, trap->arguments[0], command,
                               trap->arguments[2]);
}

/* Its holder may be a rank of this process. */
long trap_lock(struct trap *trap)
{
    int descriptor = descriptors_translate(&trap->resident->descriptors, trap->arguments[0]);
    int command = (int)trap->arguments[1];
    long result;

    while ((result = result_of(flock(descriptor, command | LOCK_NB))) == -EWOULDBLOCK &&
           !(command & LOCK_NB))
        if (trap_wait(trap) < 0)
            return -EINTR;
    return result;
}

long trap_make_pair(struct trap *trap)
{
    int *pair = (int *)trap->arguments[trap->number == SYS_socketpair ? 3 : 0];
    long result = trap_pass_on(trap);

    for (int end = 0; result == 0 && end < 2; end++)
        pair[end] = (int)descriptors_adopt(&trap->resident->descriptors, pair[end]);
    return result;
}

long trap_change_folder(struct trap *trap)
{
    struct descriptors *descriptors = &trap->resident->descriptors;
    int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;

    return descriptors_set_folder(
        descriptors, result_of(trap->number == SYS_chdir
                                   ? open((const char *)trap->arguments[0], flags)
                                   : openat(descriptors_translate(descriptors, trap->arguments[0]),
                                            ".", flags)));
}

long trap_set_umask(struct trap *trap)
{
    mode_t old = trap->resident->descriptors.umask;

    trap->resident->descriptors.umask = (mode_t)trap->arguments[0] & 0777;
    return old;
}
