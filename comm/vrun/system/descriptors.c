#include "comm/vrun/system/descriptors.h"

#include "comm/vrun/failure.h"
#include "comm/vrun/system/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_DESCRIPTORS = 1 << 20,
    INPUT_NANOSECONDS = 1000000000,
    OUTPUT_NANOSECONDS = 100000000
};

static struct {
    long long start;
    int empty;
    int first_folder;
    mode_t first_umask;
    int folder; /* these two are in force */
    mode_t umask;
} process;

void descriptors_prepare_process(void)
{
    struct rlimit limit;

    process.start = process_now();

    /* This also stands in for a standard stream that is closed. */
    do
        process.empty = open("/dev/null", O_RDWR);
    while (process.empty >= 0 && process.empty <= STDERR_FILENO);
    process.first_folder = open(".", O_PATH | O_CLOEXEC);
    process.folder = -1;
    umask(process.umask = process.first_umask = umask(0));
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

void descriptors_init(struct descriptors *descriptors)
{
    *descriptors = (struct descriptors){.folder = -1, .umask = process.first_umask};
}

void descriptors_open_standard(struct descriptors *descriptors, bool has_input)
{
    descriptors_add(descriptors, 0, open_file_of_stream(has_input ? STREAM_INPUT : STREAM_EMPTY),
                    false);
    descriptors_add(descriptors, 0, open_file_of_stream(STREAM_OUTPUT), false);
    descriptors_add(descriptors, 0, open_file_of_stream(STREAM_ERRORS), false);
}

static void leave_folder(struct descriptors *descriptors)
{
    if (descriptors->folder < 0)
        return;
    if (process.folder == descriptors->folder && fchdir(process.first_folder) == 0)
        process.folder = -1;
    close(descriptors->folder);
    descriptors->folder = -1;
}

void descriptors_clear(struct descriptors *descriptors)
{
    for (int number = 0; number < descriptors->count; number++)
        descriptors_close(descriptors, number);
    leave_folder(descriptors);
    free(descriptors->table);
    descriptors_init(descriptors);
}

struct open_file *open_file_create(int host_descriptor)
{
    struct open_file *file = host_allocate(1, sizeof *file);

    *file = (struct open_file){host_descriptor, STREAM_NONE, .stored_size = -1};
    return file;
}

int stream_descriptor(enum stream stream)
{
    return stream == STREAM_EMPTY ? process.empty : (int)stream;
}

struct descriptor_link descriptor_link(int host_descriptor)
{
    struct descriptor_link link;

    snprintf(link.text, sizeof link.text, "/proc/self/fd/%d", host_descriptor);
    return link;
}

struct open_file *open_file_of_stream(enum stream stream)
{
    struct open_file *file = open_file_create(stream_descriptor(stream));

    file->stream = stream;
    return file;
}

struct open_file *descriptors_find(const struct descriptors *descriptors, long number)
{
    return (int)number >= 0 && (int)number < descriptors->count
               ? descriptors->table[(int)number].file
               : NULL;
}

int descriptors_translate(const struct descriptors *descriptors, long number)
{
    const struct open_file *file = descriptors_find(descriptors, number);

    return file ? file->host_descriptor : (int)number < 0 ? (int)number : -1;
}

long descriptors_set(struct descriptors *descriptors, long number, struct open_file *file,
                     bool closes_on_exec)
{
    if (!file || number < 0 || number >= MOST_DESCRIPTORS)
        return -EBADF;
    if (number >= descriptors->count) {
        struct descriptor *table = host_allocate(2 * (size_t)number + 4, sizeof *table);

        if (descriptors->table)
            memcpy(table, descriptors->table, (size_t)descriptors->count * sizeof *table);
        free(descriptors->table);
        descriptors->table = table;
        descriptors->count = 2 * (int)number + 4;
    }
    file->references++;
    descriptors_close(descriptors, number);
    descriptors->table[number] = (struct descriptor){file, closes_on_exec};
    return number;
}

long descriptors_add(struct descriptors *descriptors, long least, struct open_file *file,
                     bool closes_on_exec)
{
    while (descriptors_find(descriptors, least))
        least++;
    return descriptors_set(descriptors, least, file, closes_on_exec);
}

long descriptors_adopt(struct descriptors *descriptors, long host_descriptor)
{
    return host_descriptor < 0
               ? host_descriptor
               : descriptors_add(descriptors, 0, open_file_create((int)host_descriptor),
                                 fcntl((int)host_descriptor, F_GETFD) & FD_CLOEXEC);
}

long descriptors_close(struct descriptors *descriptors, long number)
{
    struct open_file *file = descriptors_find(descriptors, number);

    if (!file)
        return -EBADF;
    descriptors->table[(int)number].file = NULL;
    if (--file->references > 0)
        return 0;

    long result = file->stream != STREAM_NONE || close(file->host_descriptor) == 0 ? 0 : -errno;
    free(file);
    return result;
}

long descriptors_control(struct descriptors *descriptors, long number, int command, long argument)
{
    struct open_file *file = descriptors_find(descriptors, number);

    if (!file)
        return -EBADF;
    switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        return descriptors_add(descriptors, (int)argument, file, command == F_DUPFD_CLOEXEC);
    case F_GETFD:
        return descriptors->table[(int)number].closes_on_exec ? FD_CLOEXEC : 0;
    case F_SETFD:
        descriptors->table[(int)number].closes_on_exec = argument & FD_CLOEXEC;
        return 0;
    default:
        break;
    }

    long result = fcntl(file->host_descriptor, command, argument);
    return result < 0 ? -errno : result;
}

bool descriptors_have_input(const struct descriptors *descriptors)
{
    for (int number = 0; number < descriptors->count; number++)
        if (descriptors->table[number].file &&
            descriptors->table[number].file->stream == STREAM_INPUT)
            return true;
    return false;
}

/* srun passes on even the end of an empty input only some time after the start, so in the first
 * second we wait for it. */
bool descriptors_await_input(const struct descriptors *descriptors)
{
    if (!descriptors_have_input(descriptors))
        return false;
    while (!input_is_ready(descriptors->input_read) &&
           process_now() < process.start + INPUT_NANOSECONDS)
        usleep(1000);
    return !input_has_ended(descriptors->input_read);
}

static bool has_unread_bytes(int descriptor)
{
    struct stat status;
    int count = 0;

    return fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode) &&
           ioctl(descriptor, FIONREAD, &count) == 0 && count > 0;
}

void descriptors_await_output(void)
{
    long long end = process_now() + OUTPUT_NANOSECONDS;

    while ((has_unread_bytes(STDOUT_FILENO) || has_unread_bytes(STDERR_FILENO)) &&
           process_now() < end)
        usleep(100);
}

void descriptors_apply(const struct descriptors *descriptors)
{
    if (process.folder != descriptors->folder &&
        fchdir(descriptors->folder < 0 ? process.first_folder : descriptors->folder) == 0)
        process.folder = descriptors->folder;
    if (process.umask != descriptors->umask)
        umask(process.umask = descriptors->umask);
}

long descriptors_set_folder(struct descriptors *descriptors, long host_descriptor)
{
    if (host_descriptor < 0)
        return host_descriptor;
    if (faccessat((int)host_descriptor, ".", X_OK, 0) != 0) {
        long result = -errno;

        close((int)host_descriptor);
        return result;
    }
    leave_folder(descriptors);
    descriptors->folder = (int)host_descriptor;
    return 0;
}

void descriptors_make_real(const struct descriptors *descriptors)
{
    int count = descriptors->count;
    int *copies = host_allocate((size_t)count, sizeof *copies);

    for (int number = 0; number < count; number++)
        copies[number] = fcntl(descriptors_translate(descriptors, number), F_DUPFD, count);
    for (int number = 0; number < count; number++)
        if (dup3(copies[number], number,
                 descriptors->table[number].closes_on_exec ? O_CLOEXEC : 0) < 0)
            close(number);
    syscall(SYS_close_range, count, ~0U, 0);
    free(copies);
}
