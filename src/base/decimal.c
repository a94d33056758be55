#include "base/decimal.h"

#include <math.h>

#include "base/format.h"
#include "base/number.h"

constexpr uint64_t GROUP_LIMIT = 100'000'000; /* a group is eight digits */

/* The eight digits of `value`, as bytes from 0 to 9 in the order of text. Each step halves every field, by a
 * multiplication in place of a division. */
BE_INLINE uint64_t split_digits(uint32_t value) {
    const uint64_t halves = value / 10000 | (uint64_t)(value % 10000) << 32;
    const uint64_t hundreds = halves * 10486 >> 20 & UINT64_C(0x0000007f0000007f);
    const uint64_t pairs = hundreds | (halves - 100 * hundreds) << 16;
    const uint64_t tens = pairs * 103 >> 10 & UINT64_C(0x000f000f000f000f);
    return tens | (pairs - 10 * tens) << 8;
}

/* Stores eight digits, of which `count` are kept. */
BE_INLINE char *store_digits(char *text, uint64_t digits, unsigned count) {
    digits |= BE_BROADCAST_BYTE('0');
    memcpy(text, &digits, sizeof digits);
    return text + count;
}

/* Exactly `count` digits, from 1 to 24. */
static char *write_padded(char *text, uint64_t value, unsigned count) {
    if (count > 8) {
        text = write_padded(text, value / GROUP_LIMIT, count - 8);
        return store_digits(text, split_digits((uint32_t)(value % GROUP_LIMIT)), 8);
    }
    return store_digits(text, split_digits((uint32_t)value) >> 8 * (8 - count), count);
}

BE_INLINE char *write_unsigned(char *text, uint64_t value) {
    if (BE_UNLIKELY(value >= GROUP_LIMIT)) {
        unsigned count = 9;
        for (uint64_t rest = value / GROUP_LIMIT; rest >= 10; rest /= 10)
            count++;
        return write_padded(text, value, count);
    }
    const uint64_t digits = split_digits((uint32_t)value);
    const unsigned zero_count = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    return store_digits(text, digits >> 8 * zero_count, 8 - zero_count);
}

BE_INLINE char *write_sign(char *text, bool is_negative) {
    *text = '-';
    return text + is_negative;
}

/* scaled / 10^decimals, without trailing zeros. `scaled` is below 10^19. */
static char *write_fixed_point(char *text, uint64_t scaled, unsigned decimals) {
    const uint64_t scale = decimals < 19 ? (uint64_t)(int64_t)be_powers_of_ten[decimals] : UINT64_MAX,
                   fraction = scaled % scale;
    text = write_unsigned(text, scaled / scale);
    if (!fraction)
        return text;
    *text = '.';
    for (text = write_padded(text + 1, fraction, decimals); text[-1] == '0';)
        text--;
    return text;
}

/* `digits` is a 0, which the point replaces, and then the decimals. Omits trailing zeros. */
BE_INLINE char *write_fraction(char *text, uint64_t digits) {
    store_digits(text, digits, 0);
    *text = '.';
    return text + (size_t)(64 - __builtin_clzll(digits << 1 | 1) + 6) / 8;
}

/* write_fixed_point for six decimals, which most coordinates and scores fit. It has no branch on the digits.
 */
BE_INLINE char *write_millionths(char *text, uint64_t scaled) {
    return write_fraction(write_unsigned(text, scaled / 1'000'000),
                          split_digits((uint32_t)(scaled % 1'000'000)) >> 8);
}

/* The same for four decimals and `scaled` below GROUP_LIMIT, in half the instructions. */
BE_INLINE char *write_ten_thousandths(char *text, uint32_t scaled) {
    const uint64_t digits = split_digits(scaled), fraction = digits >> 32 << 8;
    const unsigned zero_count = (unsigned)__builtin_ctzll(digits | 1U << 24) / 8;
    return write_fraction(store_digits(text, digits >> 8 * zero_count, 4 - zero_count), fraction);
}

char *be_write_integer(char *text, int64_t value) {
    return write_unsigned(write_sign(text, value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* magnitude * 10^decimals, rounded half to even as by printf. `magnitude` is from 1e-4 to 1e9. */
static uint64_t scale_exactly(double magnitude, int decimals) {
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    const uint64_t hidden_bit = UINT64_C(1) << 52;
    const be_uint128 product =
        (be_uint128)((bits & (hidden_bit - 1)) | hidden_bit) * be_powers_of_five[decimals].value;
    const int shift = 1075 - (int)(bits >> 52) - decimals;
    return (uint64_t)((product + ((be_uint128)1 << (shift - 1)) - 1 + (product >> shift & 1)) >> shift);
}

/* What write_with_printf gives for a magnitude that it writes without an exponent, at a tenth of its cost. */
[[gnu::noinline]] static char *write_long_decimal(char *text, double magnitude) {
    int decimals = magnitude < 1 ? 15 : 6;
    while (magnitude * be_powers_of_ten[decimals] < 1e14)
        decimals++;
    for (;; decimals++) {
        const uint64_t scaled = scale_exactly(magnitude, decimals);
        if (be_divide_exactly(scaled, decimals) == magnitude)
            return write_fixed_point(text, scaled, (unsigned)decimals);
    }
}

[[gnu::noinline]] static char *write_with_printf(char *text, double value) {
    for (int digits = 15;; digits++) {
        double parsed;
        const size_t length = be_format(text, BE_DECIMAL_CAPACITY, "%.*g", digits, value);
        if (digits == 17 || (be_parse_double(text, length, &parsed) && parsed == value))
            return text + length;
    }
}

char *be_write_double(char *text, double value) {
    const double magnitude = fabs(value);
    if (!(magnitude < 1e9) || (magnitude < 1e-4 && (magnitude > 0 || signbit(value))))
        return write_with_printf(text, value);
    text = write_sign(text, value < 0);
    const uint64_t scaled = (uint64_t)(int64_t)(magnitude * 1e6 + 0.5);
    if ((double)(int64_t)scaled / 1e6 != magnitude)
        return write_long_decimal(text, magnitude);
    return scaled % 100 == 0 && scaled / 100 < GROUP_LIMIT
               ? write_ten_thousandths(text, (uint32_t)(scaled / 100))
               : write_millionths(text, scaled);
}

char *be_write_rounded(char *text, double value, int decimals) {
    const double unrounded = fabs(value) * be_powers_of_ten[decimals];
    if (!(fabs(value) < 1e9 && unrounded < 0x1p62))
        return text + be_format(text, BE_DECIMAL_CAPACITY, "%.15g", value);
    const uint64_t scaled = (uint64_t)llrint(unrounded);
    text = write_sign(text, value < 0 && scaled);
    return decimals == 6 ? write_millionths(text, scaled)
                         : write_fixed_point(text, scaled, (unsigned)decimals);
}

char *be_write_fixed(char *text, double value, int decimals) {
    const double magnitude = fabs(value);
    if (!(magnitude < 1e9) || (magnitude < 1e-4 && magnitude > 0)) {
        const size_t length = be_format(text, BE_DECIMAL_CAPACITY, "%.*f", decimals, value);
        return text + (length < BE_DECIMAL_CAPACITY ? length : BE_DECIMAL_CAPACITY - 1);
    }
    const uint64_t scaled = magnitude > 0 ? scale_exactly(magnitude, decimals) : 0,
                   scale = (uint64_t)(int64_t)be_powers_of_ten[decimals];
    text = write_unsigned(write_sign(text, signbit(value)), scaled / scale);
    *text = '.';
    return decimals ? write_padded(text + 1, scaled % scale, (unsigned)decimals) : text;
}
