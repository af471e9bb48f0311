/* The benchmark of MPI-IO, a plain MPI program. Usage: files PATH WAY...
 *
 * It writes a new file in each of several patterns, reads it back, and prints "TEST NANOSECONDS
 * any" for the slowest rank.
 *
 *   posix   take turns with pwrite() and pread() in the contiguous patterns. Their lines start with
 * "posix" synced  a write includes the sync, and a read starts without the file in the page cache
 *   leave   end without MPI_Finalize, in which MPICH 4.0 hangs after a job on two nodes */
#include "timer.h"

#include <err.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum {
    ARRAY_EDGE = 160,
    FILE_BYTES = ARRAY_EDGE * ARRAY_EDGE * ARRAY_EDGE * sizeof(double),
    MOST_RECORDS = 1 << 15, /* of a rank, since OMPIO takes microseconds for each */
    REPETITIONS = 4
};

/* What one rank accesses. */
struct pattern {
    char name[32];
    MPI_Offset displacement;
    MPI_Datatype filetype;
    int bytes;
    int call_bytes; /* of each independent call; 0 for one collective */
};

static int rank;
static int ranks;
static const char *path;
static bool compares_with_posix;
static bool syncs;

static int own_bytes;
static char *written;
static char *read_back;

static void access_by_posix(int descriptor, const struct pattern *pattern, bool writes)
{
    size_t size = (size_t)pattern->call_bytes;

    for (int done = 0; done < pattern->bytes; done += pattern->call_bytes)
        if ((writes ? pwrite(descriptor, written + done, size, pattern->displacement + done)
                    : pread(descriptor, read_back + done, size, pattern->displacement + done)) < 0)
            err(1, "%s", path);
    if (writes && syncs)
        fdatasync(descriptor);
}

static void access_by_mpi(MPI_File file, const struct pattern *pattern, bool writes)
{
    int size = pattern->call_bytes;

    if (size == 0 && writes)
        MPI_File_write_at_all(file, 0, written, pattern->bytes, MPI_BYTE, MPI_STATUS_IGNORE);
    else if (size == 0)
        MPI_File_read_at_all(file, 0, read_back, pattern->bytes, MPI_BYTE, MPI_STATUS_IGNORE);
    for (int done = 0; size > 0 && done < pattern->bytes; done += size)
        if (writes)
            MPI_File_write_at(file, done, written + done, size, MPI_BYTE, MPI_STATUS_IGNORE);
        else
            MPI_File_read_at(file, done, read_back + done, size, MPI_BYTE, MPI_STATUS_IGNORE);
    if (writes && syncs)
        MPI_File_sync(file);
}

/* The read follows on the same handle, so that no library's close has a sync to wait for. */
static void time_write_and_read(const struct pattern *pattern, bool uses_posix, double *times)
{
    MPI_File file;

    MPI_File_open(WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    MPI_File_set_view(file, pattern->displacement, MPI_BYTE, pattern->filetype, "native",
                      MPI_INFO_NULL);
    memset(read_back, 0, (size_t)pattern->bytes);

    int descriptor = open(path, O_RDWR);
    for (int step = 0; step < 2; step++) {
        if (syncs)
            posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
        MPI_Barrier(WORLD);

        double start = timer_now();
        if (uses_posix)
            access_by_posix(descriptor, pattern, step == 0);
        else
            access_by_mpi(file, pattern, step == 0);
        MPI_Allreduce(&(double){timer_now() - start}, &times[step], 1, MPI_DOUBLE, MPI_MAX, WORLD);
    }
    close(descriptor);
    MPI_File_close(&file);
    MPI_Barrier(WORLD);
    if (memcmp(written, read_back, (size_t)pattern->bytes) != 0)
        errx(1, "%s: rank %d has read other bytes than it wrote", pattern->name, rank);
}

static void print_times(const struct pattern *pattern, bool uses_posix)
{
    double times[2];

    time_write_and_read(pattern, uses_posix, times);
    for (int step = 0; rank == 0 && step < 2; step++)
        printf("%s%s-%s %.0f any\n", uses_posix ? "posix " : "", pattern->name,
               step ? "read" : "write", times[step]);
}

/* The first time is left out, as a virtual machine's host may have to supply the pages. */
static void report(struct pattern pattern)
{
    const char *chosen = getenv("BENCH_TESTS");

    if (fnmatch(chosen ? chosen : "*", pattern.name, FNM_EXTMATCH) != 0)
        return;
    time_write_and_read(&pattern, false, (double[2]){0});
    for (int i = 0; i < REPETITIONS; i++) {
        print_times(&pattern, false);
        if (compares_with_posix && pattern.call_bytes > 0)
            print_times(&pattern, true);
    }
}

static struct pattern contiguous(const char *name, int call_bytes)
{
    struct pattern pattern = {"", (MPI_Offset)rank * own_bytes, MPI_BYTE, own_bytes, call_bytes};

    snprintf(pattern.name, sizeof pattern.name, "contiguous-%s", name);
    return pattern;
}

/* In Fortran's order, so that even two ranks split the dimension that varies fastest. */
static struct pattern block_array(void)
{
    struct pattern pattern = {.name = "array", .bytes = own_bytes};
    int grid[3] = {0};
    int sizes[3];
    int own[3];
    int starts[3];

    MPI_Dims_create(ranks, 3, grid);
    for (int i = 0, rest = rank; i < 3; rest /= grid[i++]) {
        sizes[i] = i == 0 ? ARRAY_EDGE * (int)sizeof(double) : ARRAY_EDGE;
        own[i] = sizes[i] / grid[i];
        starts[i] = rest % grid[i] * own[i];
    }
    MPI_Type_create_subarray(3, sizes, own, starts, MPI_ORDER_FORTRAN, MPI_BYTE, &pattern.filetype);
    MPI_Type_commit(&pattern.filetype);
    return pattern;
}

static struct pattern records(int size)
{
    int count = own_bytes / size < MOST_RECORDS ? own_bytes / size : MOST_RECORDS;
    struct pattern pattern = {.displacement = (MPI_Offset)rank * size, .bytes = count * size};

    snprintf(pattern.name, sizeof pattern.name, "records-%d", size);
    MPI_Type_vector(count, size, ranks * size, MPI_BYTE, &pattern.filetype);
    MPI_Type_commit(&pattern.filetype);
    return pattern;
}

static bool is_given(char **arguments, const char *word)
{
    while (*arguments && strcmp(*arguments, word) != 0)
        arguments++;
    return *arguments;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    path = argv[1];
    compares_with_posix = is_given(argv + 2, "posix");
    syncs = is_given(argv + 2, "synced");
    own_bytes = FILE_BYTES / ranks;
    written = malloc((size_t)own_bytes);
    read_back = malloc((size_t)own_bytes);
    for (int i = 0; i < own_bytes; i++)
        written[i] = (char)(i % 251 + rank);

    report(contiguous("whole", own_bytes));
    report(contiguous("65536", 65536));
    report(block_array());
    for (int size = 8; size <= 4096; size *= 8)
        report(records(size));
    fflush(stdout);
    if (is_given(argv + 2, "leave"))
        _exit(0);
    return MPI_Finalize();
}
