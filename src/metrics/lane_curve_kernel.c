/* Reads one lane's precision-recall curve from the bitmaps. */
#include "metrics/match_bitmaps.h"

BE_INLINE uint32_t count_bits(uint64_t word) {
    return (uint32_t)__builtin_popcountll(word);
}

BE_INLINE uint32_t count_bits_below(uint64_t word, size_t bit) {
    return count_bits(word & ((UINT64_C(1) << bit) - 1));
}

/* The false positives before `bit` of `word`, without the matched ones of earlier words. */
BE_INLINE uint32_t count_fp_before(const be_lane_view *lane, size_t word, size_t bit) {
    const uint32_t index = lane->bitmaps->matched[word * BE_WORD_BITS + bit].index;
    const be_unmatched_word *unmatched = &lane->unmatched[index / BE_WORD_BITS];
    return unmatched->previous_count + count_bits_below(unmatched->fp, index % BE_WORD_BITS) +
           count_bits_below(lane->words[word].fp, bit);
}

void BE_KERNEL(be_count_true_positives)(const be_lane_view *lane, uint32_t *tp_counts) {
    const size_t limit_count = lane->bitmaps->limit_count;
    for (size_t limit = 0; limit <= limit_count; limit++) {
        const uint64_t *kept = lane->bitmaps->within_limits + limit * lane->word_count;
        uint32_t count = 0;
        for (size_t word = 0; word < lane->word_count; word++)
            count += count_bits(lane->words[word].tp & (limit < limit_count ? kept[word] : UINT64_MAX));
        tp_counts[limit] = count;
    }
}

uint32_t BE_KERNEL(be_read_cumulative_fp)(const be_lane_view *lane, uint32_t *restrict cumulative_fp) {
    size_t tp_count = 0;
    uint32_t fp_count = 0;
    for (size_t word = 0; word < lane->word_count; word++) {
        BE_FOR_EACH_BIT (bit, lane->words[word].tp) {
            cumulative_fp[tp_count++] = fp_count + count_fp_before(lane, word, bit);
        }
        fp_count += count_bits(lane->words[word].fp);
    }
    return fp_count + lane->unmatched[be_count_words(lane->bitmaps->item_count)].previous_count;
}

/* Only the nearest point can be on either side of the recall. */
BE_INLINE size_t count_reached_points(const be_envelope_points *points, uint32_t tp_count) {
    const size_t nearest = (tp_count * points->points_per_tp + (UINT64_C(1) << 47)) >> 48;
    return nearest + (points->required_tp[nearest] <= tp_count);
}

void BE_KERNEL(be_read_envelope)(const be_lane_view *lane, const be_envelope_points *points,
                                 double *restrict precisions) {
    double maxima[BE_MAX_AP_SAMPLE_COUNT + 1] = {}; /* by the count of points that a true positive reaches */
    uint32_t tp_count = 0, fp_count = 0;
    for (size_t word = 0; word < lane->word_count; word++) {
        const be_match_bits bits = lane->words[word];
        const uint32_t end = tp_count + count_bits(bits.tp);
        /* Precision mostly falls with the rank, so in a large class this bound skips most words. */
        if (bits.tp && be_compute_precision(end, fp_count + count_fp_before(lane, word, 0), points->epsilon) >
                           maxima[count_reached_points(points, end)])
            BE_FOR_EACH_BIT (bit, bits.tp) {
                double *maximum = &maxima[count_reached_points(points, ++tp_count)];
                const double precision = be_compute_precision(
                    tp_count, fp_count + count_fp_before(lane, word, bit), points->epsilon);
                *maximum = BE_MAX(precision, *maximum);
            }
        tp_count = end;
        fp_count += count_bits(bits.fp);
    }
    double maximum = 0;
    for (size_t i = points->count; i--;)
        precisions[i] = maximum = BE_MAX(maxima[i + 1], maximum);
}
