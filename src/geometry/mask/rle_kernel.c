/* Four passes with no branch on the data: list where each value starts, convert the values eight at a time,
 * sum them into run lengths, and sum those into transitions. All work in place; one loop for several passes
 * would be limited by its latency. */
#include "geometry/mask/rle_kernel.h"

#include "base/simd.h"

#ifdef __AVX2__

constexpr size_t LANE_COUNT = 8;
constexpr size_t MAX_VECTOR_GROUPS = 4; /* of one value: the bytes of a lane */
constexpr size_t MAX_GROUPS = 6;        /* so that no sum below wraps unnoticed */

/* For each 8-bit mask: 1 plus the position of each set bit, in consecutive bytes. */
#define OFFSET(mask, bit)                                                                                    \
    ((uint64_t)((mask) >> (bit) & 1) * ((bit) + 1) << 8 * __builtin_popcount((mask) & ((1 << (bit)) - 1)))
#define OFFSETS_1(m)                                                                                         \
    (OFFSET(m, 0) | OFFSET(m, 1) | OFFSET(m, 2) | OFFSET(m, 3) | OFFSET(m, 4) | OFFSET(m, 5) |               \
     OFFSET(m, 6) | OFFSET(m, 7))
#define OFFSETS_4(m) OFFSETS_1(m), OFFSETS_1((m) + 1), OFFSETS_1((m) + 2), OFFSETS_1((m) + 3)
#define OFFSETS_16(m) OFFSETS_4(m), OFFSETS_4((m) + 4), OFFSETS_4((m) + 8), OFFSETS_4((m) + 12)
#define OFFSETS_64(m) OFFSETS_16(m), OFFSETS_16((m) + 16), OFFSETS_16((m) + 32), OFFSETS_16((m) + 48)
static const uint64_t bit_offsets[256] = {OFFSETS_64(0), OFFSETS_64(64), OFFSETS_64(128), OFFSETS_64(192)};

BE_INLINE __m256i load_lanes(const uint32_t *values) {
    return _mm256_loadu_si256((const __m256i *)values);
}

/* Writes the end offset of each value of `text`, which is padded with continuation characters. Returns their
 * count, or 0 if a byte is outside the alphabet. */
static size_t find_value_ends(const char *text, size_t length, uint32_t *ends) {
    uint32_t *output = ends;
    __m256i all_codes = _mm256_setzero_si256(), base = all_codes;
    for (size_t offset = 0; offset < length; offset += BE_VECTOR_BYTES) {
        const __m256i codes = _mm256_sub_epi8((__m256i)be_load_bytes(text + offset), _mm256_set1_epi8('0'));
        all_codes |= codes;
        const uint32_t is_last = ~(uint32_t)_mm256_movemask_epi8(_mm256_slli_epi16(codes, 2));
        for (unsigned shift = 0; shift < BE_VECTOR_BYTES; shift += LANE_COUNT) {
            const uint8_t mask = (uint8_t)(is_last >> shift);
            _mm256_storeu_si256(
                (__m256i *)output,
                _mm256_add_epi32(base, _mm256_cvtepu8_epi32(_mm_loadu_si64(&bit_offsets[mask]))));
            output += __builtin_popcount(mask);
            base = _mm256_add_epi32(base, _mm256_set1_epi32(LANE_COUNT));
        }
    }
    return _mm256_testz_si256(all_codes, _mm256_set1_epi8((char)0xc0)) ? (size_t)(output - ends) : 0;
}

/* Replaces eight `starts` with their values, each of which ends at the next start. False if one has over
 * MAX_GROUPS groups. */
BE_INLINE bool parse_values(const char *text, uint32_t *starts) {
    const __m256i offsets = load_lanes(starts), lengths = _mm256_sub_epi32(load_lanes(starts + 1), offsets);
    if (BE_UNLIKELY(
            _mm256_movemask_epi8(_mm256_cmpgt_epi32(lengths, _mm256_set1_epi32(MAX_VECTOR_GROUPS))))) {
        for (size_t i = 0; i < LANE_COUNT; i++) {
            if (starts[i + 1] - starts[i] > MAX_GROUPS)
                return false;
            starts[i] = (uint32_t)be_parse_rle_value(text + starts[i], starts[i + 1] - starts[i]);
        }
        return true;
    }
    /* Each half of the vector has the characters of four values. A lane takes four from its value's start. */
    const __m256i characters =
        _mm256_loadu2_m128i((const __m128i *)(text + starts[4]), (const __m128i *)(text + starts[0]));
    const __m256i relative_offsets = _mm256_sub_epi32(offsets, _mm256_shuffle_epi32(offsets, 0));
    const __m256i first_bytes =
        _mm256_broadcastsi128_si256(_mm_setr_epi32(0, 0x04040404, 0x08080808, 0x0c0c0c0c));
    const __m256i indices =
        _mm256_add_epi8(_mm256_shuffle_epi8(relative_offsets, first_bytes), _mm256_set1_epi32(0x03020100));
    const __m256i groups = _mm256_sub_epi8(_mm256_shuffle_epi8(characters, indices), _mm256_set1_epi8('0')) &
                           _mm256_set1_epi8(31);
    const __m256i bits = _mm256_madd_epi16(_mm256_maddubs_epi16(groups, _mm256_set1_epi16(32 << 8 | 1)),
                                           _mm256_set1_epi32(1024 << 16 | 1));
    const __m256i unused_bits = _mm256_sub_epi32(
        _mm256_set1_epi32(32), _mm256_madd_epi16(lengths, _mm256_set1_epi32(BE_RLE_GROUP_BITS)));
    _mm256_storeu_si256((__m256i *)starts,
                        _mm256_srav_epi32(_mm256_sllv_epi32(bits, unused_bits), unused_bits));
    return true;
}

BE_INLINE __m256i swap_halves(__m256i lanes) {
    return _mm256_permute2x128_si256(lanes, lanes, 1);
}

/* Replaces `count` values with the transitions that precede their runs, and appends the next transition.
 * False unless every run is positive, and every transition is below 2^31. */
static bool sum_values(uint32_t *values, size_t count, uint32_t first_transition) {
    const __m256i zero = _mm256_setzero_si256();
    /* Surplus lanes repeat the last two runs. */
    _mm256_storeu_si256((__m256i *)(values + count), zero);
    __m256i previous_lengths = zero, previous_end = _mm256_set1_epi32((int)first_transition), signs = zero;
    for (size_t i = 0; i <= count; i += LANE_COUNT) {
        __m256i lengths = load_lanes(values + i);
        lengths = _mm256_add_epi32(lengths, _mm256_slli_si256(lengths, 8));
        const __m256i pair_sums = _mm256_shuffle_epi32(lengths, 0xee), swapped_pairs = swap_halves(pair_sums);
        lengths = _mm256_add_epi32(_mm256_add_epi32(lengths, previous_lengths),
                                   _mm256_blend_epi32(zero, swapped_pairs, 0xf0));
        previous_lengths = _mm256_add_epi32(previous_lengths, _mm256_add_epi32(pair_sums, swapped_pairs));
        _mm256_storeu_si256((__m256i *)(values + i), lengths);
    }
    for (size_t i = 0; i <= count; i += LANE_COUNT) {
        const __m256i lengths = load_lanes(values + i);
        __m256i ends = _mm256_add_epi32(lengths, _mm256_slli_epi64(lengths, 32));
        ends = _mm256_add_epi32(ends, _mm256_unpacklo_epi64(zero, _mm256_shuffle_epi32(ends, 0x55)));
        const __m256i half_sums = _mm256_shuffle_epi32(ends, 0xff), swapped_sums = swap_halves(half_sums);
        ends = _mm256_add_epi32(_mm256_add_epi32(ends, previous_end),
                                _mm256_blend_epi32(zero, swapped_sums, 0xf0));
        previous_end = _mm256_add_epi32(previous_end, _mm256_add_epi32(half_sums, swapped_sums));
        _mm256_storeu_si256((__m256i *)(values + i), _mm256_sub_epi32(ends, lengths));
        signs |= ends | _mm256_sub_epi32(lengths, _mm256_set1_epi32(1));
    }
    return !be_pack_int_mask((be_ints)signs);
}

bool BE_KERNEL(be_try_decode_rle)(be_runs *runs, char *text, size_t length) {
    const int64_t pixel_count = be_count_mask_pixels(runs->size);
    if (length > BE_MAX_MASK_RUNS || pixel_count > INT32_MAX ||
        !BE_RESERVE(runs->transitions, runs->capacity, length + 2 * LANE_COUNT))
        return false;
    memset(text + length, '0' + BE_RLE_CONTINUATION_BIT, BE_VECTOR_BYTES);
    uint32_t *ends = runs->transitions;
    const size_t run_count = find_value_ends(text, length, ends);
    if (run_count < 4 || ends[run_count - 1] != length || ends[0] > MAX_GROUPS ||
        length - ends[run_count - 2] > MAX_GROUPS)
        return false;
    /* The first and the last value are the longest, so they are parsed separately. */
    const uint32_t last_start = ends[run_count - 2];
    const int64_t first_length = be_parse_rle_value(text, ends[0]),
                  last_value = be_parse_rle_value(text + last_start, length - last_start);
    for (uint32_t i = 1; i <= LANE_COUNT; i++)
        ends[run_count - 2 + i] = last_start + i;
    for (size_t i = 0; i <= run_count - 2; i += LANE_COUNT)
        if (!parse_values(text, ends + i))
            return false;
    if (first_length < 0 || !sum_values(ends, run_count - 2, (uint32_t)first_length))
        return false;
    const int64_t last_length = last_value + ends[run_count - 3] - ends[run_count - 4];
    ends[run_count - 1] = (uint32_t)pixel_count;
    runs->count = run_count & ~(size_t)1;
    return last_length > 0 && ends[run_count - 2] + last_length == pixel_count;
}

#else

bool BE_KERNEL(be_try_decode_rle)(be_runs *, char *, size_t) {
    return false;
}

#endif
