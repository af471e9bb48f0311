/* Reductions, against loops over what each rank is known to have. */
#include "harness.h"

#include <complex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int counts[] = {0, 1, 7, 4097, 30011};

/* The map x -> factor * x + term. Composing them is associative, and does not commute. */
struct map {
    unsigned factor;
    unsigned gap; /* no part of the type */
    unsigned term;
};

static MPI_Datatype map_type;
static MPI_Op operation;
static bool commutes;

static struct map combine(struct map left, struct map right)
{
    if (commutes)
        return (struct map){left.factor + right.factor, 0, left.term + right.term};
    return (struct map){left.factor * right.factor, 0, left.factor * right.term + left.term};
}

static void combine_all(void *in, void *in_and_out, int *count, MPI_Datatype *type)
{
    struct map *right = in_and_out;

    CHECK(*type == map_type);
    for (int i = 0; i < *count; i++) {
        struct map result = combine(((struct map *)in)[i], right[i]);

        right[i].factor = result.factor;
        right[i].term = result.term;
    }
}

static struct map map_of(int owner, int i)
{
    return (struct map){2U * (owner + i) + 3, 0, 7U * owner + i};
}

static struct map *own_maps(int count)
{
    struct map *maps = (struct map *)allocate(sizeof *maps * count);

    for (int i = 0; i < count; i++)
        maps[i] = map_of(rank, i);
    return maps;
}

/* They are the reduction of elements from `first` on, over the ranks before `end`. Frees them. */
static void check_maps(struct map *maps, int first, int count, int end)
{
    for (int i = 0; end > 0 && i < count; i++) {
        struct map expected = map_of(0, first + i);

        for (int owner = 1; owner < end; owner++)
            expected = combine(expected, map_of(owner, first + i));
        CHECK(memcmp(&maps[i], &expected, sizeof expected) == 0);
    }
    free(maps);
}

static void reduce_every_way(int count, bool in_place)
{
    struct map *input = own_maps(count);
    const void *sent = in_place ? MPI_IN_PLACE : input;
    int root = (count + in_place) % size;
    int share = count / size;
    struct map *output;

    MPI_Allreduce(sent, output = own_maps(count), count, map_type, operation, WORLD);
    check_maps(output, 0, count, size);
    MPI_Reduce(rank == root ? sent : input, output = own_maps(count), count, map_type, operation,
               root, WORLD);
    check_maps(output, 0, count, rank == root ? size : 0);
    MPI_Scan(sent, output = own_maps(count), count, map_type, operation, WORLD);
    check_maps(output, 0, count, rank + 1);
    MPI_Exscan(sent, output = own_maps(count), count, map_type, operation, WORLD);
    check_maps(output, 0, count, rank);
    MPI_Reduce_scatter_block(sent, output = own_maps(count), share, map_type, operation, WORLD);
    check_maps(output, rank * share, share, size);

    int *shares = (int *)allocate(sizeof(int) * size);
    shares[0] = count / 3;
    shares[size - 1] += count - count / 3;
    MPI_Reduce_scatter(sent, output = own_maps(count), shares, map_type, operation, WORLD);
    check_maps(output, rank ? count / 3 : 0, shares[rank], size);
    check_maps(memcpy(own_maps(count), input, sizeof *input * count), 0, count, rank == 0);
    free(shares);
    free(input);
}

static void reduce_with(MPI_Op chosen)
{
    MPI_Type_vector(2, 1, 2, MPI_UNSIGNED, &map_type);
    MPI_Type_commit(&map_type);
    operation = chosen;
    if (chosen == MPI_OP_NULL)
        MPI_Op_create(combine_all, commutes, &operation);
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++)
        reduce_every_way(counts[i / 2], i % 2);
    if (chosen == MPI_OP_NULL)
        MPI_Op_free(&operation);
    MPI_Type_free(&map_type);
}

static void an_operation_that_does_not_commute_keeps_the_ranks_order(void)
{
    commutes = false;
    reduce_with(MPI_OP_NULL);
}

static void one_that_commutes_gives_the_same_in_any_order(void)
{
    commutes = true;
    reduce_with(MPI_OP_NULL);
    reduce_with(MPI_SUM);
}

static void give_size(void *in, void *in_and_out, int *count, MPI_Datatype *type)
{
    (void)in;
    (void)count;
    MPI_Type_size(*type, in_and_out);
}

static void an_operation_can_use_a_type_that_was_freed_meanwhile(void)
{
    int values[3] = {3 * sizeof(int)};
    MPI_Datatype triple, other;
    MPI_Request request;

    MPI_Type_contiguous(3, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    MPI_Op_create(give_size, true, &operation);
    MPI_Iallreduce(MPI_IN_PLACE, values, 1, triple, operation, WORLD, &request);
    MPI_Type_free(&triple);
    MPI_Op_free(&operation);
    MPI_Type_contiguous(5, MPI_INT, &other);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(values[0] == 3 * sizeof(int));
    MPI_Type_free(&other);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a type */
#define GIVES(type, handle, op, left, right, expected)                                             \
    do {                                                                                           \
        type result = right;                                                                       \
        MPI_Reduce_local(&(type){left}, &result, 1, handle, op);                                   \
        CHECK(result == (type)(expected));                                                         \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

static void predefined_operations_know_their_types(void)
{
    GIVES(signed char, MPI_SIGNED_CHAR, MPI_MAX, -3, 2, 2);
    GIVES(unsigned char, MPI_UNSIGNED_CHAR, MPI_MAX, 253, 2, 253);
    GIVES(short, MPI_SHORT, MPI_PROD, -300, 3, -900);
    GIVES(long, MPI_LONG, MPI_MIN, -(1L << 40), 5, -(1L << 40));
    GIVES(unsigned long, MPI_UNSIGNED_LONG, MPI_MIN, 1UL << 63, 5, 5);
    GIVES(int, MPI_INT, MPI_LAND, 2, 4, 1);
    GIVES(int, MPI_INT, MPI_LOR, 0, 4, 1);
    GIVES(int, MPI_INT, MPI_LXOR, 2, 4, 0);
    GIVES(int, MPI_INT, MPI_BAND, 6, 12, 4);
    GIVES(int, MPI_INT, MPI_BOR, 6, 12, 14);
    GIVES(char, MPI_BYTE, MPI_BXOR, 6, 12, 10);
    GIVES(bool, MPI_C_BOOL, MPI_LXOR, true, false, true);
    GIVES(float, MPI_REAL, MPI_SUM, 0.5F, 0.25F, 0.75F);
    GIVES(long double, MPI_LONG_DOUBLE, MPI_PROD, 1.5L, 4, 6);
    GIVES(double complex, MPI_DOUBLE_COMPLEX, MPI_PROD, 1 + 2 * I, 3 + I, 1 + 7 * I);
}

static void the_lowest_location_wins_a_tie(void)
{
    struct {
        short value;
        int location;
    } pairs[3000];

    for (int i = 0; i < 3000; i++) {
        pairs[i].value = (short)(rank >= i % size ? i : -1);
        pairs[i].location = rank;
    }
    MPI_Allreduce(MPI_IN_PLACE, pairs, 3000, MPI_SHORT_INT, MPI_MAXLOC, WORLD);
    for (int i = 0; i < 3000; i++)
        CHECK(pairs[i].value == i && pairs[i].location == i % size);
}

/* Prints a digest, for comparing runs. */
static void rounding_is_the_same_everywhere(void)
{
    unsigned long digest = 0;

    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        size_t length = sizeof(double) * counts[i];
        double *sums = (double *)allocate(length);
        unsigned char *first = allocate(length);

        for (int k = 0; k < counts[i]; k++)
            sums[k] = (rank % 2 ? 1e9 : -1e-3) / (rank + k + 3);
        MPI_Allreduce(MPI_IN_PLACE, sums, counts[i], MPI_DOUBLE, MPI_SUM, WORLD);
        MPI_Bcast(memcpy(first, sums, length), (int)length, MPI_BYTE, 0, WORLD);
        CHECK(memcmp(first, sums, length) == 0);
        for (size_t k = 0; k < length; k++)
            digest = digest * 31 + first[k];
        free(sums);
        free(first);
    }
    if (rank == 0)
        printf("digest: %lx\n", digest);
}

static MPI_Aint far_places[3];

static void add_far_apart(void *in, void *in_and_out, int *count, MPI_Datatype *type)
{
    CHECK(*count == 1 && *type != MPI_DATATYPE_NULL);
    for (int i = 0; i < 3; i++)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): either may be MPI_BOTTOM */
        *(long *)((MPI_Aint)in_and_out + far_places[i]) += *(long *)((MPI_Aint)in + far_places[i]);
}

static void absolute_addresses_may_span_the_address_space(void)
{
    static long in_program;
    long on_stack;
    long *values[] = {&on_stack, &in_program, (long *)(void *)allocate(1 << 20)};
    MPI_Datatype type;
    MPI_Op operations[2] = {MPI_SUM};

    for (int i = 0; i < 3; i++)
        MPI_Get_address(values[i], &far_places[i]);
    MPI_Type_create_hindexed_block(3, 1, far_places, MPI_LONG, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(add_far_apart, false, &operations[1]);
    for (int way = 0; way < 6; way++) {
        MPI_Op operation = operations[way % 2];
        int count = way / 2 == 1 ? rank + 1 : size;

        for (int i = 0; i < 3; i++)
            *values[i] = (rank + 1) * (i + 1);
        if (way / 2 == 0)
            MPI_Allreduce(MPI_IN_PLACE, MPI_BOTTOM, 1, type, operation, WORLD);
        else if (way / 2 == 1)
            MPI_Scan(MPI_IN_PLACE, MPI_BOTTOM, 1, type, operation, WORLD);
        else
            MPI_Reduce(rank ? MPI_BOTTOM : MPI_IN_PLACE, MPI_BOTTOM, 1, type, operation, 0, WORLD);
        for (int i = 0; i < 3 && (way / 2 < 2 || rank == 0); i++)
            CHECK(*values[i] == count * (count + 1) / 2 * (i + 1));
    }
    MPI_Op_free(&operations[1]);
    MPI_Type_free(&type);
    free(values[2]);
}

static unsigned reduce_bits(MPI_Datatype type, MPI_Op op, unsigned left, unsigned right)
{
    MPI_Reduce_local(&left, &right, 1, type, op);
    return right;
}

static void reals_of_two_bytes_round_to_even(void)
{
    CHECK(reduce_bits(MPI_REAL2, MPI_SUM, 0x3e00, 0xc400) == 0xc100);  /* 1.5 - 4 */
    CHECK(reduce_bits(MPI_REAL2, MPI_SUM, 0x6800, 0x3c00) == 0x6800);  /* 2048 + 1 */
    CHECK(reduce_bits(MPI_REAL2, MPI_SUM, 0x6801, 0x3c00) == 0x6802);  /* 2050 + 1 */
    CHECK(reduce_bits(MPI_REAL2, MPI_SUM, 0x7bff, 0x4c00) == 0x7c00);  /* 65504 + 16 overflows */
    CHECK(reduce_bits(MPI_REAL2, MPI_PROD, 0x0003, 0x3800) == 0x0002); /* half of a subnormal */
    CHECK(reduce_bits(MPI_REAL2, MPI_MAX, 0xc000, 0xbc00) == 0xbc00);  /* of -2 and -1 */
    /* (1 + 2i)(3 + 4i) = -5 + 10i */
    CHECK(reduce_bits(MPI_COMPLEX4, MPI_PROD, 0x40003c00, 0x44004200) == 0x4900c500);
#ifdef MPIX_BFLOAT16
    CHECK(reduce_bits(MPIX_C_FLOAT16, MPI_MIN, 0xc000, 0x3c00) == 0xc000); /* of -2 and 1 */
    CHECK(reduce_bits(MPIX_BFLOAT16, MPI_SUM, 0x4381, 0x3f80) == 0x4382);  /* 258 + 1 */
    CHECK(reduce_bits(MPIX_BFLOAT16, MPI_PROD, 0x3fc0, 0xc000) == 0xc040); /* 1.5 * -2 */
#endif
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(an_operation_that_does_not_commute_keeps_the_ranks_order),
        CASE(one_that_commutes_gives_the_same_in_any_order),
        CASE(an_operation_can_use_a_type_that_was_freed_meanwhile),
        CASE(predefined_operations_know_their_types),
        CASE(the_lowest_location_wins_a_tie),
        CASE(absolute_addresses_may_span_the_address_space),
        CASE(reals_of_two_bytes_round_to_even),
        CASE(rounding_is_the_same_everywhere),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
