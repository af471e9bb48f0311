/* MPI-IO: each form of access, the pointers, the modes, the hints and the handlers. */
#include "files.h"

#include <stdint.h>
#include <sys/stat.h>

enum {
    COUNT = 5, /* of the numbers in one access */
    MOST_RANKS = 16
};

static MPI_File file;
static MPI_Request request;
static MPI_Status status;
static int numbers[COUNT];

#define DATA numbers, COUNT, MPI_INT
#define WAIT(call) (DONE(call), MPI_Wait(&request, &status))

/* The ranks' blocks follow each other, and each pointer is at the rank's own. */
#define AT ((MPI_Offset)rank * COUNT)

/* A function of all forms of reading or of writing, with or without "_c". */
#define FORMS(verb, c)                                                                             \
    static int verb##c##_in_form(int form)                                                         \
    {                                                                                              \
        switch (form) {                                                                            \
        case 0:                                                                                    \
            return MPI_File_##verb##c(file, DATA, &status);                                        \
        case 1:                                                                                    \
            return MPI_File_##verb##_all##c(file, DATA, &status);                                  \
        case 2:                                                                                    \
            return WAIT(MPI_File_i##verb##c(file, DATA, &request));                                \
        case 3:                                                                                    \
            return WAIT(MPI_File_i##verb##_all##c(file, DATA, &request));                          \
        case 4:                                                                                    \
            DONE(MPI_File_##verb##_all_begin##c(file, DATA));                                      \
            return MPI_File_##verb##_all_end(file, numbers, &status);                              \
        case 5:                                                                                    \
            return MPI_File_##verb##_at##c(file, AT, DATA, &status);                               \
        case 6:                                                                                    \
            return MPI_File_##verb##_at_all##c(file, AT, DATA, &status);                           \
        case 7:                                                                                    \
            return WAIT(MPI_File_i##verb##_at##c(file, AT, DATA, &request));                       \
        case 8:                                                                                    \
            return WAIT(MPI_File_i##verb##_at_all##c(file, AT, DATA, &request));                   \
        case 9:                                                                                    \
            DONE(MPI_File_##verb##_at_all_begin##c(file, AT, DATA));                               \
            return MPI_File_##verb##_at_all_end(file, numbers, &status);                           \
        case 10:                                                                                   \
            return MPI_File_##verb##_ordered##c(file, DATA, &status);                              \
        case 11:                                                                                   \
            DONE(MPI_File_##verb##_ordered_begin##c(file, DATA));                                  \
            return MPI_File_##verb##_ordered_end(file, numbers, &status);                          \
        case 12:                                                                                   \
            return MPI_File_##verb##_shared##c(file, DATA, &status);                               \
        default:                                                                                   \
            return WAIT(MPI_File_i##verb##_shared##c(file, DATA, &request));                       \
        }                                                                                          \
    }

enum {
    FIRST_WITH_OFFSET = 5,
    FIRST_ORDERED = 10,
    FIRST_SHARED = 12,
    FORM_COUNT = 14
};

FORMS(read, )
FORMS(read, _c)
FORMS(write, )
FORMS(write, _c)

static void access_in_form(int (*access)(int form), int form)
{
    MPI_Offset own;
    MPI_Offset shared;

    DONE(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    DONE(MPI_File_seek(file, form < FIRST_WITH_OFFSET ? AT : 1000, MPI_SEEK_SET));
    if (form >= FIRST_SHARED && rank > 0)
        MPI_Recv(NULL, 0, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
    DONE(access(form));
    if (form >= FIRST_SHARED && next > 0)
        MPI_Send(NULL, 0, MPI_INT, next, 0, WORLD);
    MPI_Barrier(WORLD);
    MPI_File_get_position(file, &own);
    MPI_File_get_position_shared(file, &shared);
    CHECK(count_of(&status, MPI_INT) == COUNT);
    CHECK(own == (form < FIRST_WITH_OFFSET ? AT + COUNT : 1000));
    CHECK(shared == (form < FIRST_ORDERED ? 0 : size * COUNT));
}

static void each_form_moves_its_data_and_only_its_pointer(void)
{
    int all[MOST_RANKS * COUNT];

    file = create_file(PATH, (const char *[]){"romio_cb_write", "enable", NULL});
    for (int round = 0; round < 2 * FORM_COUNT; round++) {
        for (int i = 0; i < size * COUNT; i++)
            all[i] = 1000 * round + i;
        memcpy(numbers, &all[AT], sizeof numbers);
        access_in_form(round % 2 ? write_c_in_form : write_in_form, round / 2);
        CHECK(file_holds(all, (size_t)size * sizeof numbers));
        memset(numbers, 0, sizeof numbers);
        access_in_form(round % 2 ? read_c_in_form : read_in_form, round / 2);
        CHECK(memcmp(numbers, &all[AT], sizeof numbers) == 0);
    }
    DONE(MPI_File_close(&file));
    CHECK(file == MPI_FILE_NULL && access(PATH, F_OK) != 0);
}

static void racing_ranks_share_a_pointer_without_loss(void)
{
    int records[MOST_RANKS * 200];
    int seen[MOST_RANKS] = {0};

    file = create_file(PATH, NULL);
    for (int i = 0; i < 200; i++)
        DONE(MPI_File_write_shared(file, &(int){rank * 1000 + i}, 1, MPI_INT, MPI_STATUS_IGNORE));
    DONE(MPI_File_sync(file));
    MPI_File_read_at(file, 0, records, COUNT_OF(records), MPI_INT, &status);
    CHECK(count_of(&status, MPI_INT) == size * 200);
    for (int i = 0; i < size * 200; i++)
        CHECK(records[i] % 1000 == seen[records[i] / 1000]++);
    MPI_File_close(&file);
}

static void seeks_count_in_etypes_of_the_view(void)
{
    char name[MPI_MAX_DATAREP_STRING];
    MPI_Datatype types[2];
    MPI_Offset offset;
    MPI_Aint bounds[2];

    file = create_file(PATH, NULL);
    DONE(MPI_File_set_size(file, 150));

    /* The ints at 100, 104, 112 and 116, and again from 120 and from 140. */
    MPI_Type_vector(2, 2, 3, MPI_INT, &types[1]);
    MPI_Type_commit(&types[1]);
    DONE(MPI_File_set_view(file, 100, MPI_INT, types[1], "internal", MPI_INFO_NULL));
    MPI_Type_free(&types[1]);
    CHECK(!MPI_File_get_byte_offset(file, 6, &offset) && offset == 132);
    DONE(MPI_File_seek(file, -1, MPI_SEEK_END));
    DONE(MPI_File_seek(file, -2, MPI_SEEK_CUR));
    CHECK(!MPI_File_get_position(file, &offset) && offset == 7);
    REFUSED(MPI_File_seek(file, -8, MPI_SEEK_CUR), MPI_ERR_ARG);
    DONE(MPI_File_read(file, DATA, &status));
    CHECK(count_of(&status, MPI_INT) == 3);
    DONE(MPI_File_seek_shared(file, 2, MPI_SEEK_END));
    DONE(MPI_File_seek_shared(file, -3, MPI_SEEK_CUR));
    CHECK(!MPI_File_get_position_shared(file, &offset) && offset == 9);

    MPI_File_get_view(file, &offset, &types[0], &types[1], name);
    MPI_Type_get_extent(types[1], &bounds[0], &bounds[1]);
    CHECK(offset == 100 && types[0] == MPI_INT && bounds[1] == 20 && strcmp(name, "internal") == 0);
    MPI_Type_free(&types[1]);
    MPI_File_close(&file);
}

static bool has_size(MPI_Offset expected)
{
    MPI_Offset actual;

    return !MPI_File_get_size(file, &actual) && actual == expected;
}

static void preallocation_never_shrinks_a_file(void)
{
    struct stat facts;

    file = create_file(PATH, NULL);
    CHECK(!MPI_File_preallocate(file, 100000) && has_size(100000));
    CHECK(stat(PATH, &facts) == 0 && facts.st_blocks * 512 >= 100000);
    CHECK(!MPI_File_preallocate(file, 10) && has_size(100000));
    CHECK(!MPI_File_set_size(file, 10) && has_size(10));
    REFUSED(MPI_File_set_size(file, 20 + rank), size > 1 ? MPI_ERR_NOT_SAME : MPI_SUCCESS);
    MPI_File_close(&file);
}

static void offsets_reach_past_4_gib(void)
{
    MPI_Offset far = (MPI_Offset)5 << 30;
    int got[MOST_RANKS];

    file = create_file(PATH, (const char *[]){"romio_cb_write", "enable", NULL});
    DONE(MPI_File_write_at_all(file, far + 4L * rank, &next, 1, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(has_size(far + 4L * size));

    int descriptor = open(PATH, O_RDONLY);
    CHECK(pread(descriptor, got, sizeof got, far) == 4L * size && got[rank] == next);
    close(descriptor);
    REFUSED(MPI_File_write_at(file, INT64_MAX - 1, &next, 1, MPI_INT, MPI_STATUS_IGNORE),
            MPI_ERR_IO);
    MPI_File_close(&file);
}

static int open_as(const char *name, int mode)
{
    return MPI_File_open(WORLD, name, mode, MPI_INFO_NULL, &file);
}

static void a_mode_allows_only_its_own_calls(void)
{
    MPI_Offset offset;
    MPI_Group group;
    int mode;

    REFUSED(open_as(PATH, MPI_MODE_RDONLY | MPI_MODE_CREATE), MPI_ERR_AMODE);
    REFUSED(open_as(PATH, MPI_MODE_CREATE), MPI_ERR_AMODE);
    DONE(open_as("ufs:" PATH, MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_SEQUENTIAL));
    REFUSED(MPI_File_read_shared(file, DATA, &status), MPI_ERR_ACCESS);
    REFUSED(MPI_File_write_at(file, 0, DATA, &status), MPI_ERR_UNSUPPORTED_OPERATION);
    DONE(MPI_File_write_ordered(file, "ab", rank == 0 ? 2 : 0, MPI_CHAR, &status));
    DONE(MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_CHAR, MPI_CHAR, "native",
                           MPI_INFO_NULL));
    DONE(MPI_File_write_ordered(file, "c", next == 0, MPI_CHAR, &status));
    MPI_File_close(&file);
    CHECK(file_holds("abc", 3));

    REFUSED(open_as(PATH, MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_EXCL), MPI_ERR_FILE_EXISTS);
    REFUSED(open_as("daos:" PATH, MPI_MODE_RDONLY), MPI_ERR_IO);
    DONE(open_as("lustre:" PATH, MPI_MODE_RDONLY | MPI_MODE_APPEND));
    CHECK(!MPI_File_get_position(file, &offset) && offset == 3);
    CHECK(!MPI_File_get_position_shared(file, &offset) && offset == 3);
    CHECK(!MPI_File_get_amode(file, &mode) && mode == (MPI_MODE_RDONLY | MPI_MODE_APPEND));
    CHECK(!MPI_File_get_group(file, &group) && !MPI_Group_rank(group, &mode) && mode == rank);
    MPI_Group_free(&group);
    REFUSED(MPI_File_write(file, DATA, &status), MPI_ERR_READ_ONLY);
    REFUSED(MPI_File_set_size(file, 0), MPI_ERR_READ_ONLY);
    REFUSED(MPI_File_read_all_end(file, numbers, &status), MPI_ERR_IO);
    MPI_File_close(&file);
    REFUSED(MPI_File_sync(file), MPI_ERR_FILE);
    if (rank == 0) {
        DONE(MPI_File_delete("nfs:" PATH, MPI_INFO_NULL));
        REFUSED(MPI_File_delete(PATH, MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE);
    }
}

static bool has_hint(const char *key, const char *expected)
{
    char value[MPI_MAX_INFO_VAL + 1] = "";
    MPI_Info info;

    MPI_File_get_info(file, &info);
    MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &(int){0});
    MPI_Info_free(&info);
    return strcmp(value, expected) == 0;
}

static void hints_are_reported_as_they_are_used(void)
{
    MPI_Info later =
        make_hints((const char *[]){"cb_nodes", "1000", "cb_buffer_size", "lots", NULL});
    char all[16];

    file = create_file(PATH, (const char *[]){"cb_buffer_size", "4096", "striping_unit", "1024",
                                              "striping_factor", "1", "romio_cb_write", "disable",
                                              "colour", "red", NULL});
    CHECK(has_hint("cb_buffer_size", "4096") && has_hint("striping_unit", "1024"));
    CHECK(has_hint("striping_factor", "1") && has_hint("cb_nodes", "1"));
    CHECK(has_hint("romio_cb_write", "disable") && has_hint("romio_cb_read", "automatic"));
    CHECK(has_hint("colour", "") && has_hint("filename", PATH));
    DONE(MPI_File_set_info(file, later));
    snprintf(all, sizeof all, "%d", size);
    CHECK(has_hint("cb_nodes", all) && has_hint("cb_buffer_size", "4096"));
    MPI_Info_free(&later);
    MPI_File_close(&file);
}

static void stored_hints_go_over_the_programs(void)
{
    FILE *stored = rank == 0 ? fopen("hints", "w") : NULL;

    if (stored) {
        fputs("\xef\xbb\xbf"
              "cb_buffer_size\t512 # small\r\n\r\n#cb_nodes 2\r\ncb_buffer_size 9\r\nalone\r\n"
              "  romio_no_indep_rw true",
              stored);
        fclose(stored);
    }
    setenv("ROMIO_HINTS", "hints", true);
    file = create_file(PATH, (const char *[]){"cb_buffer_size", "4096", "cb_nodes", "1", NULL});
    unsetenv("ROMIO_HINTS");
    CHECK(has_hint("cb_buffer_size", "512") && has_hint("cb_nodes", "1") &&
          has_hint("romio_cb_read", "enable"));
    MPI_File_close(&file);
}

/* All write the same scattered bytes. */
static void an_atomic_access_is_never_seen_in_part(void)
{
    unsigned char bytes[500];
    MPI_Datatype scattered;
    int is_atomic;

    file = create_file(PATH, NULL);
    MPI_File_set_size(file, 3 * sizeof bytes);
    MPI_Type_vector(sizeof bytes, 1, 3, MPI_BYTE, &scattered);
    MPI_Type_commit(&scattered);
    MPI_File_set_view(file, 0, MPI_BYTE, scattered, "native", MPI_INFO_NULL);
    DONE(MPI_File_set_atomicity(file, true));
    CHECK(!MPI_File_get_atomicity(file, &is_atomic) && is_atomic);
    for (int round = 0; round < 50; round++) {
        memset(bytes, rank + 1, sizeof bytes);
        DONE((round % 2 ? MPI_File_write_at_all : MPI_File_write_at)(file, 0, bytes, sizeof bytes,
                                                                     MPI_BYTE, &status));
        DONE(MPI_File_read_at(file, 0, bytes, sizeof bytes, MPI_BYTE, &status));
        CHECK(bytes[0] != 0 && memcmp(bytes, bytes + 1, sizeof bytes - 1) == 0);
    }
    MPI_Type_free(&scattered);
    MPI_File_close(&file);
}

/* A write that is not aggregated needs no further call of MPI's. */
static void await_size(off_t least)
{
    for (struct stat seen; CHECK(stat(PATH, &seen) == 0), seen.st_size < least;)
        usleep(100);
}

/* Each rank starts only when the one before it has written. */
static void a_nonblocking_write_goes_on_while_the_program_computes(void)
{
    int length = 1 << 20;
    MPI_Offset offset = (MPI_Offset)rank * length;
    unsigned char *bytes = memset(allocate((size_t)length), 1, (size_t)length);

    for (int round = 0; round < 3; round++) {
        file = create_file(PATH, NULL);
        MPI_File_set_atomicity(file, round == 2);
        await_size(offset);
        DONE((round ? MPI_File_iwrite_at_all : MPI_File_iwrite_at)(file, offset, bytes, length,
                                                                   MPI_BYTE, &request));
        await_size(offset + length);
        DONE(MPI_Wait(&request, &status));
        MPI_File_close(&file);
    }
    free(bytes);
}

/* Rank 0 aggregates, and waits for a message that comes only after the next rank's write. */
static void collective_accesses_advance_in_any_call(void)
{
    unsigned char *bytes = allocate(200000);
    MPI_Request requests[2];

    file = create_file(PATH, (const char *[]){"cb_buffer_size", "30000", NULL});
    interleave(file, 8);
    fill(bytes, 200000, (unsigned)rank);
    for (int half = 0; half < 2; half++)
        DONE(MPI_File_iwrite_all(file, bytes + half * 100000L, 100000, MPI_BYTE, &requests[half]));
    if (rank == 0 && size > 1)
        MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
    DONE(MPI_Wait(&requests[1], &status));
    DONE(MPI_Wait(&requests[0], &status));
    if (rank == 1)
        MPI_Send(NULL, 0, MPI_INT, 0, 0, WORLD);
    DONE(MPI_File_read_at(file, 0, memset(bytes, 0, 200000), 200000, MPI_BYTE, &status));
    CHECK(holds(bytes, 200000, (unsigned)rank));
    MPI_File_close(&file);
    free(bytes);
}

static void external32_is_big_endian_and_has_its_own_sizes(void)
{
    long values[2] = {0x01020304, -2};
    MPI_Datatype spaced;
    MPI_Aint extent;

    file = create_file(PATH, NULL);
    MPI_Type_vector(2, 1, 2, MPI_LONG, &spaced);
    MPI_Type_commit(&spaced);
    DONE(MPI_File_set_view(file, 1, MPI_LONG, spaced, "external32", MPI_INFO_NULL));
    CHECK(!MPI_File_get_type_extent(file, spaced, &extent) && extent == 12);
    DONE(MPI_File_write_all(file, values, rank == 0 ? 2 : 0, MPI_LONG, &status));
    CHECK(file_holds("\0\1\2\3\4\0\0\0\0\xff\xff\xff\xfe", 13));
    DONE(MPI_File_read_at(file, 1, values, 2, MPI_LONG, &status));
    CHECK(count_of(&status, MPI_LONG) == 1 && values[0] == -2 && values[1] == -2);
    MPI_Type_free(&spaced);

    MPI_Datatype around;
    MPI_Type_create_subarray(1, &(int){10}, &(int){2}, &(int){3}, MPI_ORDER_C, MPI_LONG, &spaced);
    MPI_Type_create_struct(1, &(int){1}, &(MPI_Aint){0}, &spaced, &around);
    CHECK(!MPI_File_get_type_extent(file, around, &extent) && extent == 40);
    MPI_Type_free(&around);
    MPI_Type_free(&spaced);
    MPI_File_close(&file);
}

/* In this representation an int is one decimal digit. */
static int write_digits_c(void *memory, MPI_Datatype type, MPI_Count count, void *digits,
                          MPI_Offset position, void *state)
{
    const int *values = (int *)memory + position;

    CHECK(type == MPI_INT && state == &file);
    for (MPI_Count i = 0; i < count; i++) {
        if (values[i] > 9)
            return MPI_ERR_ARG;
        ((char *)digits)[i] = (char)('0' + values[i]);
    }
    return MPI_SUCCESS;
}

static int read_digits_c(void *memory, MPI_Datatype type, MPI_Count count, void *digits,
                         MPI_Offset position, void *state)
{
    CHECK(type == MPI_INT && state == &file);
    for (MPI_Count i = 0; i < count; i++)
        ((int *)memory)[position + i] = ((char *)digits)[i] - '0';
    return MPI_SUCCESS;
}

static int write_digits(void *memory, MPI_Datatype type, int count, void *digits,
                        MPI_Offset position, void *state)
{
    return write_digits_c(memory, type, count, digits, position, state);
}

static int read_digits(void *memory, MPI_Datatype type, int count, void *digits,
                       MPI_Offset position, void *state)
{
    return read_digits_c(memory, type, count, digits, position, state);
}

static int measure_digit(MPI_Datatype type, MPI_Aint *extent, void *state)
{
    CHECK(type == MPI_INT && state == &file);
    *extent = 1;
    return MPI_SUCCESS;
}

static void a_registered_representation_converts(void)
{
    DONE(MPI_Register_datarep("digits", read_digits, write_digits, measure_digit, &file));
    DONE(
        MPI_Register_datarep_c("more digits", read_digits_c, write_digits_c, measure_digit, &file));
    REFUSED(MPI_Register_datarep("digits", NULL, NULL, measure_digit, NULL), MPI_ERR_DUP_DATAREP);
    for (int is_large = 0; is_large < 2; is_large++) {
        MPI_Count extent;

        file = create_file(PATH, NULL);
        REFUSED(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "letters", MPI_INFO_NULL),
                MPI_ERR_UNSUPPORTED_DATAREP);
        DONE(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, is_large ? "more digits" : "digits",
                               MPI_INFO_NULL));
        CHECK(!MPI_File_get_type_extent_c(file, MPI_INT, &extent) && extent == 1);
        DONE(MPI_File_write_all(file, (int[]){3, 1, 4}, next == 0 ? 3 : 0, MPI_INT, &status));
        CHECK(file_holds("314", 3));
        DONE(MPI_File_read_at_all(file, 1, DATA, &status));
        CHECK(count_of(&status, MPI_INT) == 2 && numbers[0] == 1 && numbers[1] == 4);
        REFUSED(MPI_File_write_all(file, &(int){next == 0 ? 10 : 1}, 1, MPI_INT, &status),
                MPI_ERR_CONVERSION);
        MPI_File_close(&file);
    }
}

static MPI_File failed_file;
static int failed_class;

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static void note_error(MPI_File *failed, int *code, ...)
{
    failed_file = *failed;
    failed_class = class_of(*code);
    if (failed_class == MPI_ERR_COUNT)
        *code = MPI_SUCCESS;
}

static void a_file_inherits_the_handler_of_no_file(void)
{
    MPI_Errhandler handler;
    MPI_Errhandler inherited;

    CHECK(!MPI_File_get_errhandler(MPI_FILE_NULL, &handler) && handler == MPI_ERRORS_RETURN);
    DONE(MPI_File_create_errhandler(note_error, &handler));
    DONE(MPI_File_set_errhandler(MPI_FILE_NULL, handler));
    open_as("absent", MPI_MODE_RDONLY);
    CHECK(file == MPI_FILE_NULL && failed_file == MPI_FILE_NULL &&
          failed_class == MPI_ERR_NO_SUCH_FILE);
    file = create_file(PATH, NULL);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    CHECK(!MPI_File_get_errhandler(file, &inherited) && inherited == handler);
    MPI_Errhandler_free(&inherited);
    MPI_Errhandler_free(&handler);
    DONE(MPI_File_read(file, numbers, -1, MPI_INT, &status));
    CHECK(failed_file == file && failed_class == MPI_ERR_COUNT);
    CHECK(!MPI_File_call_errhandler(file, MPI_ERR_QUOTA) && failed_class == MPI_ERR_QUOTA);
    CHECK(MPI_File_f2c(MPI_File_c2f(file)) == file);
    MPI_File_close(&file);
}

/* Of a view of three numbers and one more, at these displacements. */
static int try_view(int first, int second)
{
    MPI_Datatype type;
    int class;

    MPI_Type_indexed(2, (int[]){3, 1}, (int[]){first, second}, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Error_class(MPI_File_set_view(file, 0, MPI_INT, type, "native", MPI_INFO_NULL), &class);
    MPI_Type_free(&type);
    return class;
}

static void a_view_must_ascend_and_may_overlap_only_for_reading(void)
{
    MPI_File writable = file = create_file(PATH, NULL);
    int got[4];

    DONE(MPI_File_write_at_all(file, 0, (int[]){10, 11, 12}, 3, MPI_INT, &status));
    CHECK(try_view(0, 3) == MPI_SUCCESS && try_view(0, 1) == MPI_ERR_IO);
    CHECK(try_view(-1, 3) == MPI_ERR_IO && try_view(1, 0) == MPI_ERR_IO);

    MPI_Datatype squeezed;
    MPI_Type_create_resized(MPI_INT, 0, 2, &squeezed);
    MPI_Type_commit(&squeezed);
    DONE(MPI_File_set_view(file, 0, MPI_INT, squeezed, "native", MPI_INFO_NULL));
    CHECK(class_of(MPI_File_write_all(file, DATA, &status)) == MPI_ERR_IO);
    MPI_Type_free(&squeezed);

    DONE(MPI_File_open(WORLD, PATH, MPI_MODE_RDONLY, MPI_INFO_NULL, &file));
    CHECK(try_view(-1, 3) == MPI_ERR_IO && try_view(1, 0) == MPI_ERR_IO);
    CHECK(try_view(0, 1) == MPI_SUCCESS);
    DONE(MPI_File_read_all(file, got, 4, MPI_INT, &status));
    CHECK(memcmp(got, (int[]){10, 11, 12, 11}, sizeof got) == 0);
    MPI_File_close(&file);
    MPI_File_close(&writable);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(each_form_moves_its_data_and_only_its_pointer),
        CASE(racing_ranks_share_a_pointer_without_loss),
        CASE(seeks_count_in_etypes_of_the_view),
        CASE(a_view_must_ascend_and_may_overlap_only_for_reading),
        CASE(preallocation_never_shrinks_a_file),
        CASE(offsets_reach_past_4_gib),
        CASE(a_mode_allows_only_its_own_calls),
        CASE(hints_are_reported_as_they_are_used),
        CASE(stored_hints_go_over_the_programs),
        CASE(an_atomic_access_is_never_seen_in_part),
        CASE(a_nonblocking_write_goes_on_while_the_program_computes),
        CASE(collective_accesses_advance_in_any_call),
        CASE(external32_is_big_endian_and_has_its_own_sizes),
        CASE(a_registered_representation_converts),
        CASE(a_file_inherits_the_handler_of_no_file),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
