/* The sizes, bounds and names of datatypes, with the functions that MPI 3 has removed. */
#include "harness.h"

#include <string.h>

/* Frees the type. */
static bool has_layout(MPI_Datatype type, MPI_Count size_wanted, MPI_Aint lower, MPI_Aint upper)
{
    MPI_Aint told[3];
    MPI_Count bytes;

    MPI_Type_lb(type, &told[0]);
    MPI_Type_ub(type, &told[1]);
    MPI_Type_extent(type, &told[2]);
    MPI_Type_size_x(type, &bytes);
    MPI_Type_free(&type);
    return bytes == size_wanted && told[0] == lower && told[1] == upper && told[2] == upper - lower;
}

static int size_of(MPI_Datatype type)
{
    int bytes;

    MPI_Type_size(type, &bytes);
    return bytes;
}

static void the_old_constructors_count_in_bytes(void)
{
    MPI_Datatype type;

    MPI_Type_hvector(3, 2, 100, MPI_INT, &type);
    CHECK(has_layout(type, 24, 0, 208));
    MPI_Type_hindexed(2, (int[]){1, 3}, (MPI_Aint[]){40, -8}, MPI_INT, &type);
    CHECK(has_layout(type, 16, -8, 44));
    MPI_Type_struct(3, (int[]){1, 2, 1}, (MPI_Aint[]){-3, 0, 50},
                    (MPI_Datatype[]){MPI_LB, MPI_DOUBLE, MPI_UB}, &type);
    CHECK(has_layout(type, 16, -3, 50));
}

static void addresses_can_be_added_and_subtracted(void)
{
    double numbers[3] = {0};
    MPI_Aint first;
    MPI_Aint last;

    MPI_Address(&numbers[0], &first);
    MPI_Get_address(&numbers[2], &last);
    CHECK(MPI_Aint_diff(last, first) == 16 && MPI_Aint_add(last, -16) == first);
}

static void bounds_may_be_beyond_an_int(void)
{
    MPI_Datatype spread;
    MPI_Datatype resized;
    MPI_Count lower;
    MPI_Count extent;

    MPI_Type_create_hvector(2, 1, 6000000000, MPI_INT, &spread);
    MPI_Type_create_resized(spread, -5000000000, 7, &resized);
    MPI_Type_get_extent_x(resized, &lower, &extent);
    CHECK(lower == -5000000000 && extent == 7);
    MPI_Type_get_true_extent_x(resized, &lower, &extent);
    CHECK(lower == 0 && extent == 6000000004);
    MPI_Type_free(&spread);
    MPI_Type_free(&resized);
}

static void the_room_for_packing_is_told(void)
{
    MPI_Aint external;
    int native;

    MPI_Pack_size(3, MPI_LONG, WORLD, &native);
    MPI_Pack_external_size("external32", 3, MPI_LONG, &external);
    CHECK(native == 3 * sizeof(long) && external == 12);
}

static void fortrans_types_are_found_by_precision_and_size(void)
{
    MPI_Datatype type;

    MPI_Type_create_f90_integer(4, &type);
    CHECK(size_of(type) == 2);
    MPI_Type_create_f90_real(7, MPI_UNDEFINED, &type);
    CHECK(size_of(type) == 8);
    MPI_Type_create_f90_complex(6, 37, &type);
    CHECK(size_of(type) == 8);
    MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 16, &type);
    CHECK(size_of(type) == 16);
    MPI_Type_match_size(MPI_TYPECLASS_REAL, 2, &type);
    CHECK(type == MPI_REAL2);
    MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 4, &type);
    CHECK(type == MPI_COMPLEX4);
    MPI_Type_create_f90_real(1, MPI_UNDEFINED, &type);
    CHECK(size_of(type) == 4);
}

static void a_type_takes_a_name(void)
{
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Datatype type;
    int length;

    MPI_Type_dup(MPI_INT, &type);
    MPI_Type_set_name(type, "whole number");
    MPI_Type_get_name(type, name, &length);
    CHECK(strcmp(name, "whole number") == 0 && length == 12);
    MPI_Type_free(&type);
}

static void an_empty_message_needs_no_type(void)
{
    MPI_Status status;

    MPI_Sendrecv(NULL, 0, MPI_DATATYPE_NULL, next, 5, NULL, 0, MPI_DATATYPE_NULL, previous,
                 MPI_ANY_TAG, WORLD, &status);
    CHECK(status.MPI_TAG == 5 && count_of(&status, MPI_INT) == 0);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(the_old_constructors_count_in_bytes),
        CASE(addresses_can_be_added_and_subtracted),
        CASE(bounds_may_be_beyond_an_int),
        CASE(the_room_for_packing_is_told),
        CASE(fortrans_types_are_found_by_precision_and_size),
        CASE(a_type_takes_a_name),
        CASE(an_empty_message_needs_no_type),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
