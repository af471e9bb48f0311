/* Counts that no int holds. So much data travels only with HUGE set, and needs 4 GiB a rank. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

#define BIG ((MPI_Count)3000000000)
#define COUNTS(...) ((MPI_Count[]){__VA_ARGS__})

/* It frees the type. The counts are its contents, and end in -1. */
static void expect(MPI_Datatype type, MPI_Count length, MPI_Count true_start, MPI_Count extent,
                   MPI_Count integer_count, const MPI_Count *counts)
{
    MPI_Count numbers[4];
    MPI_Count contents[8];
    MPI_Datatype parts[2];
    int integers[8];
    int small;

    MPI_Type_size_c(type, &numbers[0]);
    MPI_Type_size(type, &small);
    CHECK(numbers[0] == length && small == MPI_UNDEFINED);
    MPI_Type_get_extent_c(type, &numbers[0], &numbers[1]);
    MPI_Type_get_true_extent_c(type, &numbers[2], &numbers[3]);
    CHECK(numbers[1] == extent && numbers[2] == true_start);
    MPI_Type_get_envelope_c(type, &numbers[0], &numbers[1], &numbers[2], &numbers[3], &small);
    CHECK(numbers[0] == integer_count && numbers[1] == 0 && counts[numbers[2]] == -1);
    MPI_Type_get_contents_c(type, 8, 0, 8, 2, integers, NULL, contents, parts);
    CHECK(memcmp(contents, counts, (size_t)numbers[2] * sizeof *counts) == 0);
    CHECK(MPI_Type_get_envelope(type, &small, &small, &small, &small) != MPI_SUCCESS);
    MPI_Type_free(&type);
}

static void types_keep_their_large_counts(void)
{
    MPI_Datatype type;
    MPI_Datatype row;

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Type_contiguous_c(BIG, MPI_INT, &row);
    MPI_Type_create_resized_c(row, -2, 5 * BIG, &type);
    expect(type, 4 * BIG, 0, 5 * BIG, 0, COUNTS(-2, 5 * BIG, -1));
    expect(row, 4 * BIG, 0, 4 * BIG, 0, COUNTS(BIG, -1));
    MPI_Type_vector_c(2, BIG, 2 * BIG, MPI_INT, &type);
    expect(type, 8 * BIG, 0, 12 * BIG, 0, COUNTS(2, BIG, 2 * BIG, -1));
    MPI_Type_create_hvector_c(BIG, 1, 8, MPI_INT, &type);
    expect(type, 4 * BIG, 0, 8 * BIG - 4, 0, COUNTS(BIG, 1, 8, -1));
    MPI_Type_indexed_c(2, COUNTS(1, BIG), COUNTS(2 * BIG, BIG), MPI_INT, &type);
    expect(type, 4 * BIG + 4, 4 * BIG, 4 * BIG + 4, 0, COUNTS(2, 1, BIG, 2 * BIG, BIG, -1));
    MPI_Type_create_hindexed_c(1, COUNTS(BIG), COUNTS(BIG), MPI_INT, &type);
    expect(type, 4 * BIG, BIG, 4 * BIG, 0, COUNTS(1, BIG, BIG, -1));
    MPI_Type_create_indexed_block_c(1, BIG, COUNTS(BIG), MPI_INT, &type);
    expect(type, 4 * BIG, 4 * BIG, 4 * BIG, 0, COUNTS(1, BIG, BIG, -1));
    MPI_Type_create_hindexed_block_c(1, BIG, COUNTS(BIG), MPI_INT, &type);
    expect(type, 4 * BIG, BIG, 4 * BIG, 0, COUNTS(1, BIG, BIG, -1));
    MPI_Type_create_struct_c(2, COUNTS(BIG, 1), COUNTS(0, BIG), (MPI_Datatype[]){MPI_CHAR, MPI_INT},
                             &type);
    expect(type, BIG + 4, 0, BIG + 4, 0, COUNTS(2, BIG, 1, 0, BIG, -1));
    MPI_Type_create_subarray_c(1, COUNTS(3 * BIG), COUNTS(BIG), COUNTS(2 * BIG), MPI_ORDER_C,
                               MPI_CHAR, &type);
    expect(type, BIG, 2 * BIG, 3 * BIG, 2, COUNTS(3 * BIG, BIG, 2 * BIG, -1));
    MPI_Type_create_darray_c(2, 1, 1, COUNTS(2 * BIG), (int[]){MPI_DISTRIBUTE_BLOCK},
                             (int[]){MPI_DISTRIBUTE_DFLT_DARG}, (int[]){2}, MPI_ORDER_C, MPI_CHAR,
                             &type);
    expect(type, BIG, BIG, 2 * BIG, 7, COUNTS(2 * BIG, -1));
    /* MPICH lets the size overflow. */
    CHECK(getenv("ANY_MPI") ||
          class_of(MPI_Type_vector_c(BIG * BIG, BIG * BIG, 1, MPI_INT, &type)) == MPI_ERR_ARG);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

static void a_status_holds_a_large_count(void)
{
    MPI_Status status = {0};
    MPI_Count count;

    MPI_Status_set_elements_c(&status, MPI_INT, 2 * BIG);
    MPI_Get_count_c(&status, MPI_2INT, &count);
    CHECK(count == BIG && count_of(&status, MPI_2INT) == MPI_UNDEFINED);
    MPI_Get_elements_c(&status, MPI_2INT, &count);
    CHECK(count == 2 * BIG);
}

/* Only the last page of the buffer is touched. */
static void packing_goes_on_past_two_gibibytes(void)
{
    unsigned char *packed = allocate(BIG + 8);
    MPI_Count position = BIG;
    MPI_Count length;
    int values[] = {0x01020304, 0, 0};

    MPI_Pack_size_c(BIG, MPI_INT, WORLD, &length);
    CHECK(length == 4 * BIG);
    MPI_Pack_external_size_c("external32", BIG, MPI_LONG, &length);
    CHECK(length == 4 * BIG);
    MPI_Pack_c(values, 1, MPI_INT, packed, BIG + 8, &position, WORLD);
    MPI_Pack_external_c("external32", values, 1, MPI_INT, packed, BIG + 8, &position);
    CHECK(position == BIG + 8 && memcmp(packed + BIG, "\4\3\2\1\1\2\3\4", 8) == 0);
    position = BIG;
    MPI_Unpack_c(packed, BIG + 8, &position, &values[1], 1, MPI_INT, WORLD);
    MPI_Unpack_external_c("external32", packed, BIG + 8, &position, &values[2], 1, MPI_INT);
    CHECK(position == BIG + 8 && values[1] == values[0] && values[2] == values[0]);
    free(packed);
}

static void so_many_elements_travel_and_are_reduced(void)
{
    MPI_Count length = getenv("HUGE") ? ((MPI_Count)1 << 31) + 9 : 99;
    unsigned char *bytes = allocate((size_t)length);
    MPI_Status status;
    MPI_Count count;

    bytes[length - 1] = (unsigned char)(1 << rank % 8);
    MPI_Sendrecv_replace_c(bytes, length, MPI_BYTE, next, 0, previous, 0, WORLD, &status);
    MPI_Get_count_c(&status, MPI_BYTE, &count);
    CHECK(count == length && bytes[length - 1] == 1 << previous % 8);
    MPI_Allreduce_c(MPI_IN_PLACE, bytes, length, MPI_BYTE, MPI_BOR, WORLD);
    CHECK(bytes[length - 1] == (size < 8 ? (1 << size) - 1 : 255) && bytes[length - 2] == 0);
    free(bytes);
}

/* Rank 0 writes by itself, and reads through the aggregators. */
static void so_many_bytes_are_written_and_read(void)
{
    size_t length = rank > 0 ? 0 : getenv("HUGE") ? ((size_t)1 << 31) + 9 : 99;
    unsigned char *bytes = allocate(length);
    MPI_Status status;
    MPI_Count count;
    MPI_File file;
    MPI_Info hints;

    MPI_Info_create(&hints);
    MPI_Info_set(hints, "romio_cb_read", "enable");
    MPI_File_open(WORLD, "large", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, hints,
                  &file);
    fill(bytes, length, 1);
    CHECK(MPI_File_write_at_c(file, 3, bytes, (MPI_Count)length, MPI_BYTE, &status) == MPI_SUCCESS);
    MPI_File_read_at_all_c(file, 3, memset(bytes, 0, length), (MPI_Count)length, MPI_BYTE, &status);
    MPI_Get_count_c(&status, MPI_BYTE, &count);
    CHECK(count == (MPI_Count)length && holds(bytes, length, 1));
    MPI_File_close(&file);
    MPI_Info_free(&hints);
    free(bytes);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(types_keep_their_large_counts),      CASE(a_status_holds_a_large_count),
        CASE(packing_goes_on_past_two_gibibytes), CASE(so_many_elements_travel_and_are_reduced),
        CASE(so_many_bytes_are_written_and_read),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
