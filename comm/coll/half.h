/* Reals of 16 bits, for which not every compiler has a type: IEEE's binary16, and bfloat16, which
 * is the upper half of a float. Narrowing rounds to the nearest, and ties to even. A float has
 * digits enough that a sum or a product which goes through one is still correctly rounded. */
#ifndef COMM_COLL_HALF_H
#define COMM_COLL_HALF_H

#include <stdint.h>

union float_bits {
    float value;
    uint32_t bits;
};

enum {
    FLOAT_INFINITY = 0x7f800000,
    FLOAT_MAGNITUDE = 0x7fffffff,
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_QUIET = 0x200,
    HALF_MISSING_DIGITS = 13,
    HALF_EXPONENT_SHIFT = (127 - 15) << 23, /* between the two biases */
    BFLOAT_QUIET = 0x40
};

static inline uint32_t bits_round_off(uint32_t bits, int count)
{
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

static inline float half_widen(uint16_t half)
{
    uint32_t magnitude = half & ~(uint32_t)HALF_SIGN;
    union float_bits wide = {.bits = magnitude << HALF_MISSING_DIGITS};

    if (magnitude >= HALF_INFINITY)
        wide.bits |= FLOAT_INFINITY;
    else if (magnitude & HALF_INFINITY)
        wide.bits += HALF_EXPONENT_SHIFT;
    else
        wide.value = (float)magnitude * 0x1p-24F;
    return half & HALF_SIGN ? -wide.value : wide.value;
}

static inline uint16_t half_narrow(float value)
{
    union float_bits wide = {value};
    uint32_t sign = wide.bits >> 16 & HALF_SIGN;

    wide.bits &= FLOAT_MAGNITUDE;
    if (wide.bits > FLOAT_INFINITY)
        return (uint16_t)(sign | HALF_INFINITY | HALF_QUIET);
    if (wide.value >= 0x1p16F)
        return (uint16_t)(sign | HALF_INFINITY);
    if (wide.value >= 0x1p-14F)
        return (uint16_t)(sign |
                          bits_round_off(wide.bits - HALF_EXPONENT_SHIFT, HALF_MISSING_DIGITS));
    /* The last digit of one half has the worth of the least subnormal, so the sum rounds to that.
     */
    wide.value += 0.5F;
    return (uint16_t)(sign | (uint16_t)wide.bits);
}

static inline float bfloat_widen(uint16_t bfloat)
{
    return (union float_bits){.bits = (uint32_t)bfloat << 16}.value;
}

static inline uint16_t bfloat_narrow(float value)
{
    uint32_t bits = (union float_bits){value}.bits;

    return (uint16_t)((bits & FLOAT_MAGNITUDE) > FLOAT_INFINITY ? bits >> 16 | BFLOAT_QUIET
                                                                : bits_round_off(bits, 16));
}

#endif
