/* What MPI-IO asks of the system, and what it makes of failures there. The library's system calls
 * come to this program's functions, which watch them or spoil them. For two ranks or more. */
#include "files.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

enum {
    LENGTH = 600000 /* of each rank's data */
};

static struct {
    int error;     /* for all three calls */
    bool is_stuck; /* a write does nothing */
    size_t most;   /* that one call moves; every other call is interrupted, too */
} fault;

static struct {
    long writes;
    long reads;
    long syncs;
    long unaligned;
    size_t longest;
} seen;

static ssize_t move(long call, int descriptor, const void *bytes, size_t length, off_t offset)
{
    seen.unaligned += offset % 10000 != 0;
    seen.longest = length > seen.longest ? length : seen.longest;
    if (fault.error || (fault.most && (seen.writes + seen.reads) % 2)) {
        errno = fault.error ? fault.error : EINTR;
        return -1;
    }
    return syscall(call, descriptor, bytes, fault.most && fault.most < length ? fault.most : length,
                   offset);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite(int descriptor, const void *bytes, size_t length, off_t offset)
{
    seen.writes++;
    return fault.is_stuck ? 0 : move(SYS_pwrite64, descriptor, bytes, length, offset);
}

ssize_t pread(int descriptor, void *bytes, size_t length, off_t offset)
{
    seen.reads++;
    return move(SYS_pread64, descriptor, bytes, length, offset);
}

int fdatasync(int descriptor)
{
    seen.syncs++;
    errno = fault.error;
    return fault.error ? -1 : (int)syscall(SYS_fdatasync, descriptor);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static unsigned char data[LENGTH];

static MPI_File start(const char *path, int record_size, const char *const *hints)
{
    MPI_File file = create_file(path, hints);

    interleave(file, record_size);
    fill(data, LENGTH, (unsigned)rank);
    memset(&seen, 0, sizeof seen);
    return file;
}

static void expect(int code, int error_class, const char *path, int cause)
{
    char text[MPI_MAX_ERROR_STRING];

    MPI_Error_string(code, text, &(int){0});
    CHECK(class_of(code) == error_class && strstr(text, path) && strstr(text, strerror(cause)));
    memset(&fault, 0, sizeof fault);
}

static int write_all(MPI_File file)
{
    return MPI_File_write_at_all(file, 0, data, LENGTH, MPI_BYTE, MPI_STATUS_IGNORE);
}

static bool reads_back(MPI_File file)
{
    return !MPI_File_read_at_all(file, 0, memset(data, 0, LENGTH), LENGTH, MPI_BYTE,
                                 MPI_STATUS_IGNORE) &&
           holds(data, LENGTH, (unsigned)rank);
}

static void one_ranks_failure_reaches_all_and_the_file_stays_usable(void)
{
    static const char *const choices[] = {"enable", "disable"};

    for (int round = 0; round < 2 * size; round++) {
        const char *choice = choices[round % 2];
        MPI_File file = start(PATH, 1000,
                              (const char *[]){"romio_cb_write", choice, "romio_cb_read", choice,
                                               "cb_nodes", "99", "cb_buffer_size", "50000", NULL});
        bool fails = rank == round / 2;
        MPI_Request request;

        fault.error = fails ? EDQUOT : 0;
        expect(write_all(file), MPI_ERR_QUOTA, PATH, EDQUOT);
        fault.is_stuck = fails;
        DONE(MPI_File_iwrite_all(file, data, LENGTH, MPI_BYTE, &request));
        expect(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_IO, PATH, EIO);
        DONE(write_all(file));
        fault.error = fails ? ESTALE : 0;
        expect(MPI_File_read_at_all(file, 0, data, LENGTH, MPI_BYTE, MPI_STATUS_IGNORE), MPI_ERR_IO,
               PATH, ESTALE);
        fault.error = fails ? ENOSPC : 0;
        expect(MPI_File_sync(file), MPI_ERR_NO_SPACE, PATH, ENOSPC);
        expect(MPI_File_sync(file), MPI_ERR_NO_SPACE, PATH, ENOSPC);
        CHECK(reads_back(file));
        DONE(MPI_File_close(&file));
    }
}

static void a_failure_that_shows_on_closing_is_reported(void)
{
    MPI_File file;

    DONE(MPI_File_open(WORLD, PATH, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
    DONE(MPI_File_write_at(file, 0, data, rank == 1, MPI_BYTE, MPI_STATUS_IGNORE));
    fault.error = EDQUOT;
    expect(MPI_File_close(&file), MPI_ERR_QUOTA, PATH, EDQUOT);
    CHECK(file == MPI_FILE_NULL && (rank > 0 || unlink(PATH) == 0));
}

static MPI_Request start_failing_write(MPI_File file, int error)
{
    MPI_Request request;

    fault.error = error;
    DONE(MPI_File_iwrite_at(file, 0, data, 100, MPI_BYTE, &request));
    fault.error = 0;
    return request;
}

static void a_failed_write_is_reported_by_its_wait_or_else_by_the_sync(void)
{
    MPI_File first = start("first", 100, NULL);
    MPI_File second = start("second", 100, NULL);
    MPI_Request awaited = start_failing_write(first, EIO);
    MPI_Request freed = start_failing_write(second, EFBIG);

    MPI_Request_free(&freed);
    expect(MPI_Wait(&awaited, MPI_STATUS_IGNORE), MPI_ERR_IO, "first", EIO);
    DONE(MPI_File_sync(first));
    expect(MPI_File_sync(second), MPI_ERR_IO, "second", EFBIG);
    MPI_File_close(&first);
    MPI_File_close(&second);
}

static void close_and_forgive(MPI_File *file, int *code, ...)
{
    DONE(MPI_File_close(file));
    *code = MPI_SUCCESS;
}

static void a_handler_may_close_its_file(void)
{
    MPI_Errhandler handler;

    MPI_File_create_errhandler(close_and_forgive, &handler);
    for (int is_closing = 0; is_closing < 2; is_closing++) {
        MPI_File file;

        DONE(MPI_File_open(WORLD, PATH, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
        MPI_File_set_errhandler(file, handler);
        DONE(MPI_File_write_at(file, 0, data, is_closing, MPI_BYTE, MPI_STATUS_IGNORE));
        fault.error = EIO;
        DONE(is_closing ? MPI_File_close(&file) : write_all(file));
        fault.error = 0;
    }
    MPI_Errhandler_free(&handler);
    CHECK(rank > 0 || unlink(PATH) == 0);
}

static void short_and_interrupted_calls_are_continued(void)
{
    MPI_File file = start(PATH, 100, NULL);

    fault.most = 777;
    DONE(write_all(file));
    CHECK(reads_back(file));
    fault.most = 0;
    MPI_File_close(&file);
}

/* The test has made `small` a file system of 1 MiB. */
static void a_full_disk_is_reported(void)
{
    MPI_File file = start("small/data", 64, NULL);
    MPI_Request request;
    MPI_Status status;

    expect(write_all(file), MPI_ERR_NO_SPACE, "small/data", ENOSPC);
    DONE(MPI_File_iwrite_at(file, 10L * LENGTH, data, LENGTH, MPI_BYTE, &request));
    REFUSED(MPI_Waitall(1, &request, &status), MPI_ERR_IN_STATUS);
    expect(status.MPI_ERROR, MPI_ERR_NO_SPACE, "small/data", ENOSPC);
    expect(MPI_File_preallocate(file, 100L * LENGTH), MPI_ERR_NO_SPACE, "small/data", ENOSPC);
    MPI_File_close(&file);
}

static void a_path_that_cannot_be_opened_is_named(void)
{
    static const struct {
        const char *path;
        int error_class;
        int cause;
    } paths[] = {{"absent/data", MPI_ERR_NO_SUCH_FILE, ENOENT},
                 {"/etc/data", MPI_ERR_ACCESS, EACCES},
                 {"small", MPI_ERR_BAD_FILE, EISDIR}};
    MPI_File file;

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        expect(MPI_File_open(WORLD, paths[i].path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                             &file),
               paths[i].error_class, paths[i].path, paths[i].cause);

    /* As on a node that does not share the folder. */
    int home = open(".", O_PATH);
    CHECK(rank != 1 || chdir("small") == 0);
    expect(MPI_File_open(WORLD, PATH, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file),
           MPI_ERR_NO_SUCH_FILE, PATH, ENOENT);
    CHECK(fchdir(home) == 0 && close(home) == 0);
    CHECK(rank != 0 || unlink(PATH) == 0);
}

static void one_rank_of_each_node_writes_whole_stripes(void)
{
    MPI_File file =
        start(PATH, 8, (const char *[]){"striping_unit", "10000", "cb_buffer_size", "65536", NULL});
    MPI_Comm node;
    int place;

    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &place);
    DONE(MPI_File_write_at_all(file, 8, data, LENGTH, MPI_BYTE, MPI_STATUS_IGNORE));
    CHECK(seen.reads == 0 && (seen.writes > 0) == (place == 0));
    CHECK(seen.longest <= 65536 && seen.writes <= size * LENGTH / 60000 + 1);
    CHECK(seen.unaligned == (rank == 0));
    MPI_Comm_free(&node);
    MPI_File_close(&file);
}

static void reads_are_sieved_and_writes_are_not(void)
{
    MPI_File file = start(PATH, 100, NULL);

    DONE(MPI_File_write_at(file, 0, data, LENGTH, MPI_BYTE, MPI_STATUS_IGNORE));
    CHECK(seen.reads == 0 && seen.longest == 100);
    DONE(MPI_File_read_at(file, 0, memset(data, 0, LENGTH), LENGTH, MPI_BYTE, MPI_STATUS_IGNORE));
    CHECK(seen.reads < 100 && holds(data, LENGTH, (unsigned)rank));
    MPI_File_close(&file);
}

static long most_memory(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss * 1024;
}

/* A list of the runs would take 64 MB on each rank. */
static void memory_does_not_grow_with_the_access(void)
{
    MPI_File file = start(PATH, 4, (const char *[]){"cb_buffer_size", "1048576", NULL});
    unsigned char *bytes = memset(allocate(16 << 20), 1, 16 << 20);
    long before = most_memory();

    DONE(MPI_File_write_all(file, bytes, 16 << 20, MPI_BYTE, MPI_STATUS_IGNORE));
    DONE(MPI_File_read_at_all(file, 0, bytes, 16 << 20, MPI_BYTE, MPI_STATUS_IGNORE));
    CHECK(most_memory() - before < 12 << 20);
    MPI_File_close(&file);
    free(bytes);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(one_ranks_failure_reaches_all_and_the_file_stays_usable),
        CASE(a_failure_that_shows_on_closing_is_reported),
        CASE(a_failed_write_is_reported_by_its_wait_or_else_by_the_sync),
        CASE(a_handler_may_close_its_file),
        CASE(short_and_interrupted_calls_are_continued),
        CASE(a_full_disk_is_reported),
        CASE(a_path_that_cannot_be_opened_is_named),
        CASE(one_rank_of_each_node_writes_whole_stripes),
        CASE(reads_are_sieved_and_writes_are_not),
        CASE(memory_does_not_grow_with_the_access),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
