#include <criterion/criterion.h>

#include "detect/score_type.h"

static be_score_type detect_pair(double min_value, double min_sum, double max_sum) {
    return be_detect_class_score_type(&(be_class_score_statistics){
        .column_count = 2, .values = {min_value, min_value + 1, 20}, .sums = {min_sum, max_sum, 10}});
}

Test(detect_score_type, row_sums) {
    cr_expect_eq(detect_pair(0, 0.9501, 1.0499), BE_SCORE_TYPE_RAW);
    cr_expect_eq(detect_pair(0, 0.9499, 1), BE_SCORE_TYPE_AUTO);
    cr_expect_eq(detect_pair(0, 1, 1.0501), BE_SCORE_TYPE_AUTO);
    cr_expect_eq(detect_pair(-0.5, 0, 0.999e-6), BE_SCORE_TYPE_RAW);
    cr_expect_eq(detect_pair(-0.5, 0, 1.001e-6), BE_SCORE_TYPE_AUTO);
}

static be_score_type_choice detect_binary(be_value_range positive, be_value_range negative,
                                          double agreement) {
    const be_value_range all = {fmin(positive.min, negative.min), fmax(positive.max, negative.max),
                                positive.count + negative.count};
    return be_detect_score_type(&(be_score_statistics){
        .label_count = 2, .all = all, .positive = positive, .negative = negative, .agreement = agreement});
}

/* The scores of both predicted labels run from `min_score` to 1. */
static be_score_type_choice detect_overlapping(double min_score, double agreement) {
    const be_value_range range = {min_score, 1, 50};
    return detect_binary(range, range, agreement);
}

Test(detect_score_type, confidence_bound) {
    cr_expect_eq(detect_overlapping(0.49501, 0.5).type, BE_SCORE_TYPE_CONFIDENCE);
    cr_expect_eq(detect_overlapping(0.49499, 0.5).type, BE_SCORE_TYPE_AUTO);
}

Test(detect_score_type, agreement) {
    cr_expect(detect_overlapping(0, NAN).needs_agreement);
    cr_expect_eq(detect_overlapping(0, 0.75).type, BE_SCORE_TYPE_RAW);
    cr_expect_eq(detect_overlapping(0, 0.749).type, BE_SCORE_TYPE_AUTO);
    cr_expect_eq(detect_overlapping(0.5, 0.95).type, BE_SCORE_TYPE_CONFIDENCE);
    cr_expect_eq(detect_overlapping(0.5, 0.951).type, BE_SCORE_TYPE_AUTO);
}

Test(detect_score_type, few_rows_are_separated_by_chance) {
    const be_value_range positive = {0.71, 1, 50};
    cr_expect_eq(detect_binary(positive, (be_value_range){0.6, 0.7, 10}, NAN).type, BE_SCORE_TYPE_RAW);
    cr_expect_eq(detect_binary(positive, (be_value_range){0.6, 0.7, 9}, NAN).type, BE_SCORE_TYPE_AUTO);
}

/* The gap at the threshold is 0.01 for raw scores, and the lowest negative's score minus 0.1 for confidences.
 */
Test(detect_score_type, gaps_at_a_high_threshold) {
    const be_value_range positive = {0.9, 1, 50};
    cr_expect_eq(detect_binary(positive, (be_value_range){0.199, 0.89, 50}, NAN).type, BE_SCORE_TYPE_AUTO);
    cr_expect_eq(detect_binary(positive, (be_value_range){0.201, 0.89, 50}, NAN).type, BE_SCORE_TYPE_RAW);
    cr_expect_eq(detect_binary(positive, (be_value_range){0.099, 0.89, 50}, NAN).type, BE_SCORE_TYPE_RAW);
    cr_expect_eq(detect_binary(positive, (be_value_range){0.141, 0.5, 50}, NAN).type, BE_SCORE_TYPE_RAW);
    cr_expect_eq(detect_binary(positive, (be_value_range){0.131, 0.5, 50}, NAN).type, BE_SCORE_TYPE_AUTO);
    cr_expect_eq(detect_binary(positive, (be_value_range){0.131, 0.5, 9}, NAN).type, BE_SCORE_TYPE_RAW);
    const be_value_range saturated = {0.999, 1, 50};
    cr_expect_eq(detect_binary(saturated, (be_value_range){0.001, 0.2, 50}, NAN).type, BE_SCORE_TYPE_RAW);
}

/* The negatives' scores reach the threshold, so the gap for raw scores counts as 0.01, not 0. */
Test(detect_score_type, rounding_closes_the_gap) {
    const be_value_range positive = {0.9, 1, 50};
    cr_expect_eq(detect_binary(positive, (be_value_range){0.199, 0.9, 50}, NAN).type, BE_SCORE_TYPE_AUTO);
    cr_expect_eq(detect_binary(positive, (be_value_range){0.201, 0.9, 50}, NAN).type, BE_SCORE_TYPE_RAW);
}
