#include "comm/coll/kernels.h"

#include "comm/coll/half.h"

#include <complex.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* Wider vectors keep more of another CPU's cache lines under way. ThreadSanitizer cannot run the
 * code that chooses between the two versions. */
#if defined __x86_64__ && !defined __clang__ && !defined __SANITIZE_THREAD__
#define ALSO_WIDE __attribute__((target_clones("avx2", "default")))
#else
#define ALSO_WIDE
#endif

/* Each result is `expression` of a and b. The pragma tells the compiler that the arrays, even where
 * they are the same, do not overlap in any other way. */
#define KERNEL(name, type, expression)                                                             \
    static void name(const void *left, const void *right, void *result, size_t count)              \
    {                                                                                              \
        _Pragma("omp simd") for (size_t i = 0; i < count; i++)                                     \
        {                                                                                          \
            type a = ((const type *)left)[i];                                                      \
            type b = ((const type *)right)[i];                                                     \
            ((type *)result)[i] = expression;                                                      \
        }                                                                                          \
    }

#define ORDER(name, type)                                                                          \
    KERNEL(max_##name, type, a > b ? a : b)                                                        \
    KERNEL(min_##name, type, a < b ? a : b)

#define FIELD(name, type)                                                                          \
    ALSO_WIDE KERNEL(sum_##name, type, a + b) KERNEL(product_##name, type, a *b)

/* Signed integers use these too: the bits are the same, and an overflow is not undefined. */
#define BITS(name, type)                                                                           \
    KERNEL(sum_##name, type, (type)(a + b))                                                        \
    KERNEL(product_##name, type, (type)(1U * a * b))                                               \
    KERNEL(and_##name, type, a &&b)                                                                \
    KERNEL(or_##name, type, a || b)                                                                \
    KERNEL(xor_##name, type, !a != !b)                                                             \
    KERNEL(bit_and_##name, type, a &b)                                                             \
    KERNEL(bit_or_##name, type, a | b)                                                             \
    KERNEL(bit_xor_##name, type, a ^ b)

#define SHORT_REAL(name)                                                                           \
    KERNEL(max_##name, uint16_t, name##_widen(a) > name##_widen(b) ? a : b)                        \
    KERNEL(min_##name, uint16_t, name##_widen(a) < name##_widen(b) ? a : b)                        \
    KERNEL(sum_##name, uint16_t, name##_narrow(name##_widen(a) + name##_widen(b)))                 \
    KERNEL(product_##name, uint16_t, name##_narrow(name##_widen(a) * name##_widen(b)))

#define PAIR(name, value_type, location_type)                                                      \
    struct name {                                                                                  \
        value_type value;                                                                          \
        location_type location;                                                                    \
    };                                                                                             \
    KERNEL(min_##name, struct name,                                                                \
           a.value < b.value || (a.value == b.value && a.location < b.location) ? a : b)           \
    KERNEL(max_##name, struct name,                                                                \
           a.value > b.value || (a.value == b.value && a.location < b.location) ? a : b)

/* NOLINTEND(bugprone-macro-parentheses) */

__extension__ typedef unsigned __int128 uint128_t;
__extension__ typedef __int128 int128_t;

ORDER(int8, int8_t)
ORDER(int16, int16_t)
ORDER(int32, int32_t)
ORDER(int64, int64_t)
ORDER(int128, int128_t)
ORDER(uint8, uint8_t)
ORDER(uint16, uint16_t)
ORDER(uint32, uint32_t)
ORDER(uint64, uint64_t)
ORDER(float, float)
ORDER(double, double)
ORDER(long_double, long double)
ORDER(quad, quad)

BITS(uint8, uint8_t)
BITS(uint16, uint16_t)
BITS(uint32, uint32_t)
BITS(uint64, uint64_t)
BITS(uint128, uint128_t)

FIELD(float, float)
FIELD(double, double)
FIELD(long_double, long double)
FIELD(quad, quad)
FIELD(float_complex, float _Complex)
FIELD(double_complex, double _Complex)
FIELD(long_double_complex, long double _Complex)
FIELD(quad_complex, quad_complex)

SHORT_REAL(half)
SHORT_REAL(bfloat)

struct half_complex {
    uint16_t real;
    uint16_t imaginary;
};

static float _Complex widen(struct half_complex number)
{
    return __builtin_complex(half_widen(number.real), half_widen(number.imaginary));
}

static struct half_complex narrow(float _Complex number)
{
    return (struct half_complex){half_narrow(crealf(number)), half_narrow(cimagf(number))};
}

KERNEL(sum_half_complex, struct half_complex, narrow(widen(a) + widen(b)))
KERNEL(product_half_complex, struct half_complex, narrow(widen(a) * widen(b)))

PAIR(short_int, short, int)
PAIR(int_int, int, int)
PAIR(long_int, long, int)
PAIR(float_int, float, int)
PAIR(double_int, double, int)
PAIR(long_double_int, long double, int)
PAIR(float_float, float, float)
PAIR(double_double, double, double)

/* Parts of the table's rows. */
#define SINGLE(type) .extent = sizeof(type), .value_size = sizeof(type)
#define ORDERED(name) [OPERATION_MAX] = max_##name, [OPERATION_MIN] = min_##name
#define SUMMED(name) [OPERATION_SUM] = sum_##name, [OPERATION_PRODUCT] = product_##name
#define LOGICAL(name)                                                                              \
    [OPERATION_LOGICAL_AND] = and_##name, [OPERATION_LOGICAL_OR] = or_##name,                      \
    [OPERATION_LOGICAL_XOR] = xor_##name
#define BITWISE(name)                                                                              \
    [OPERATION_BIT_AND] = bit_and_##name, [OPERATION_BIT_OR] = bit_or_##name,                      \
    [OPERATION_BIT_XOR] = bit_xor_##name
#define INTEGER(name, bits)                                                                        \
    SINGLE(name##_t), .kernels = {ORDERED(name), SUMMED(bits), LOGICAL(bits), BITWISE(bits)}
#define LOCATED(name)                                                                              \
    sizeof(struct name), sizeof((struct name){0}.value), offsetof(struct name, location),          \
        sizeof((struct name){0}.location),                                                         \
        .kernels = {[OPERATION_MIN_LOCATION] = min_##name, [OPERATION_MAX_LOCATION] = max_##name}

const struct arithmetic arithmetics[NUMBER_COUNT] = {
    [NUMBER_NONE] = {SINGLE(char)},
    [NUMBER_INT8] = {INTEGER(int8, uint8)},
    [NUMBER_INT16] = {INTEGER(int16, uint16)},
    [NUMBER_INT32] = {INTEGER(int32, uint32)},
    [NUMBER_INT64] = {INTEGER(int64, uint64)},
    [NUMBER_INT128] = {INTEGER(int128, uint128)},
    [NUMBER_UINT8] = {INTEGER(uint8, uint8)},
    [NUMBER_UINT16] = {INTEGER(uint16, uint16)},
    [NUMBER_UINT32] = {INTEGER(uint32, uint32)},
    [NUMBER_UINT64] = {INTEGER(uint64, uint64)},
    [NUMBER_BYTE] = {SINGLE(uint8_t), .kernels = {BITWISE(uint8)}},
    [NUMBER_BOOL] = {SINGLE(uint8_t), .kernels = {LOGICAL(uint8)}},
    [NUMBER_LOGICAL] = {SINGLE(uint32_t), .kernels = {LOGICAL(uint32)}},
    [NUMBER_LOGICAL2] = {SINGLE(uint16_t), .kernels = {LOGICAL(uint16)}},
    [NUMBER_LOGICAL8] = {SINGLE(uint64_t), .kernels = {LOGICAL(uint64)}},
    [NUMBER_LOGICAL16] = {SINGLE(uint128_t), .kernels = {LOGICAL(uint128)}},
    [NUMBER_FLOAT] = {SINGLE(float), .kernels = {ORDERED(float), SUMMED(float)}},
    [NUMBER_DOUBLE] = {SINGLE(double), .kernels = {ORDERED(double), SUMMED(double)}},
    [NUMBER_LONG_DOUBLE] = {SINGLE(long double),
                            .kernels = {ORDERED(long_double), SUMMED(long_double)}},
    [NUMBER_QUAD] = {SINGLE(quad), .kernels = {ORDERED(quad), SUMMED(quad)}},
    [NUMBER_FLOAT_COMPLEX] = {SINGLE(float _Complex), .kernels = {SUMMED(float_complex)}},
    [NUMBER_DOUBLE_COMPLEX] = {SINGLE(double _Complex), .kernels = {SUMMED(double_complex)}},
    [NUMBER_LONG_DOUBLE_COMPLEX] = {SINGLE(long double _Complex),
                                    .kernels = {SUMMED(long_double_complex)}},
    [NUMBER_QUAD_COMPLEX] = {SINGLE(quad_complex), .kernels = {SUMMED(quad_complex)}},
    [NUMBER_HALF_COMPLEX] = {SINGLE(struct half_complex), .kernels = {SUMMED(half_complex)}},
    [NUMBER_HALF] = {SINGLE(uint16_t), .kernels = {ORDERED(half), SUMMED(half)}},
    [NUMBER_BFLOAT] = {SINGLE(uint16_t), .kernels = {ORDERED(bfloat), SUMMED(bfloat)}},
    [NUMBER_SHORT_INT] = {LOCATED(short_int)},
    [NUMBER_INT_INT] = {LOCATED(int_int)},
    [NUMBER_LONG_INT] = {LOCATED(long_int)},
    [NUMBER_FLOAT_INT] = {LOCATED(float_int)},
    [NUMBER_DOUBLE_INT] = {LOCATED(double_int)},
    [NUMBER_LONG_DOUBLE_INT] = {LOCATED(long_double_int)},
    [NUMBER_FLOAT_FLOAT] = {LOCATED(float_float)},
    [NUMBER_DOUBLE_DOUBLE] = {LOCATED(double_double)},
};
