/* The exponential function. Unlike that of libm, its result is the same on every processor. */
#ifndef BE_BASE_EXPONENTIAL_H
#define BE_BASE_EXPONENTIAL_H

#include "base/bytes.h"

constexpr double BE_LN_2 = 0.6931471805599453;
constexpr double BE_MIN_EXP_ARGUMENT = -700; /* keeps the result a normal double */

BE_INLINE uint64_t be_double_to_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

BE_INLINE double be_double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* exp(value) for value <= 0, within 2 ulp: exactly 1 at 0, and 0 below BE_MIN_EXP_ARGUMENT. */
BE_INLINE double be_compute_exp(double value) {
    /* The product of the high part and an exponent is exact. */
    constexpr double ln_2_high = 0x1.62e42feep-1;
    constexpr double ln_2_low = 0x1.a39ef35793c76p-33;
    constexpr double rounding_offset = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */
    const double shifted = value * (1 / BE_LN_2) + rounding_offset, exponent = shifted - rounding_offset;
    const double x = (value - exponent * ln_2_high) - exponent * ln_2_low, x2 = x * x, x4 = x2 * x2;
    /* The Taylor series to degree 13, in independent groups of terms (Estrin's scheme). */
    const double low = (1. / 2 + x * (1. / 6)) + x2 * (1. / 24 + x * (1. / 120));
    const double middle = (1. / 720 + x * (1. / 5040)) + x2 * (1. / 40320 + x * (1. / 362880));
    const double high = (1. / 3628800 + x * (1. / 39916800)) + x2 * (1. / 479001600 + x * (1. / 6227020800));
    const double scale = be_double_from_bits((be_double_to_bits(shifted) + 1023) << 52);
    const double result = (1 + (x + x2 * (low + x4 * (middle + x4 * high)))) * scale;
    /* The sign bit as a mask, not a branch, so that loops vectorize. */
    const uint64_t mask = (be_double_to_bits(value - BE_MIN_EXP_ARGUMENT) >> 63) - 1;
    return be_double_from_bits(be_double_to_bits(result) & mask);
}

#endif
