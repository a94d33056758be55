#include "base/number.h"

#include <math.h>
#include <stdlib.h>

#include "base/os.h"
#include "base/partial_word.h"

#define MAX_EXACT_INTEGER (UINT64_C(1) << 53)
#define MAX_MANTISSA_DIGITS 19

const double be_powers_of_ten[23] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                     1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

const bool be_continues_number[256] = {['0'] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, ['E'] = 1, ['e'] = 1};

#define POWER(value)                                                                                         \
    {value, (uint64_t)(((be_uint128)1 << (126 - __builtin_clzll(value))) / (value)), __builtin_clzll(value)}
#define FOUR_POWERS(first)                                                                                   \
    POWER(UINT64_C(first)), POWER(UINT64_C(first) * 5), POWER(UINT64_C(first) * 25),                         \
        POWER(UINT64_C(first) * 125)

const be_power_of_five be_powers_of_five[28] = {
    FOUR_POWERS(1),
    FOUR_POWERS(625),
    FOUR_POWERS(390625),
    FOUR_POWERS(244140625),
    FOUR_POWERS(152587890625),
    FOUR_POWERS(95367431640625),
    FOUR_POWERS(59604644775390625),
};

BE_INLINE uint64_t get_power_of_ten(size_t exponent) {
    return be_powers_of_five[exponent].value << exponent;
}

/* Appends a run of digits. The mantissa wraps if there are too many; the caller counts them. */
BE_INLINE const char *scan_digits(const char *text, uint64_t *mantissa) {
    for (unsigned count = 8; count == 8; text += count) {
        const uint64_t word = be_load_word(text);
        count = be_count_leading_digits(word);
        if (!count)
            break;
        *mantissa = *mantissa * get_power_of_ten(count) + be_parse_digits(word, count);
    }
    return text;
}

static const char *scan_exponent(const char *text, int64_t *exponent) {
    const char *cursor = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!be_is_digit(*cursor))
        return text;
    int64_t magnitude = 0;
    for (; be_is_digit(*cursor); cursor++)
        magnitude = magnitude < INT32_MAX ? magnitude * 10 + (*cursor - '0') : magnitude;
    *exponent += text[1] == '-' ? -magnitude : magnitude;
    return cursor;
}

const char *be_scan_general_double(const char *text, double *value) {
    const char *start = text + (*text == '-' || *text == '+');
    uint64_t mantissa = 0;
    const char *cursor = scan_digits(start, &mantissa);
    int64_t digit_count = cursor - start, exponent = 0;
    if (*cursor == '.') {
        const char *fraction = cursor + 1;
        cursor = scan_digits(fraction, &mantissa);
        digit_count += cursor - fraction;
        exponent = fraction - cursor;
    }
    if (!digit_count)
        return NULL;
    if ((*cursor | 0x20) == 'e')
        cursor = scan_exponent(cursor, &exponent);
    for (const char *zero = start; digit_count > MAX_MANTISSA_DIGITS && (*zero == '0' || *zero == '.');
         zero++)
        digit_count -= *zero == '0';

    double magnitude;
    const bool fits = digit_count <= MAX_MANTISSA_DIGITS;
    if (fits && !mantissa)
        magnitude = 0;
    else if (fits && exponent < 0 && exponent >= -27)
        magnitude = be_divide_exactly(mantissa, (int)-exponent);
    else if (fits && mantissa <= MAX_EXACT_INTEGER && exponent >= 0 && exponent <= 22)
        magnitude = (double)(int64_t)mantissa * be_powers_of_ten[exponent];
    else
        magnitude = be_os_parse_double(start);
    *value = *text == '-' ? -magnitude : magnitude;
    return cursor;
}

bool be_parse_double(const char *bytes, size_t length, double *value) {
    while (length && (bytes[length - 1] == ' ' || bytes[length - 1] == '\t'))
        length--;
    for (; length && (*bytes == ' ' || *bytes == '\t'); length--)
        bytes++;
    char padded[400 + 16]; /* printf's %f writes up to 309 digits and a fraction */
    if (!length || length > 400)
        return false;
    if (length <= 8) { /* loading a word that several stores just wrote would stall */
        const uint64_t word = be_load_partial_word(bytes, length);
        memcpy(padded, &word, sizeof word);
        memset(padded + sizeof word, 0, 16);
    } else {
        memcpy(padded, bytes, length);
        memset(padded + length, 0, 16);
    }
    const char *end = be_scan_short_double(padded, value);
    return BE_LIKELY(end) ? end == padded + length
                          : be_scan_general_double(padded, value) == padded + length && isfinite(*value);
}

bool be_parse_integer(const char *text, int64_t minimum, int64_t maximum, int64_t *value) {
    double number;
    if (!be_parse_double(text, strlen(text), &number) || number != floor(number) ||
        fabs(number) > (double)MAX_EXACT_INTEGER)
        return false;
    *value = (int64_t)number;
    return *value >= minimum && *value <= maximum;
}
