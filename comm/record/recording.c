#include "comm/record/recording.h"

#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FORMAT_VERSION = 1,
    ROWS_A_MESSAGE = 1024
};

static bool refuse_file(const char *path, int cause, struct error *error)
{
    return error_unmet(error, RECORDING_VARIABLE "=%s: cannot write this file: %s",
                       text_quote(path).text, strerror(cause));
}

bool recording_start(struct recording *recording, struct error *error)
{
    const char *path = getenv(RECORDING_VARIABLE);
    int rank;

    if (!path || !*path)
        return true;
    *recording = (struct recording){.is_on = true, .start = PMPI_Wtime()};
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank > 0)
        return true;

    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return (descriptor >= 0 && (recording->stream = fdopen(descriptor, "w")) &&
            (recording->path = strdup(path))) ||
           refuse_file(path, errno, error);
}

static void write_rows(FILE *stream, int source, const struct recorded_row *rows, int count)
{
    for (const struct recorded_row *row = rows; row < rows + count; row++) {
        fprintf(stream, "%s%d,", row->is_collective ? "#collective," : "", source);
        if (row->destination == RECORDED_TO_ALL)
            fputc('*', stream);
        else
            fprintf(stream, "%" PRId32, row->destination);
        fprintf(stream, ",%" PRIu64 ",%" PRIu64 "\n", row->bytes, row->messages);
    }
}

/* A message that is not full is a rank's last. They are synchronous, so none waits at rank 0. */
static void send_rows(MPI_Comm communicator, const struct recorded_row *rows, int row_count)
{
    for (int first = 0; first <= row_count; first += ROWS_A_MESSAGE) {
        int count = row_count - first < ROWS_A_MESSAGE ? row_count - first : ROWS_A_MESSAGE;

        PMPI_Ssend(rows + first, count * (int)sizeof *rows, MPI_BYTE, 0, 0, communicator);
    }
}

static void write_rows_of(FILE *stream, MPI_Comm communicator, int source)
{
    struct recorded_row rows[ROWS_A_MESSAGE];
    MPI_Status status;
    int length;

    do {
        PMPI_Recv(rows, sizeof rows, MPI_BYTE, source, 0, communicator, &status);
        PMPI_Get_count(&status, MPI_BYTE, &length);
        write_rows(stream, source, rows, length / (int)sizeof *rows);
    } while (length == sizeof rows);
}

/* The time is written digit by digit, as the program may have set a locale with a decimal comma. */
static bool write_file(const struct recording *recording, MPI_Comm communicator, double seconds,
                       const struct recorded_row *rows, int row_count, struct error *error)
{
    FILE *stream = recording->stream;
    long long microseconds = (long long)(seconds * 1e6);
    int size;

    PMPI_Comm_size(communicator, &size);
    (void)!ftruncate(fileno(stream), 0); /* it may be a pipe */
    fprintf(stream,
            "# lama-traffic version=%d ranks=%d seconds=%lld.%06lld\nsrc,dst,bytes,messages\n",
            FORMAT_VERSION, size, microseconds / 1000000, microseconds % 1000000);
    write_rows(stream, 0, rows, row_count);
    for (int source = 1; source < size; source++)
        write_rows_of(stream, communicator, source);

    bool has_failed = ferror(stream);
    errno = EIO;
    return (fclose(stream) == 0 && !has_failed) || refuse_file(recording->path, errno, error);
}

bool recording_finish(struct recording *recording, const struct recorded_row *rows, int row_count,
                      struct error *error)
{
    MPI_Comm communicator;
    bool is_written = true;

    /* Unlike a copy, this calls none of the program's functions for attributes. */
    PMPI_Comm_split(MPI_COMM_WORLD, 0, 0, &communicator);
    if (recording->stream)
        is_written = write_file(recording, communicator, PMPI_Wtime() - recording->start, rows,
                                row_count, error);
    else
        send_rows(communicator, rows, row_count);
    PMPI_Comm_free(&communicator);
    free(recording->path);
    *recording = (struct recording){0};
    return is_written;
}
