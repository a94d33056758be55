/* Vectors as wide as the instruction set being compiled for, and their comparisons as bit masks. For kernels.
 */
#ifndef BE_BASE_SIMD_H
#define BE_BASE_SIMD_H

#include "base/bytes.h"

/* immintrin.h has 50,000 lines, which would triple the time to compile most files. */
#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

#ifdef __AVX2__
#define BE_VECTOR_BYTES 32
#else
#define BE_VECTOR_BYTES 16
#endif
#define BE_VECTOR_FLOATS (BE_VECTOR_BYTES / 4)
#define BE_VECTOR_DOUBLES (BE_VECTOR_BYTES / 8)

typedef signed char be_bytes __attribute__((vector_size(BE_VECTOR_BYTES)));
typedef float be_floats __attribute__((vector_size(BE_VECTOR_BYTES)));
typedef double be_doubles __attribute__((vector_size(BE_VECTOR_BYTES)));
typedef int32_t be_ints __attribute__((vector_size(BE_VECTOR_BYTES)));

BE_INLINE be_bytes be_load_bytes(const char *bytes) {
    be_bytes vector;
    memcpy(&vector, bytes, sizeof vector);
    return vector;
}

BE_INLINE be_floats be_load_floats(const float *floats) {
    be_floats vector;
    memcpy(&vector, floats, sizeof vector);
    return vector;
}

/* Adding 0x46 maps the digits, and nothing else, to the ten highest signed bytes. */
BE_INLINE be_bytes be_mark_digit_lanes(be_bytes bytes) {
    typedef unsigned char unsigned_bytes __attribute__((vector_size(BE_VECTOR_BYTES)));
    return (be_bytes)((unsigned_bytes)bytes + 0x46) > '0' + 0x45;
}

/* One bit for each lane of a comparison's result. */
BE_INLINE uint64_t be_pack_byte_mask(be_bytes lanes) {
#if defined(__AVX2__)
    return (uint32_t)_mm256_movemask_epi8((__m256i)lanes);
#elif defined(__SSE2__)
    return (uint32_t)_mm_movemask_epi8((__m128i)lanes);
#else
    uint64_t halves[2];
    memcpy(halves, &lanes, sizeof halves);
    const uint64_t gather = UINT64_C(0x0102040810204080); /* moves each byte's low bit into the top byte */
    return (halves[0] & BE_BROADCAST_BYTE(1)) * gather >> 56 |
           (halves[1] & BE_BROADCAST_BYTE(1)) * gather >> 56 << 8;
#endif
}

BE_INLINE uint64_t be_pack_int_mask(be_ints lanes) {
#if defined(__AVX2__)
    return (uint32_t)_mm256_movemask_ps((__m256)lanes);
#elif defined(__SSE2__)
    return (uint32_t)_mm_movemask_ps((__m128)lanes);
#else
    return (uint32_t)((lanes[0] & 1) | (lanes[1] & 2) | (lanes[2] & 4) | (lanes[3] & 8));
#endif
}

BE_INLINE uint64_t be_pack_double_mask(be_doubles lanes) {
#if defined(__AVX2__)
    return (uint32_t)_mm256_movemask_pd((__m256d)lanes);
#elif defined(__SSE2__)
    return (uint32_t)_mm_movemask_pd((__m128d)lanes);
#else
    const be_ints halves = (be_ints)lanes;
    return (uint32_t)((halves[0] & 1) | (halves[2] & 2));
#endif
}

/* Bit i is set if `value` is at least thresholds[i]. `thresholds` must be padded to whole vectors, for
 * example with NaN. */
BE_INLINE uint64_t be_mask_thresholds_met(double value, const double *thresholds, size_t count) {
    uint64_t mask = 0;
    for (size_t offset = 0; offset < count; offset += BE_VECTOR_DOUBLES)
        mask |= be_pack_double_mask(
                    (be_doubles)((be_doubles)be_load_bytes((const char *)(thresholds + offset)) <= value))
                << offset;
    return mask;
}

#endif
