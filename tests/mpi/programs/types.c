/* Seeded random datatypes, nested from every constructor. For each, this prints its size, its
 * bounds and a digest of what sending it gives, so that a test can compare with what MPICH prints.
 * It also checks that a message of the type holds the same bytes as MPI_Pack gives. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TYPE_COUNT = 1500,
    MOST_BLOCKS = 4,
    ARENA = 1 << 24
};

static unsigned generator = 1;

static int between(int least, int most)
{
    return least + rand_r(&generator) % (most - least + 1);
}

static MPI_Datatype make_array(MPI_Datatype old)
{
    static const int kinds[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE};
    int dimensions = between(1, 3);
    int order = between(0, 1) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    int extents[3], parts[3], starts[3], distributions[3], arguments[3], grid[3];
    int process_count = 1;
    MPI_Datatype type;

    for (int i = 0; i < dimensions; i++) {
        extents[i] = between(4, 9);
        parts[i] = between(1, extents[i]);
        starts[i] = between(0, extents[i] - parts[i]);
        distributions[i] = kinds[between(0, 2)];
        arguments[i] =
            distributions[i] == MPI_DISTRIBUTE_CYCLIC ? between(1, 3) : MPI_DISTRIBUTE_DFLT_DARG;
        grid[i] = distributions[i] == MPI_DISTRIBUTE_NONE ? 1 : between(1, 2);
        process_count *= grid[i];
    }
    if (between(0, 1))
        MPI_Type_create_subarray(dimensions, extents, parts, starts, order, old, &type);
    else
        MPI_Type_create_darray(process_count, between(0, process_count - 1), dimensions, extents,
                               distributions, arguments, grid, order, old, &type);
    return type;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static MPI_Datatype make_type(int depth)
{
    static const MPI_Datatype basics[] = {MPI_CHAR,   MPI_SHORT,     MPI_INT,
                                          MPI_DOUBLE, MPI_SHORT_INT, MPI_DOUBLE_INT};
    int count = between(1, MOST_BLOCKS);
    int lengths[MOST_BLOCKS], places[MOST_BLOCKS];
    MPI_Aint addresses[MOST_BLOCKS];
    MPI_Datatype types[MOST_BLOCKS];
    MPI_Datatype type;

    if (depth == 0)
        return basics[between(0, COUNT_OF(basics) - 1)];
    for (int i = 0; i < MOST_BLOCKS; i++) {
        lengths[i] = between(1, 3);
        places[i] = between(-9, 9);
        addresses[i] = 8 * between(-20, 20);
        types[i] = make_type(i == 0 ? depth - 1 : 0);
    }
    switch (between(0, 10)) {
    case 0:
        MPI_Type_contiguous(count, types[0], &type);
        break;
    case 1:
        MPI_Type_vector(count, lengths[0], places[0], types[0], &type);
        break;
    case 2:
        MPI_Type_create_hvector(count, lengths[0], addresses[0], types[0], &type);
        break;
    case 3:
        MPI_Type_indexed(count, lengths, places, types[0], &type);
        break;
    case 4:
        MPI_Type_create_hindexed(count, lengths, addresses, types[0], &type);
        break;
    case 5:
        MPI_Type_create_indexed_block(count, lengths[0], places, types[0], &type);
        break;
    case 6:
        MPI_Type_create_hindexed_block(count, lengths[0], addresses, types[0], &type);
        break;
    case 7:
        MPI_Type_dup(types[0], &type);
        break;
    case 8:
        return make_array(make_type(0));
    case 9:
        MPI_Type_create_resized(types[0], addresses[0], 8 * lengths[0], &type);
        break;
    default:
        MPI_Type_create_struct(count, lengths, addresses, types, &type);
    }
    return type;
}

static void print_type(MPI_Datatype type, const unsigned char *packed, int length)
{
    MPI_Aint bounds[4];
    int envelope[4];
    unsigned digest = 0;

    MPI_Type_get_extent(type, &bounds[0], &bounds[1]);
    MPI_Type_get_true_extent(type, &bounds[2], &bounds[3]);
    MPI_Type_get_envelope(type, &envelope[0], &envelope[1], &envelope[2], &envelope[3]);
    for (int i = 0; i < length; i++)
        digest = digest * 31 + packed[i];
    printf("type: %d bytes, bounds %ld %ld %ld %ld, envelope %d %d %d %d, digest %x\n", length,
           bounds[0], bounds[1], bounds[2], bounds[3], envelope[0], envelope[1], envelope[2],
           envelope[3], digest);
}

static void random_types_pack_and_travel_alike(void)
{
    unsigned char *arena = allocate(ARENA);

    fill(arena, ARENA, 0);
    for (int i = 0; i < TYPE_COUNT; i++) {
        MPI_Datatype type = make_type(between(1, 3));
        int count = i % 50 ? between(1, 3) : 200;
        int length;
        int position = 0;

        MPI_Type_commit(&type);
        MPI_Type_size(type, &length);
        length *= count;

        unsigned char *packed = allocate((size_t)length);
        unsigned char *received = allocate((size_t)length);
        MPI_Pack(arena + ARENA / 2, count, type, packed, length, &position, WORLD);
        MPI_Sendrecv(arena + ARENA / 2, count, type, next, 0, received, length, MPI_PACKED,
                     previous, 0, WORLD, MPI_STATUS_IGNORE);
        /* MPICH 4.0's MPI_Pack gets a few of these wrong, though it sends them rightly. */
        CHECK((position == length && memcmp(packed, received, (size_t)length) == 0) ||
              getenv("ANY_MPI"));
        if (rank == 0)
            print_type(type, received, length);
        MPI_Type_free(&type);
        free(packed);
        free(received);
    }
    free(arena);
}

static bool has_bounds(int count, const MPI_Aint *places, const MPI_Datatype *types,
                       MPI_Aint lower_bound, MPI_Aint extent)
{
    MPI_Aint bounds[2];
    MPI_Datatype type;

    MPI_Type_create_struct(count, (int[]){1, 1, 1}, places, types, &type);
    MPI_Type_get_extent(type, &bounds[0], &bounds[1]);
    MPI_Type_free(&type);
    return bounds[0] == lower_bound && bounds[1] == extent;
}

/* The numbers are those of MPICH 4.0 and 5.0. */
static void a_struct_spans_its_resized_members_and_all_others(void)
{
    MPI_Datatype six;

    MPI_Type_create_resized(MPI_INT, -2, 6, &six);
    CHECK(has_bounds(1, (MPI_Aint[]){0}, &six, -2, 6));
    CHECK(has_bounds(2, (MPI_Aint[]){0, 16}, (MPI_Datatype[]){six, MPI_DOUBLE}, -2, 32));
    CHECK(has_bounds(2, (MPI_Aint[]){-9, 0}, (MPI_Datatype[]){MPI_CHAR, six}, -9, 16));
#ifdef MPI_LB /* the standard ABI lacks it */
    CHECK(has_bounds(2, (MPI_Aint[]){0, 1}, (MPI_Datatype[]){six, MPI_UB}, -2, 3));
    CHECK(has_bounds(2, (MPI_Aint[]){1, 0}, (MPI_Datatype[]){MPI_LB, MPI_INT}, 1, 3));
    CHECK(has_bounds(3, (MPI_Aint[]){-3, 0, 6}, (MPI_Datatype[]){MPI_LB, MPI_INT, MPI_UB}, -3, 9));
    CHECK(has_bounds(1, (MPI_Aint[]){10}, (MPI_Datatype[]){MPI_LB}, 10, -10));
#endif
    MPI_Type_free(&six);
}

static void a_scattered_receive_touches_only_its_elements(void)
{
    enum {
        ROWS = 30011
    };
    int(*matrix)[5] = (int(*)[5])(void *)allocate(sizeof(int[ROWS][5]));
    int *values = (int *)(void *)allocate(sizeof(int[3 * ROWS]));
    MPI_Datatype columns;
    MPI_Request request;
    MPI_Status status;
    int elements;

    for (int i = 0; i < 3 * ROWS; i++)
        values[i] = i + 1;
    MPI_Type_vector(ROWS, 3, 5, MPI_INT, &columns);
    MPI_Type_commit(&columns);
    MPI_Irecv(&matrix[0][1], 1, columns, previous, 0, WORLD, &request);
    MPI_Send(values, 3 * ROWS - 1, MPI_INT, next, 0, WORLD);
    MPI_Wait(&request, &status);
    MPI_Get_elements(&status, columns, &elements);
    CHECK(elements == 3 * ROWS - 1 && count_of(&status, columns) == MPI_UNDEFINED);
    for (int i = 0; i < 5 * ROWS; i++)
        CHECK(matrix[i / 5][i % 5] ==
              (i % 5 == 0 || i % 5 == 4 || i == 5 * ROWS - 2 ? 0 : i / 5 * 3 + i % 5));
    MPI_Type_free(&columns);
    free(matrix);
    free(values);
}

static void a_type_outlives_its_handle_and_tells_its_recipe(void)
{
    static double number = 2.5;
    static char letters[3] = "ab";
    MPI_Aint addresses[2];
    MPI_Datatype types[2] = {MPI_DOUBLE};
    MPI_Datatype record;
    int integers[3];
    char packed[sizeof number + sizeof letters];
    int position = 0;

    MPI_Get_address(&number, &addresses[0]);
    MPI_Get_address(letters, &addresses[1]);
    MPI_Type_contiguous(3, MPI_CHAR, &types[1]);
    MPI_Type_create_struct(2, (int[]){1, 1}, addresses, types, &record);
    MPI_Type_free(&types[1]);
    MPI_Type_commit(&record);
    MPI_Pack(MPI_BOTTOM, 1, record, packed, sizeof packed, &position, WORLD);
    number = letters[1] = 0;
    position = 0;
    MPI_Unpack(packed, sizeof packed, &position, MPI_BOTTOM, 1, record, WORLD);
    CHECK(number == 2.5 && letters[1] == 'b');

    MPI_Type_get_contents(record, 3, 2, 2, integers, addresses, types);
    MPI_Type_free(&record);
    CHECK(integers[0] == 2 && addresses[1] == (MPI_Aint)letters && types[0] == MPI_DOUBLE);
    MPI_Type_get_contents(types[1], 1, 0, 1, integers, NULL, types);
    CHECK(integers[0] == 3 && types[0] == MPI_CHAR);
    MPI_Type_free(&types[1]);
}

static void external32_is_big_endian_with_its_own_sizes(void)
{
    static const unsigned char expected[24] = {0xff, 0xff, 0xff, 0xfe, 0x3f, 0xc0,
                                               0,    0,    0xc0, 0,    0x40};
    struct mixture {
        long integer;
        float single;
        long double extended;
    } sent = {-2, 1.5F, -2.5L}, back = {0};
    MPI_Aint places[] = {offsetof(struct mixture, integer), offsetof(struct mixture, single),
                         offsetof(struct mixture, extended)};
    unsigned char packed[sizeof expected];
    MPI_Aint position = 0;
    MPI_Datatype type;

    MPI_Type_create_struct(3, (int[]){1, 1, 1}, places,
                           (MPI_Datatype[]){MPI_LONG, MPI_FLOAT, MPI_LONG_DOUBLE}, &type);
    MPI_Type_commit(&type);
    MPI_Pack_external("external32", &sent, 1, type, packed, sizeof packed, &position);
    CHECK(position == sizeof expected && memcmp(packed, expected, sizeof expected) == 0);
    MPI_Unpack_external("external32", packed, sizeof packed, &(MPI_Aint){0}, &back, 1, type);
    CHECK(back.integer == -2 && back.single == 1.5F && back.extended == -2.5L);
    MPI_Type_free(&type);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(random_types_pack_and_travel_alike),
        CASE(a_struct_spans_its_resized_members_and_all_others),
        CASE(a_scattered_receive_touches_only_its_elements),
        CASE(a_type_outlives_its_handle_and_tells_its_recipe),
        CASE(external32_is_big_endian_with_its_own_sizes),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
