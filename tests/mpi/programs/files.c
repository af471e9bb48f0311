/* The library has no MPI-IO. Each of its functions must say so, and return the error. */
#include "harness.h"

#define UNSUPPORTED(call) CHECK(class_of(call) == MPI_ERR_UNSUPPORTED_OPERATION)

/* A function and its large-count form. */
#define BOTH(name, ...) (UNSUPPORTED(name(__VA_ARGS__)), UNSUPPORTED(name##_c(__VA_ARGS__)))

/* All forms of reading, or of writing. */
#define TRANSFERS(verb)                                                                            \
    BOTH(MPI_File_##verb, file, &number, 1, MPI_INT, &status);                                     \
    BOTH(MPI_File_##verb##_all, file, &number, 1, MPI_INT, &status);                               \
    BOTH(MPI_File_##verb##_shared, file, &number, 1, MPI_INT, &status);                            \
    BOTH(MPI_File_##verb##_ordered, file, &number, 1, MPI_INT, &status);                           \
    BOTH(MPI_File_##verb##_at, file, 0, &number, 1, MPI_INT, &status);                             \
    BOTH(MPI_File_##verb##_at_all, file, 0, &number, 1, MPI_INT, &status);                         \
    BOTH(MPI_File_i##verb, file, &number, 1, MPI_INT, &request);                                   \
    BOTH(MPI_File_i##verb##_all, file, &number, 1, MPI_INT, &request);                             \
    BOTH(MPI_File_i##verb##_shared, file, &number, 1, MPI_INT, &request);                          \
    BOTH(MPI_File_i##verb##_at, file, 0, &number, 1, MPI_INT, &request);                           \
    BOTH(MPI_File_i##verb##_at_all, file, 0, &number, 1, MPI_INT, &request);                       \
    BOTH(MPI_File_##verb##_all_begin, file, &number, 1, MPI_INT);                                  \
    BOTH(MPI_File_##verb##_ordered_begin, file, &number, 1, MPI_INT);                              \
    BOTH(MPI_File_##verb##_at_all_begin, file, 0, &number, 1, MPI_INT);                            \
    UNSUPPORTED(MPI_File_##verb##_all_end(file, &number, &status));                                \
    UNSUPPORTED(MPI_File_##verb##_ordered_end(file, &number, &status));                            \
    UNSUPPORTED(MPI_File_##verb##_at_all_end(file, &number, &status))

static MPI_File file = MPI_FILE_NULL;
static MPI_Request request;
static MPI_Status status;
static int number;

static void no_file_is_opened(void)
{
    MPI_File opened = (MPI_File)&number;

    UNSUPPORTED(
        MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &opened));
    CHECK(opened == MPI_FILE_NULL);
    UNSUPPORTED(MPI_File_close(&opened));
    UNSUPPORTED(MPI_File_delete("data", MPI_INFO_NULL));
    BOTH(MPI_Register_datarep, "own", NULL, NULL, NULL, NULL);
}

static void nothing_is_read(void)
{
    TRANSFERS(read);
}

static void nothing_is_written(void)
{
    TRANSFERS(write);
}

static void nothing_is_set(void)
{
    UNSUPPORTED(MPI_File_set_size(file, 0));
    UNSUPPORTED(MPI_File_preallocate(file, 0));
    UNSUPPORTED(MPI_File_set_info(file, MPI_INFO_NULL));
    UNSUPPORTED(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    UNSUPPORTED(MPI_File_set_atomicity(file, true));
    UNSUPPORTED(MPI_File_sync(file));
    UNSUPPORTED(MPI_File_seek(file, 0, MPI_SEEK_SET));
    UNSUPPORTED(MPI_File_seek_shared(file, 0, MPI_SEEK_SET));
}

static void nothing_is_told(void)
{
    char name[MPI_MAX_DATAREP_STRING];
    MPI_Datatype types[2];
    MPI_Offset offset;
    MPI_Aint extent;
    MPI_Group group;
    MPI_Info info;

    UNSUPPORTED(MPI_File_get_size(file, &offset));
    UNSUPPORTED(MPI_File_get_group(file, &group));
    UNSUPPORTED(MPI_File_get_amode(file, &number));
    UNSUPPORTED(MPI_File_get_info(file, &info));
    UNSUPPORTED(MPI_File_get_view(file, &offset, &types[0], &types[1], name));
    UNSUPPORTED(MPI_File_get_atomicity(file, &number));
    UNSUPPORTED(MPI_File_get_position(file, &offset));
    UNSUPPORTED(MPI_File_get_position_shared(file, &offset));
    UNSUPPORTED(MPI_File_get_byte_offset(file, 0, &offset));
    BOTH(MPI_File_get_type_extent, file, MPI_INT, &extent);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static void handle_error(MPI_File *failed, int *code, ...)
{
    CHECK(failed && code);
}

static void a_files_errors_are_returned(void)
{
    MPI_Errhandler handler;

    UNSUPPORTED(MPI_File_create_errhandler(handle_error, &handler));
    CHECK(MPI_File_get_errhandler(file, &handler) == MPI_SUCCESS && handler == MPI_ERRORS_RETURN);
    CHECK(MPI_File_set_errhandler(file, MPI_ERRORS_RETURN) == MPI_SUCCESS);
    CHECK(MPI_File_call_errhandler(file, MPI_ERR_IO) == MPI_SUCCESS);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(no_file_is_opened), CASE(nothing_is_read), CASE(nothing_is_written),
        CASE(nothing_is_set),    CASE(nothing_is_told), CASE(a_files_errors_are_returned),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
