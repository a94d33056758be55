/* Single-precision values are mostly written with 17 digits, whose conversion is a long dependency chain. So
 * a kernel first locates many such numbers, and then converts them four at a time. */
#ifndef BE_FORMATS_JSON_LOCATED_DECIMALS_H
#define BE_FORMATS_JSON_LOCATED_DECIMALS_H

#include "formats/json/decimal.h"

constexpr size_t BE_DECIMAL_LANE_COUNT = 4;
constexpr size_t BE_MAX_LOCATED_LENGTH = 23; /* so that a double holds the power of ten exactly */

/* A number of the form DIGITS.DIGITS. */
typedef struct be_located_decimal {
    const char *end;
    double *target;
    uint32_t length, fraction_digits;
} be_located_decimal;

#ifdef __AVX2__

constexpr bool BE_CONVERTS_DECIMAL_VECTORS = true;

/* Each half of the result has two groups of eight digits of `decimals[0]`, then two of `decimals[1]`. */
BE_INLINE __m256 be_load_digit_groups(const be_located_decimal decimals[static 2]) {
    return (__m256)_mm256_madd_epi16(
        _mm256_packus_epi32(
            be_json_load_digits(decimals[0].end, decimals[0].length - 1, decimals[0].fraction_digits),
            be_json_load_digits(decimals[1].end, decimals[1].length - 1, decimals[1].fraction_digits)),
        _mm256_set1_epi32(1 << 16 | 10000));
}

/* Keeps 26 significant bits, so that a product with up to 27 is exact. */
BE_INLINE be_doubles be_truncate_mantissas(be_doubles values) {
    return _mm256_and_pd(values, (__m256d)_mm256_set1_epi64x(-(INT64_C(1) << 27)));
}

/* Corrects a truncated quotient by its remainder (Dekker), which leaves a relative error below 2^-73. */
BE_INLINE void be_convert_decimal_vector(const be_located_decimal decimals[static BE_DECIMAL_LANE_COUNT]) {
    const __m256 first = be_load_digit_groups(decimals), second = be_load_digit_groups(decimals + 2);
    const __m256i even = (__m256i)_mm256_shuffle_ps(first, second, 0x88),
                  odd = (__m256i)_mm256_shuffle_ps(first, second, 0xdd);
    const be_doubles upper_digits = _mm256_cvtepi32_pd(_mm256_castsi256_si128(odd)) * 1e8 +
                                    _mm256_cvtepi32_pd(_mm256_extracti128_si256(even, 1));
    /* The mantissa is high + low, and `high` is exact if `upper_digits` is below 2^34. */
    const be_doubles high = upper_digits * 1e8, low = _mm256_cvtepi32_pd(_mm256_extracti128_si256(odd, 1)),
                     sum = high + low;
    be_doubles power = {};
    for (size_t i = 0; i < BE_DECIMAL_LANE_COUNT; i++)
        power[i] = be_powers_of_ten[decimals[i].fraction_digits];
    const be_doubles reciprocal = 1 / power, estimate = be_truncate_mantissas(sum * reciprocal),
                     power_high = be_truncate_mantissas(power);
    const be_doubles remainder =
        ((sum - estimate * power_high) - estimate * (power - power_high)) + ((high - sum) + low);
    const be_doubles correction = remainder * reciprocal, margin = estimate * 0x1p-70,
                     result = estimate + (correction + margin);
    for (size_t i = 0; i < BE_DECIMAL_LANE_COUNT; i++)
        *decimals[i].target = result[i];
    const uint64_t uncertain_lanes = be_pack_double_mask(
        (be_doubles)((result != estimate + (correction - margin)) | (upper_digits >= 0x1p34)));
    BE_FOR_EACH_BIT (i, uncertain_lanes) {
        (void)be_scan_general_double(decimals[i].end - decimals[i].length, decimals[i].target);
    }
}

#else

constexpr bool BE_CONVERTS_DECIMAL_VECTORS = false;

BE_INLINE void be_convert_decimal_vector(const be_located_decimal *) {
}

#endif

/* `length` is from be_json_measure_decimal, and at most BE_MAX_LOCATED_LENGTH. */
BE_INLINE be_located_decimal be_locate_decimal(const char *start, size_t length, uint64_t nondigit_mask,
                                               double *target) {
    return (be_located_decimal){start + length, target, (uint32_t)length,
                                (uint32_t)length - (uint32_t)__builtin_ctzll(nondigit_mask) - 1};
}

/* Sets the targets of those from `first` to `end`, after which the array needs BE_DECIMAL_LANE_COUNT
 * elements. */
BE_INLINE void be_convert_decimals(const be_located_decimal *first, be_located_decimal *end) {
    for (size_t i = 0; end > first && i < BE_DECIMAL_LANE_COUNT - 1; i++)
        end[i] = end[-1];
    for (const be_located_decimal *group = first; group < end; group += BE_DECIMAL_LANE_COUNT)
        be_convert_decimal_vector(group);
}

#endif
