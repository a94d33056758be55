/* One class's ranked match results as bitmaps, so that counts are population counts. Most predictions are
 * unmatched, and their result depends only on the area range, so only the others have a bit in each lane. */
#ifndef BE_METRICS_MATCH_BITMAPS_H
#define BE_METRICS_MATCH_BITMAPS_H

#include "metrics/precision.h"
#include "metrics/ranking.h"

/* The unmatched false positives among BE_WORD_BITS consecutive items, in one area range. */
typedef struct be_unmatched_word {
    uint64_t fp;
    uint32_t previous_count; /* in the words before */
} be_unmatched_word;

typedef struct be_matched_item {
    uint32_t index; /* among the class's items */
    uint32_t result_index;
} be_matched_item;

/* Initialize with {}. */
typedef struct be_match_bitmaps {
    size_t item_count, range_count;
    be_unmatched_word *unmatched; /* for each area range, the words of the items and one more */
    be_matched_item *matched;
    size_t matched_count;

    /* A bit for each of `matched`. */
    unsigned first_lane, lane_count;
    be_match_bits *lanes;   /* [(lane - first_lane) * word count + word] */
    const uint32_t *limits; /* ascending values of max_dets */
    size_t limit_count;
    uint64_t *within_limits; /* [limit * word count + word]: the true positives that the limit keeps */

    size_t unmatched_capacity, matched_capacity, lane_capacity, limit_capacity;
} be_match_bitmaps;

/* One lane of the bitmaps. */
typedef struct be_lane_view {
    const be_match_bitmaps *bitmaps;
    const be_unmatched_word *unmatched;
    const be_match_bits *words;
    size_t word_count;
} be_lane_view;

static inline be_unmatched_word *be_get_unmatched_words(const be_match_bitmaps *bitmaps, size_t range) {
    return bitmaps->unmatched + range * (be_count_words(bitmaps->item_count) + 1);
}

/* `lane` must belong to `range`. */
static inline be_lane_view be_view_lane(const be_match_bitmaps *bitmaps, size_t range, unsigned lane) {
    const size_t word_count = be_count_words(bitmaps->matched_count);
    return (be_lane_view){bitmaps, be_get_unmatched_words(bitmaps, range),
                          bitmaps->lanes + (lane - bitmaps->first_lane) * word_count, word_count};
}

/* Sets `unmatched` and `matched` from all predictions of `sweep`. False if allocation fails. */
typedef bool be_item_splitter(be_match_bitmaps *bitmaps, const be_sweep *sweep);
BE_DECLARE_KERNEL(be_item_splitter, be_split_matched_items);

/* Then sets up to `max_count` words of `lanes` and `within_limits`, from `first_word`. */
typedef void be_bitmap_filler(const be_match_bitmaps *bitmaps, const be_match_result *results,
                              size_t first_word, size_t max_count);
BE_DECLARE_KERNEL(be_bitmap_filler, be_fill_lane_bitmaps);

/* Sets the count of true positives within each limit, and after those their total. */
typedef void be_tp_counter(const be_lane_view *lane, uint32_t *tp_counts);
BE_DECLARE_KERNEL(be_tp_counter, be_count_true_positives);

/* Sets the count of false positives before each true positive, and returns their total. */
typedef uint32_t be_fp_reader(const be_lane_view *lane, uint32_t *cumulative_fp);
BE_DECLARE_KERNEL(be_fp_reader, be_read_cumulative_fp);

/* Sets `precisions` to the values that be_interpolate_precision gives for the lane's curve, without storing
 * that curve. */
typedef void be_envelope_reader(const be_lane_view *lane, const be_envelope_points *points,
                                double *precisions);
BE_DECLARE_KERNEL(be_envelope_reader, be_read_envelope);

#endif
