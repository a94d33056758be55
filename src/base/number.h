/* Decimal text to the nearest double, exactly and in any locale. A number is an optional sign, digits with
 * an optional point (".88" and "1." too), and an optional exponent. */
#ifndef BE_BASE_NUMBER_H
#define BE_BASE_NUMBER_H

#include "base/bytes.h"

extern const double be_powers_of_ten[23];
extern const bool be_continues_number[256]; /* the digits, e and E */

__extension__ typedef unsigned __int128 be_uint128;

typedef struct be_power_of_five {
    uint64_t value;
    uint64_t reciprocal; /* 2^(126 - shift) / value, rounded down: 63 bits */
    int shift;           /* the number of leading zero bits of `value` */
} be_power_of_five;

extern const be_power_of_five be_powers_of_five[28];

/* mantissa / 10^decimals, for a mantissa above 0 and up to 27 decimals. Multiplying by a reciprocal gives 62
 * or 63 bits of the quotient, too low by less than 2, which nearly always determines the rounding to 53 bits
 * (Eisel-Lemire). Otherwise it divides: a remainder sets the lowest (sticky) bit, so that the single rounding
 * is correct. */
BE_INLINE double be_divide_exactly(uint64_t mantissa, int decimals) {
    const be_power_of_five *power = &be_powers_of_five[decimals];
    const int mantissa_shift = __builtin_clzll(mantissa);
    mantissa <<= mantissa_shift;
    const uint64_t estimate = (uint64_t)((be_uint128)mantissa * power->reciprocal >> 64);
    double rounded = (double)(int64_t)estimate;
    if (BE_UNLIKELY(rounded != (double)(int64_t)(estimate + 2))) {
        const uint64_t divisor = power->value << power->shift;
        const be_uint128 dividend = (be_uint128)mantissa << 62;
        const uint64_t quotient = (uint64_t)(dividend / divisor);
        rounded = (double)(int64_t)(quotient | ((uint64_t)dividend != quotient * divisor));
    }
    const uint64_t scale_bits = (uint64_t)(1023 + power->shift - mantissa_shift - 62 - decimals) << 52;
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    return rounded * scale;
}

/* The general case of be_scan_double. */
const char *be_scan_general_double(const char *text, double *value);

/* The digits of a word with its first non-digit, the point, removed and a 0 prepended. */
BE_INLINE uint64_t be_remove_point(uint64_t word, uint64_t non_digits) {
    const uint64_t digits = word ^ BE_BROADCAST_BYTE('0'), through_point = non_digits ^ (non_digits - 1);
    return (digits & ~through_point) | (digits << 8 & through_point);
}

/* The most common case of be_scan_double, or else NULL: up to eight bytes, of digits and at most one point
 * with a digit after it. They need no branch per digit: drop the point, convert the digits together, and
 * divide once. Both operands are exact, so the quotient is correctly rounded. */
BE_INLINE const char *be_scan_short_double(const char *text, double *value) {
    const uint64_t word = be_load_word(text);
    const uint64_t non_digits = be_mark_non_digits(word), after_point = non_digits & (non_digits - 1);
    const size_t point = be_find_first_marked(non_digits);
    if (BE_UNLIKELY(text[point] != '.')) {
        if (!point || be_continues_number[(unsigned char)text[point]])
            return NULL;
        *value = (double)(int64_t)be_parse_digits(word, (unsigned)point);
        return text + point;
    }
    const size_t end = be_find_first_marked(after_point), decimals = end - point - 1;
    if (BE_UNLIKELY((int64_t)decimals <= 0 || be_continues_number[(unsigned char)text[end]]))
        return NULL;
    *value = (int32_t)be_combine_digits(be_remove_point(word, non_digits) << (-8 * end & 63)) /
             be_powers_of_ten[decimals];
    return text + end;
}

/* Parses the number at the start of padded text, and returns its end, or NULL if there is none. A number too
 * large for a double gives infinity. */
BE_INLINE const char *be_scan_double(const char *text, double *value) {
    const char *end = be_scan_short_double(text, value);
    return BE_LIKELY(end) ? end : be_scan_general_double(text, value);
}

/* Whether these bytes, which need no padding, are one finite number. Spaces and tabs may surround it. */
bool be_parse_double(const char *bytes, size_t length, double *value);
/* The same for an integer from `minimum` to `maximum`. */
bool be_parse_integer(const char *text, int64_t minimum, int64_t maximum, int64_t *value);

#endif
