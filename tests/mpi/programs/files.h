/* For the programs that test MPI-IO. They look at a file with plain system calls. */
#ifndef TESTS_MPI_FILES_H
#define TESTS_MPI_FILES_H

#include "harness.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DONE(call) CHECK((call) == MPI_SUCCESS)
#define PATH "data"

/* From keys and values in turns, and a NULL. */
static inline MPI_Info make_hints(const char *const *words)
{
    MPI_Info info;

    MPI_Info_create(&info);
    for (; words && *words; words += 2)
        MPI_Info_set(info, words[0], words[1]);
    return info;
}

static inline MPI_File create_file(const char *path, const char *const *hints)
{
    MPI_Info info = make_hints(hints);
    MPI_File file;

    DONE(MPI_File_open(WORLD, path,
                       MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                       info, &file));
    MPI_Info_free(&info);
    return file;
}

/* Each rank sees every size-th record. */
static inline void interleave(MPI_File file, int record_size)
{
    MPI_Datatype record;
    MPI_Datatype spaced;

    MPI_Type_contiguous(record_size, MPI_BYTE, &record);
    MPI_Type_create_resized(record, 0, (MPI_Aint)record_size * size, &spaced);
    MPI_Type_commit(&spaced);
    DONE(MPI_File_set_view(file, (MPI_Offset)record_size * rank, MPI_BYTE, spaced, "native",
                           MPI_INFO_NULL));
    MPI_Type_free(&spaced);
    MPI_Type_free(&record);
}

/* A collective. Whether the file is just these bytes. */
static inline bool file_holds(const void *expected, size_t length)
{
    unsigned char *bytes = allocate(length);

    MPI_Barrier(WORLD);

    int descriptor = open(PATH, O_RDONLY);
    bool is_same = read(descriptor, bytes, length + 1) == (ssize_t)length &&
                   memcmp(bytes, expected, length) == 0;
    close(descriptor);
    free(bytes);
    MPI_Barrier(WORLD);
    return is_same;
}

#endif
