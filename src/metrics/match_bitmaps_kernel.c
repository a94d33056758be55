/* Builds the bitmaps. */
#include "base/bit_matrix.h"
#include "base/simd.h"
#include "metrics/match_bitmaps.h"

static void fill_word(const be_match_bitmaps *context, size_t word, const be_match_result *results,
                      const be_matched_item *items, uint64_t item_mask) {
    const be_match_bitmaps bitmaps = *context;
    const size_t word_count = be_count_words(bitmaps.matched_count);
    static_assert(offsetof(be_match_result, tp) == 0 && offsetof(be_match_result, ignored) == 8);
    be_bit_columns columns;
    be_transpose_bit_rows(&columns, (be_bit_rows){results, sizeof *results, items, sizeof *items,
                                                  offsetof(be_matched_item, result_index)});
    for (size_t i = 0, lane = bitmaps.first_lane; i < bitmaps.lane_count; i++, lane++) {
        const uint64_t tp = be_get_bit_column(&columns, 0, lane),
                       ignored = be_get_bit_column(&columns, 1, lane);
        bitmaps.lanes[i * word_count + word] = (be_match_bits){tp & item_mask, ~(tp | ignored) & item_mask};
    }
    be_ints ranks[BE_WORD_BITS / BE_VECTOR_FLOATS];
    for (size_t i = 0; bitmaps.limit_count && i < BE_WORD_BITS; i++)
        ranks[i / BE_VECTOR_FLOATS][i % BE_VECTOR_FLOATS] = (int32_t)results[items[i].result_index].rank;
    for (size_t limit = 0; limit < bitmaps.limit_count; limit++) {
        uint64_t kept = 0;
        for (size_t i = 0; i < BE_COUNT(ranks); i++)
            kept |= be_pack_int_mask(ranks[i] < (int32_t)BE_MIN(bitmaps.limits[limit], INT32_MAX))
                    << i * BE_VECTOR_FLOATS;
        bitmaps.within_limits[limit * word_count + word] = kept;
    }
}

void BE_KERNEL(be_fill_lane_bitmaps)(const be_match_bitmaps *bitmaps, const be_match_result *results,
                                     size_t first_word, size_t max_count) {
    const size_t count = bitmaps->matched_count, end = BE_MIN(first_word + max_count, be_count_words(count));
    for (size_t word = first_word; word < end; word++) {
        const be_matched_item *items = bitmaps->matched + word * BE_WORD_BITS;
        /* Results are in image order, so each is a cache miss. */
#pragma GCC unroll 8
        for (size_t i = 0; i < (word + 1 < end ? BE_WORD_BITS : 0); i++) {
            const be_match_result *result = &results[items[BE_WORD_BITS + i].result_index];
            __builtin_prefetch(result);
            __builtin_prefetch(&result->rank);
        }
        fill_word(bitmaps, word, results, items, be_mask_low_bits(count - word * BE_WORD_BITS));
    }
}

/* The payloads of a vector of items. */
BE_INLINE be_ints load_payloads(const be_sort_item *items) {
    static_assert(sizeof *items == 16 && offsetof(be_sort_item, payload) == 12);
    be_ints parts[4];
    memcpy(parts, items, sizeof parts);
#if BE_VECTOR_FLOATS == 8
    return __builtin_shufflevector(__builtin_shufflevector(parts[0], parts[1], 2, 10, 3, 11, 6, 14, 7, 15),
                                   __builtin_shufflevector(parts[2], parts[3], 2, 10, 3, 11, 6, 14, 7, 15), 2,
                                   6, 3, 7, 10, 14, 11, 15);
#else
    return (be_ints){parts[0][3], parts[1][3], parts[2][3], parts[3][3]};
#endif
}

/* `bitmaps->matched` must have capacity for a whole word. */
BE_INLINE void split_word(be_match_bitmaps *bitmaps, size_t word, const be_sort_item *items,
                          uint64_t item_mask) {
    be_ints payloads[BE_WORD_BITS / BE_VECTOR_FLOATS];
    uint64_t unmatched = 0;
    for (size_t i = 0; i < BE_COUNT(payloads); i++) {
        payloads[i] = load_payloads(items + i * BE_VECTOR_FLOATS);
        unmatched |= be_pack_int_mask(payloads[i] >> BE_MAX_AREA_RANGES == 0) << i * BE_VECTOR_FLOATS;
    }
    for (unsigned range = 0; range < bitmaps->range_count; range++) {
        uint64_t fp = 0;
        for (size_t i = 0; i < BE_COUNT(payloads); i++)
            fp |= be_pack_int_mask((payloads[i] & 1 << range) == 0) << i * BE_VECTOR_FLOATS;
        be_unmatched_word *entry = be_get_unmatched_words(bitmaps, range) + word;
        entry->fp = fp & unmatched & item_mask;
        entry[1].previous_count = entry->previous_count + (uint32_t)__builtin_popcountll(entry->fp);
    }
    be_matched_item *next = bitmaps->matched + bitmaps->matched_count;
    BE_FOR_EACH_BIT (i, ~unmatched & item_mask) {
        *next++ = (be_matched_item){(uint32_t)(word * BE_WORD_BITS + i), items[i].payload};
    }
    bitmaps->matched_count = (size_t)(next - bitmaps->matched);
}

bool BE_KERNEL(be_split_matched_items)(be_match_bitmaps *bitmaps, const be_sweep *sweep) {
    constexpr size_t prefetch_distance = 4 * BE_WORD_BITS;
    const size_t count = bitmaps->item_count = (size_t)(sweep->end - sweep->first);
    if (!BE_RESERVE(bitmaps->unmatched, bitmaps->unmatched_capacity,
                    bitmaps->range_count * (be_count_words(count) + 1)))
        return false;
    for (size_t range = 0; range < bitmaps->range_count; range++)
        be_get_unmatched_words(bitmaps, range)->previous_count = 0;
    bitmaps->matched_count = 0;
    for (size_t first = 0; first < count; first += BE_WORD_BITS) {
        if (!BE_RESERVE(bitmaps->matched, bitmaps->matched_capacity,
                        bitmaps->matched_count + (size_t)2 * BE_WORD_BITS))
            return false;
        const be_sort_item *items = sweep->first + first;
        be_sort_item padded[BE_WORD_BITS];
        if (count - first < BE_WORD_BITS)
            items = memcpy(memset(padded, 0, sizeof padded), items, (count - first) * sizeof *items);
        else if (count - first >= prefetch_distance + BE_WORD_BITS)
            be_prefetch_bytes(items + prefetch_distance, sizeof padded);
        split_word(bitmaps, first / BE_WORD_BITS, items, be_mask_low_bits(count - first));
    }
    for (size_t i = bitmaps->matched_count; i % BE_WORD_BITS; i++) /* whole words are transposed */
        bitmaps->matched[i] = (be_matched_item){};
    return true;
}
