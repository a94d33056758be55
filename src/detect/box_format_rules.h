/* The conditions that box_formats.c tests. `declared` is the format in force; `alternative` is another. */
#ifndef BE_DETECT_BOX_FORMAT_RULES_H
#define BE_DETECT_BOX_FORMAT_RULES_H

#include "detect/sample.h"

static inline bool be_has_normalized_values(be_box_statistics boxes) {
    return boxes.fractional_count &&
           !be_exceeds_fraction(boxes.large_count, boxes.row_count, BE_MAX_LARGE_FRACTION);
}

static inline bool be_has_pixel_values(be_box_statistics boxes) {
    return be_exceeds_fraction(boxes.large_count, boxes.row_count, BE_PIXEL_FRACTION);
}

static inline bool be_has_valid_sizes(be_box_statistics boxes) {
    return !be_exceeds_fraction(boxes.negative_count, boxes.row_count, BE_MAX_NEGATIVE_FRACTION);
}

static inline bool be_has_inverted_sizes(be_box_statistics boxes) {
    return boxes.negative_count >= BE_MIN_NEGATIVE_ROWS &&
           be_exceeds_fraction(boxes.negative_count, boxes.row_count, BE_NEGATIVE_FRACTION);
}

/* `best_count` is the lowest out_of_bounds_count among the candidates. */
static inline bool be_is_format_plausible(be_box_statistics boxes, size_t best_count) {
    const size_t limit = BE_BOUNDS_FACTOR * best_count + BE_BOUNDS_SLACK_ROWS;
    return be_has_valid_sizes(boxes) && (boxes.out_of_bounds_count <= limit ||
                                         !be_exceeds_fraction(boxes.out_of_bounds_count - limit,
                                                              boxes.row_count, BE_BOUNDS_SLACK_FRACTION));
}

/* For boxes read as xyxy: the last two values are often near the first two, and never below them. */
static inline bool be_supports_xyxy(be_box_statistics boxes) {
    return !boxes.negative_count && boxes.offset_count >= BE_MIN_XYXY_ROWS;
}

/* For boxes read as xywh: the size is never below the offset, although the offsets vary. */
static inline bool be_has_ordered_values(be_box_statistics boxes) {
    return boxes.row_count >= BE_MIN_ORDERED_ROWS && !boxes.offset_count &&
           boxes.max_x > BE_OFFSET_SPREAD_FACTOR * boxes.min_width;
}

static inline bool be_is_spread_in_bounds(be_box_statistics boxes) {
    return !boxes.out_of_bounds_count &&
           be_reaches_fraction(boxes.offset_count, boxes.row_count, BE_XYXY_OFFSET_FRACTION);
}

static inline bool be_is_often_out_of_bounds(be_box_statistics boxes) {
    return be_reaches_fraction(boxes.out_of_bounds_count, boxes.row_count, BE_OUT_OF_BOUNDS_FRACTION);
}

/* For ground truth, which annotators draw inside the images. */
static inline bool be_fixes_object_bounds(be_box_statistics alternative, bool is_xyxy,
                                          be_box_statistics declared) {
    return be_is_often_out_of_bounds(declared) &&
           (is_xyxy || declared.out_of_bounds_count >= BE_MIN_NON_XYXY_ROWS) &&
           !be_exceeds_fraction(alternative.out_of_bounds_count + alternative.zero_size_count,
                                alternative.row_count, BE_MAX_INVALID_FRACTION);
}

static inline bool be_improves_bounds(be_box_statistics alternative, be_box_statistics declared) {
    return be_is_often_out_of_bounds(declared) && declared.out_of_bounds_count >= BE_MIN_OUT_OF_BOUNDS_ROWS &&
           !be_exceeds_fraction(alternative.out_of_bounds_count, declared.out_of_bounds_count,
                                BE_BETTER_BOUNDS_FRACTION);
}

/* Between two undeclared formats. */
static inline bool be_overlaps_better(be_overlap_comparison result) {
    return result.wins >= BE_MIN(BE_MIN_FORMAT_WINS, result.findable_count) &&
           result.wins > BE_FORMAT_WIN_FACTOR * result.losses;
}

/* `result` compares an alternative with the declared format. */
static inline bool be_exceeds_rejection_threshold(be_overlap_comparison result, bool improves_bounds) {
    if (result.wins < BE_MIN_FORMAT_WINS || result.wins < BE_DECISIVE_FACTOR * result.losses)
        return false;
    return improves_bounds ||
           ((result.close_wins >= BE_MIN_CLOSE_WINS || result.exact_wins >= BE_MIN_EXACT_WINS) &&
            be_reaches_fraction(result.close_wins, result.findable_count, BE_CLOSE_WIN_FRACTION)) ||
           (result.wins >= BE_MIN_LOOSE_WINS &&
            be_reaches_fraction(result.wins, result.findable_count, BE_LOOSE_WIN_FRACTION));
}

static inline bool be_are_bounds_trusted(be_box_statistics boxes) {
    return !boxes.out_of_bounds_count ||
           !be_reaches_fraction(boxes.out_of_bounds_count, boxes.row_count, BE_TRUSTED_BOUNDS_FRACTION);
}

static inline bool be_is_format_trusted(const be_overlap_statistics *overlap, be_box_statistics boxes) {
    return overlap->count >= BE_MIN_TRUSTED_OBJECTS &&
           be_reaches_fraction(overlap->close_count, overlap->count, BE_TRUSTED_CLOSE_FRACTION) &&
           be_are_bounds_trusted(boxes) &&
           be_exceeds_fraction(boxes.offset_count, boxes.row_count, BE_TRUSTED_OFFSET_FRACTION);
}

#endif
