#include "comm/record/recording.h"

#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FORMAT_VERSION = 2,
    BATCH_BYTES = 1 << 17
};

/* Where rank 0 gathers the job's rows, a part at a time. */
struct batch {
    char text[BATCH_BYTES];
    int rank_count;
    int lengths[]; /* of each rank's text; and then where each starts */
};

static bool refuse_file(const char *path, int cause, struct error *error)
{
    return error_unmet(error, RECORDING_VARIABLE "=%s: cannot write this file: %s",
                       text_quote(path).text, strerror(cause));
}

/* We add to a pipe, a device, or the file that has the job's own output. */
static bool is_replaced(FILE *stream)
{
    struct stat file;
    struct stat output;

    if (fstat(fileno(stream), &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &output) == 0 && output.st_dev == file.st_dev &&
            output.st_ino == file.st_ino)
            return false;
    return true;
}

static bool wants_timeline(void)
{
    const char *value = getenv(TIMELINE_VARIABLE);

    return value && *value && !text_is_word(value, "no") && !text_is_word(value, "0");
}

bool recording_start(struct recording *recording, int process, struct error *error)
{
    const char *path = getenv(RECORDING_VARIABLE);
    int rank;
    int size;

    if (!path || !*path)
        return true;
    *recording = (struct recording){.is_on = true, .start = PMPI_Wtime()};
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    if (wants_timeline() && !(recording->timeline = timeline_create(size, process)))
        return refuse_file(path, ENOMEM, error);
    if (rank > 0)
        return true;

    recording->batch = calloc(1, sizeof(struct batch) + 2 * (size_t)size * sizeof(int));
    if (!recording->batch)
        return refuse_file(path, ENOMEM, error);
    recording->batch->rank_count = size;

    recording->stream = fopen(path, "ae");
    if (recording->stream) /* the program may change its folder */
        recording->path = is_replaced(recording->stream) ? realpath(path, NULL) : strdup(path);
    return recording->path || refuse_file(path, errno, error);
}

/* Turns to a new file beside the old one, and gives its name, so that a full disk loses nothing.
 * NULL if we write in place: where nothing is replaced, or the folder is closed to us. */
static char *start_draft(const struct recording *recording)
{
    int old = fileno(recording->stream);
    struct stat status;

    if (!is_replaced(recording->stream) || fstat(old, &status) != 0)
        return NULL;

    char *draft = text_format("%s.XXXXXX", recording->path);
    int descriptor = draft ? mkostemp(draft, O_CLOEXEC) : -1;
    if (descriptor < 0) {
        (void)!ftruncate(old, 0);
        free(draft);
        return NULL;
    }
    fchmod(descriptor, status.st_mode);
    dup3(descriptor, old, O_CLOEXEC);
    close(descriptor);
    return draft;
}

/* NULL without memory. */
static FILE *find_rows(struct recording *recording)
{
    if (!recording->rows.stream)
        text_begin(&recording->rows);
    return recording->rows.stream;
}

void recording_add_row(struct recording *recording, enum row_kind kind, int source, int destination,
                       struct counter counter)
{
    static const char *const marks[ROW_KIND_COUNT] = {"", "#collective,", "#exchange,"};
    FILE *rows = counter.pieces > 0 ? find_rows(recording) : NULL;

    if (!rows)
        return;
    fprintf(rows, "%s%d,", marks[kind], source);
    if (destination == RECORDED_TO_ALL)
        fputc('*', rows);
    else
        fprintf(rows, "%d", destination);
    fprintf(rows, ",%llu,%llu\n", counter.bytes, counter.pieces);
}

/* Hydra gives all ranks the variables of the node on which it runs. */
static void add_node(FILE *rows, int rank)
{
    const char *slurms_name = getenv("MPI_LOCALRANKID") ? NULL : getenv("SLURMD_NODENAME");
    char host[HOST_NAME_MAX + 1] = "";

    gethostname(host, sizeof host - 1);
    fprintf(rows, "#node,%d,", rank);
    text_write_escaped(rows, slurms_name && getenv("SLURM_STEP_ID") ? slurms_name : host, " ,;\"");
    fputc('\n', rows);
}

/* The time is written digit by digit, as the program may have set a locale with a decimal comma. */
static void write_head(FILE *stream, int rank_count, double seconds)
{
    long long microseconds = (long long)(seconds * 1e6);

    fprintf(stream,
            "# lama-traffic version=%d ranks=%d seconds=%lld.%06lld\nsrc,dst,bytes,messages\n",
            FORMAT_VERSION, rank_count, microseconds / 1000000, microseconds % 1000000);
}

/* Only rank 0 has a batch. */
static void write_batch(const struct recording *recording, const void *bytes, int length)
{
    struct batch *batch = recording->batch;

    PMPI_Gather(&length, 1, MPI_INT, batch ? batch->lengths : NULL, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (!batch) {
        PMPI_Gatherv(bytes, length, MPI_BYTE, NULL, NULL, NULL, MPI_BYTE, 0, MPI_COMM_WORLD);
        return;
    }

    int *starts = batch->lengths + batch->rank_count;
    for (int rank = 1; rank < batch->rank_count; rank++)
        starts[rank] = starts[rank - 1] + batch->lengths[rank - 1];
    PMPI_Gatherv(bytes, length, MPI_BYTE, batch->text, batch->lengths, starts, MPI_BYTE, 0,
                 MPI_COMM_WORLD);
    fwrite(batch->text, 1,
           (size_t)starts[batch->rank_count - 1] + (size_t)batch->lengths[batch->rank_count - 1],
           recording->stream);
}

static int64_t clamp(int64_t number, int64_t most)
{
    return number < 0 ? 0 : number > most ? most : number;
}

/* This uses only collectives, so another tool sees no message that the program has not sent. */
static void write_all_rows(const struct recording *recording, const char *text)
{
    int64_t length = (int64_t)strlen(text);
    int64_t end;
    int64_t total;

    PMPI_Scan(&length, &end, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    PMPI_Allreduce(&length, &total, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    for (int64_t done = 0; done < total; done += BATCH_BYTES) {
        int64_t first = clamp(done - (end - length), length);
        int64_t last = clamp(done + BATCH_BYTES - (end - length), length);

        write_batch(recording, text + first, (int)(last - first));
    }
}

/* All the rank's rows, which the caller frees; NULL without memory. The timeline is
 * taken away first, since the library adds to it. */
static char *end_rows(struct recording *recording)
{
    struct timeline *timeline = recording->timeline;
    int64_t origin = timeline ? timeline_end(timeline) : INT64_MAX;
    FILE *rows = find_rows(recording);
    int rank;
    int size;

    recording->timeline = NULL;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    PMPI_Allreduce(MPI_IN_PLACE, &origin, 1, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
    if (rows && size > 1)
        add_node(rows, rank);
    if (rows && timeline)
        timeline_write(timeline, rows, rank, origin);
    free(timeline);
    return rows ? text_end(&recording->rows) : NULL;
}

static bool close_file(const struct recording *recording, const char *draft, struct error *error)
{
    bool has_failed = ferror(recording->stream);

    errno = EIO;
    if (fclose(recording->stream) == 0 && !has_failed &&
        (!draft || rename(draft, recording->path) == 0))
        return true;
    refuse_file(recording->path, errno, error);
    if (draft)
        unlink(draft);
    return false;
}

void recording_abandon(struct recording *recording)
{
    if (recording->stream)
        fclose(recording->stream);
    free(recording->batch);
    free(recording->timeline);
    free(recording->path);
    *recording = (struct recording){0};
}

bool recording_finish(struct recording *recording, struct error *error)
{
    char *rows = end_rows(recording);
    int is_whole = rows != NULL;

    PMPI_Allreduce(MPI_IN_PLACE, &is_whole, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);

    char *draft = recording->stream ? start_draft(recording) : NULL;
    if (recording->stream)
        write_head(recording->stream, recording->batch->rank_count,
                   PMPI_Wtime() - recording->start);
    write_all_rows(recording, rows ? rows : "");
    /* A reader takes this line as proof that no row is lost. */
    if (recording->stream && !ferror(recording->stream) && is_whole)
        fputs("# lama-traffic end\n", recording->stream);

    bool is_written = !recording->stream || close_file(recording, draft, error);
    free(draft);
    free(rows);
    recording->stream = NULL;
    recording_abandon(recording);
    return is_written;
}
