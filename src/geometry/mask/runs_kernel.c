#include "geometry/mask/runs_kernel.h"

#include "base/simd.h"

constexpr size_t LANE_COUNT = BE_VECTOR_BYTES / sizeof(uint32_t);

typedef uint32_t run_lanes __attribute__((vector_size(BE_VECTOR_BYTES)));

/* Loads a vector of runs in any order. The last of `count` runs fills the surplus lanes with a length of 0.
 */
BE_INLINE void load_runs(const uint32_t *transitions, size_t count, run_lanes *starts, run_lanes *ends) {
#ifdef __AVX2__
    const __m256 last = _mm256_broadcast_ss((const float *)&transitions[2 * count - 2]);
    __m256 halves[2];
    for (size_t i = 0; i < 2; i++) {
        const be_ints mask = (be_ints){0, 0, 1, 1, 2, 2, 3, 3} < (int32_t)count - 4 * (int32_t)i;
        const float *half = (const float *)transitions + BE_MIN(8 * i, 2 * count);
        halves[i] = count >= LANE_COUNT
                        ? _mm256_loadu_ps(half)
                        : _mm256_blendv_ps(last, _mm256_maskload_ps(half, (__m256i)mask), (__m256)mask);
    }
    *starts = (run_lanes)_mm256_shuffle_ps(halves[0], halves[1], 0x88);
    *ends = (run_lanes)_mm256_shuffle_ps(halves[0], halves[1], 0xdd);
#else
    for (size_t i = 0; i < LANE_COUNT; i++) {
        (*starts)[i] = transitions[2 * BE_MIN(i, count - 1)];
        (*ends)[i] = transitions[2 * BE_MIN(i, count - 1) + (i < count)];
    }
#endif
}

BE_INLINE run_lanes select_minimums(run_lanes a, run_lanes b) {
    for (size_t i = 0; i < LANE_COUNT; i++)
        a[i] = BE_MIN(a[i], b[i]);
    return a;
}

be_mask_extent BE_KERNEL(be_measure_runs)(const be_runs *runs) {
    if (!runs->count)
        return (be_mask_extent){};
    const uint32_t *transitions = runs->transitions, height = runs->size.height;
    run_lanes areas = {}, tops = ~areas, inverted_bottoms = ~areas;
    const float scale = 2 / (float)height;
    for (size_t i = 0; i < runs->count; i += 2 * LANE_COUNT) {
        run_lanes starts, ends;
        load_runs(transitions + i, (runs->count - i) / 2, &starts, &ends);
        /* The remainder by `height`. BE_MAX_MASK_SIDE keeps the estimate of the column within 1. */
        run_lanes rows =
            starts - (run_lanes) __builtin_convertvector(
                         __builtin_convertvector((be_ints)(starts / 2), be_floats) * scale, be_ints) *
                         height;
        rows = select_minimums(select_minimums(rows, rows + height), rows - height);
        areas += ends - starts;
        tops = select_minimums(tops, rows);
        inverted_bottoms = select_minimums(inverted_bottoms, ~(rows + (ends - starts)));
    }
    uint32_t area = 0, top = height, bottom = 0;
    for (size_t i = 0; i < LANE_COUNT; i++) {
        area += areas[i];
        top = BE_MIN(top, tops[i]);
        bottom = BE_MAX(bottom, ~inverted_bottoms[i]);
    }
    /* A run that spans two columns touches the first and the last row. */
    return (be_mask_extent){area, transitions[0] / height, bottom > height ? 0 : top,
                            (transitions[runs->count - 1] - 1) / height + 1, BE_MIN(bottom, height)};
}

/* The first run that ends after pixel `index`. */
static const uint32_t *find_run(const be_runs *runs, uint32_t index) {
    const uint32_t *first = runs->transitions;
    for (size_t count = runs->count / 2; count > 1; count -= count / 2)
        first += first[count / 2 * 2 - 1] <= index ? count / 2 * 2 : 0;
    return first;
}

/* The runs of a mask that remain to be compared. */
typedef struct run_cursor {
    const uint32_t *next, *end;
} run_cursor;

#ifdef __AVX2__
/* Compares all pairs in blocks of `length` transitions, while both masks have a whole block. Clamping a run
 * of `b` to one of `a` leaves their intersection. */
BE_INLINE uint32_t intersect_blocks(run_cursor *a, run_cursor *b, ptrdiff_t length) {
    __m256i sums = _mm256_setzero_si256();
    while (a->end - a->next >= length && b->end - b->next >= length) {
        for (ptrdiff_t i = 0; i < length; i += 2) {
            const __m256i start = (__m256i)_mm256_broadcast_ss((const float *)&a->next[i]),
                          end = (__m256i)_mm256_broadcast_ss((const float *)&a->next[i + 1]);
            for (ptrdiff_t j = 0; j < length; j += 8)
                sums = _mm256_add_epi32(
                    sums,
                    _mm256_min_epu32(
                        _mm256_max_epu32(_mm256_loadu_si256((const __m256i *)&b->next[j]), start), end));
        }
        /* Sign bits, since the compiler turns a comparison into an unpredictable branch. */
        const int64_t difference = (int64_t)a->next[length - 1] - b->next[length - 1];
        a->next += (difference - 1) >> 63 & length;
        b->next += ~difference >> 63 & length;
    }
    uint32_t area = 0;
    for (size_t i = 0; i < 8; i += 2)
        area += (uint32_t)((be_ints)sums)[i + 1] - (uint32_t)((be_ints)sums)[i];
    return area;
}
#endif

uint32_t BE_KERNEL(be_intersect_runs)(const be_runs *a, const be_runs *b) {
    if (!a->count || !b->count)
        return 0;
    run_cursor first = {find_run(a, b->transitions[0]), a->transitions + a->count},
               second = {find_run(b, a->transitions[0]), b->transitions + b->count};
    uint32_t area = 0;
#ifdef __AVX2__
    area += intersect_blocks(&first, &second, 16);
    area += intersect_blocks(&first, &second, 8);
#endif
    while (first.next < first.end && second.next < second.end) {
        const uint32_t start = BE_MAX(first.next[0], second.next[0]),
                       end = BE_MIN(first.next[1], second.next[1]);
        area += BE_MAX(start, end) - start;
        first.next += 2 * (size_t)(first.next[1] == end);
        second.next += 2 * (size_t)(second.next[1] == end);
    }
    return area;
}
