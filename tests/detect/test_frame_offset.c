#include <math.h>

#include "boundary.h"
#include "detect/frame_offset.h"

/* Ground truth with objects on all its frames, 1 to 30. */
static be_frame_statistics make_frames(int64_t first, int64_t last, int offset) {
    return (be_frame_statistics){.first_frame = 1,
                                 .labeled = {1, 30},
                                 .predicted = {first, last},
                                 .offset = offset,
                                 .is_offset_explicit = offset};
}

static int detect_offset(int64_t first, int64_t last, int offset) {
    const be_frame_statistics frames = make_frames(first, last, offset);
    return be_detect_offset_from_range(&frames);
}

Test(detect_frame_offset, first_frame) {
    EXPECT_BOUNDARY(0, 1, detect_offset(n, 20, 0) == 1);
    EXPECT_BOUNDARY(1, 2, detect_offset(n, 20, -1) == 0);
}

Test(detect_frame_offset, equal_ranges_contradict_any_offset) {
    EXPECT_BOUNDARY(30, 29, detect_offset(1, n, 1) == 0);
    EXPECT_BOUNDARY(1, 2, detect_offset(n, 30, 100) == 0);
}

static int detect_zero_based_labels(int64_t first_predicted, bool is_offset_explicit) {
    return be_detect_offset_from_range(&(be_frame_statistics){
        .labeled = {0, 29}, .predicted = {first_predicted, 20}, .is_offset_explicit = is_offset_explicit});
}

Test(detect_frame_offset, zero_based_labels) {
    EXPECT_BOUNDARY(1, 0, detect_zero_based_labels(n, false) == -1);
    EXPECT_BOUNDARY(1, 2, detect_zero_based_labels(n, false) == -1);
    cr_expect_eq(detect_zero_based_labels(1, true), 0);
}

static int detect_unknown_frames(size_t unknown_count, size_t shifted_unknown_count, bool lists_all_frames) {
    be_frame_statistics frames = make_frames(5, 31, 0);
    frames.unknown_count = unknown_count;
    frames.shifted_unknown_counts[0] = 2;
    frames.shifted_unknown_counts[1] = shifted_unknown_count;
    frames.lists_all_frames = lists_all_frames;
    return be_detect_offset_from_range(&frames);
}

Test(detect_frame_offset, unknown_frames) {
    EXPECT_BOUNDARY(1U, 0U, detect_unknown_frames(n, 0, true) == -1);
    EXPECT_BOUNDARY(0U, 1U, detect_unknown_frames(1, n, true) == -1);
    cr_expect_eq(detect_unknown_frames(1, 0, false), 0);
}

static be_overlap_comparison compare_ious(double shifted_iou, double iou) {
    be_overlap_comparison result = {};
    be_compare_frame_overlap(&result, shifted_iou, iou);
    return result;
}

Test(detect_frame_offset, wins_and_losses) {
    EXPECT_BOUNDARY(0.5, 0.49, compare_ious(n, 0).wins);
    EXPECT_BOUNDARY(0.5, 0.49, compare_ious(0, n).losses);
    EXPECT_BOUNDARY(0.801, 0.8, compare_ious(n, 0.8).wins);
    EXPECT_BOUNDARY(0.801, 0.8, compare_ious(0.8, n).losses);
}

static bool is_shift_better(size_t wins, size_t losses) {
    return be_is_frame_shift_better((be_overlap_comparison){.wins = wins, .losses = losses});
}

Test(detect_frame_offset, sign_test) {
    EXPECT_BOUNDARY(5U, 4U, is_shift_better(n, 0));
    EXPECT_BOUNDARY(65U, 64U, is_shift_better(n, 35));          /* 65 - 35 = 3 * sqrt(100) */
    EXPECT_BOUNDARY(12001U, 12000U, is_shift_better(n, 10000)); /* the factor 1.2 */
}
