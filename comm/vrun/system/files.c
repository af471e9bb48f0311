/* The system calls that make, name or end descriptors. */
#include "comm/vrun/system/syscalls.h"

#include "comm/vrun/host.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/close_range.h>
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

/* A job that is restarted gets its input again, from the start. */
static void skip_input(struct descriptors *descriptors)
{
    char bytes[4096];

    for (uint64_t left = descriptors->input_to_skip; left > 0 && !isatty(STDIN_FILENO);) {
        ssize_t got = read(STDIN_FILENO, bytes, left < sizeof bytes ? left : sizeof bytes);

        left = got > 0 ? left - (uint64_t)got : 0;
    }
    descriptors->input_to_skip = 0;
}

long trap_read(struct trap *trap)
{
    struct descriptors *descriptors = &trap->resident->descriptors;
    const struct open_file *file = descriptors_find(descriptors, trap->arguments[0]);

    if (!file)
        return -EBADF;
    if (file->stream == STREAM_INPUT)
        skip_input(descriptors);
    trap->arguments[0] = file->host_descriptor;

    long result = trap_pass_on(trap);
    if (file->stream == STREAM_INPUT && result > 0)
        descriptors->input_read += (uint64_t)result;
    return result;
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

long trap_control(struct trap *trap)
{
    struct descriptors *descriptors = &trap->resident->descriptors;
    struct open_file *file = descriptors_find(descriptors, trap->arguments[0]);
    int command = (int)trap->arguments[1];

    if (trap->number == SYS_fcntl)
        return descriptors_control(descriptors, trap->arguments[0], command, trap->arguments[2]);
    if (!file)
        return -EBADF;

    /* Its holder may be a rank of this process. */
    long result;
    while ((result = result_of(flock(file->host_descriptor, command | LOCK_NB))) == -EWOULDBLOCK &&
           !(command & LOCK_NB))
        trap_yield(trap);
    if (result == 0)
        file->is_locked = !(command & LOCK_UN);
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
