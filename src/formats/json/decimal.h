/* Decimal parsing for the record kernel, with a bit mask of the next 64 bytes. Finding a number's end in a
 * register avoids a load dependency on the previous number. */
#ifndef BE_FORMATS_JSON_DECIMAL_H
#define BE_FORMATS_JSON_DECIMAL_H

#include "base/simd.h"
#include "formats/json/syntax.h"

#define BE_JSON_LOOKBEHIND_BYTES                                                                             \
    33 /* readable bytes that be_json_parse_decimal needs before a number's end */

/* Returns a bit for each of the next 64 bytes that is not a digit. */
BE_INLINE uint64_t be_json_load_nondigit_mask(const char *cursor) {
    uint64_t digits = 0;
    for (unsigned i = 0; i < 64; i += BE_VECTOR_BYTES)
        digits |= be_pack_byte_mask(be_mark_digit_lanes(be_load_bytes(cursor + i))) << i;
    return ~digits;
}

/* Returns the length of the number at `cursor` if it has the form DIGITS.DIGITS and at most 25 bytes, or else
 * 0. */
BE_INLINE size_t be_json_measure_decimal(const char *cursor, uint64_t nondigit_mask) {
    const size_t point = (size_t)__builtin_ctzg(nondigit_mask, 64),
                 length = (size_t)__builtin_ctzg(nondigit_mask & (nondigit_mask - 1), 64);
    return BE_UNLIKELY(length > 25 || cursor[point] != '.' || length == point + 1 ||
                       (cursor[length] | 0x20) == 'e' || be_json_has_leading_zero(be_load_word(cursor)))
               ? 0
               : length;
}

#ifdef __AVX2__

/* A load from n bytes before the middle yields n zero lanes, then all-ones lanes. */
static const uint64_t be_json_lane_ramp[8] = {0, 0, 0, 0, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};

BE_INLINE const char *be_json_get_tail_mask(size_t count, size_t width) {
    return (const char *)be_json_lane_ramp + 32 - width + count;
}

/* Digits before the point come from a load one byte earlier, which removes the point. */
BE_INLINE double be_json_parse_short_decimal(const char *end, size_t digits, size_t fraction_digits) {
    __m128i lanes = _mm_blendv_epi8(_mm_loadu_si64(end - 9), _mm_loadu_si64(end - 8),
                                    _mm_loadu_si64(be_json_get_tail_mask(fraction_digits, 8)));
    lanes = _mm_and_si128(_mm_and_si128(lanes, _mm_set1_epi8(0x0f)),
                          _mm_loadu_si64(be_json_get_tail_mask(digits, 8)));
    lanes =
        _mm_madd_epi16(_mm_maddubs_epi16(lanes, _mm_set1_epi16(1 << 8 | 10)), _mm_set1_epi32(1 << 16 | 100));
    lanes = _mm_madd_epi16(_mm_packus_epi32(lanes, lanes), _mm_set1_epi32(1 << 16 | 10000));
    return _mm_cvtsd_f64(_mm_cvtepi32_pd(lanes)) / be_powers_of_ten[fraction_digits];
}

/* The digits of a decimal that ends at `end`, right-aligned in groups of four. */
BE_INLINE __m256i be_json_load_digits(const char *end, size_t digits, size_t fraction_digits) {
    const be_bytes after_point = be_load_bytes(be_json_get_tail_mask(fraction_digits, 32));
    const be_bytes joined =
        (be_load_bytes(end - 32) & after_point) | (be_load_bytes(end - 33) & ~after_point);
    const __m256i lanes = (__m256i)(joined & be_load_bytes(be_json_get_tail_mask(digits, 32)) & 0x0f);
    return _mm256_madd_epi16(_mm256_maddubs_epi16(lanes, _mm256_set1_epi16(1 << 8 | 10)),
                             _mm256_set1_epi32(1 << 16 | 100));
}

/* As be_json_parse_short_decimal, for up to 24 digits. Returns false if they overflow 64 bits. */
BE_INLINE bool be_json_parse_long_decimal(const char *end, size_t digits, size_t fraction_digits,
                                          double *value) {
    const __m256i lanes = be_json_load_digits(end, digits, fraction_digits);
    const __m128i four_digit_groups =
        _mm_packus_epi32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
    const __m128i eight_digit_groups = _mm_madd_epi16(four_digit_groups, _mm_set1_epi32(1 << 16 | 10000));
    const uint64_t high = (uint32_t)_mm_extract_epi32(eight_digit_groups, 1),
                   low = (uint64_t)_mm_extract_epi64(eight_digit_groups, 1);
    const uint64_t mantissa =
        high * UINT64_C(10000000000000000) + (uint32_t)low * UINT64_C(100000000) + (low >> 32);
    if (BE_UNLIKELY(high >= 1000 || !mantissa))
        return false;
    *value = be_divide_exactly(mantissa, (int)fraction_digits);
    return true;
}

/* be_json_measure_decimal, with the number's value. */
BE_INLINE size_t be_json_parse_decimal(const char *cursor, uint64_t nondigit_mask, double *value) {
    const size_t length = be_json_measure_decimal(cursor, nondigit_mask),
                 fraction_digits = length - _tzcnt_u64(nondigit_mask) - 1;
    if (BE_UNLIKELY(!length))
        return 0;
    if (length > 9)
        return be_json_parse_long_decimal(cursor + length, length - 1, fraction_digits, value) ? length : 0;
    *value = be_json_parse_short_decimal(cursor + length, length - 1, fraction_digits);
    return length;
}

#else

BE_INLINE size_t be_json_parse_decimal(const char *cursor, uint64_t nondigit_mask, const double *value) {
    (void)cursor, (void)nondigit_mask, (void)value;
    return 0;
}

#endif
#endif
