#include <criterion/criterion.h>
#include <math.h>

#include "analysis/compare/estimate.h"
#include "analysis/compare/student_t.h"

#define RESAMPLE_COUNT 1000

/* The resampled changes are `lowest`, `lowest` + 1, ... in a scrambled order, up to `defined` of them. */
static be_estimate estimate_linear_changes(double lowest, size_t defined) {
    static double values[RESAMPLE_COUNT], baseline[RESAMPLE_COUNT];
    static be_sort_item scratch[2 * RESAMPLE_COUNT];
    for (size_t i = 0; i < RESAMPLE_COUNT; i++) {
        const size_t rank = i * 7 % RESAMPLE_COUNT;
        values[i] = 5 + lowest + (double)rank;
        baseline[i] = rank < defined ? 5 : NAN;
    }
    return be_compute_estimate(
        &(be_metric_samples){
            8, 5, values, baseline, RESAMPLE_COUNT, false, false, {}, .is_lower_better = false},
        scratch);
}

Test(estimate, bounds_are_the_25th_of_1000_from_each_end) {
    const be_estimate estimate = estimate_linear_changes(1, RESAMPLE_COUNT);
    cr_assert(estimate.value == 8 && estimate.low == 30 && estimate.high == 981);
    cr_assert(estimate.change.delta == 3 && estimate.change.low == 25 && estimate.change.high == 976);
    cr_assert(estimate.change.p_value == 2.0 / 1001 && estimate.change.status == BE_CHANGE_BETTER);
}

Test(estimate, significance_changes_at_p_0_05) {
    const struct {
        double lowest, p;
        be_change_status verdict;
    } cases[] = {{-23, 2 * 25.0 / 1001, BE_CHANGE_BETTER}, /* 24 changes are 0 or less */
                 {-24, 2 * 26.0 / 1001, BE_CHANGE_NOISE},
                 {-500, 1, BE_CHANGE_NOISE},
                 {-975, 2 * 26.0 / 1001, BE_CHANGE_NOISE},
                 {-976, 2 * 25.0 / 1001, BE_CHANGE_WORSE}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const be_change change = estimate_linear_changes(cases[i].lowest, RESAMPLE_COUNT).change;
        cr_assert(change.p_value == cases[i].p && change.status == cases[i].verdict, "case %zu", i);
    }
}

Test(estimate, undefined_resamples_are_excluded) {
    const be_change partial = estimate_linear_changes(1, 199).change,
                    insufficient = estimate_linear_changes(1, 38).change;
    cr_assert(partial.low == 5 && partial.high == 195 && partial.p_value == 0.01);
    cr_assert(insufficient.delta == 3 && isnan(insufficient.low) && isnan(insufficient.p_value) &&
              insufficient.status == BE_CHANGE_UNDEFINED);
}

Test(estimate, rounding_error_is_not_a_change) {
    static double values[RESAMPLE_COUNT], baseline[RESAMPLE_COUNT];
    static be_sort_item scratch[2 * RESAMPLE_COUNT];
    for (size_t i = 0; i < RESAMPLE_COUNT; i++) {
        values[i] = 0.1 + 0.2;
        baseline[i] = 0.3;
    }
    const be_change change =
        be_compute_estimate(
            &(be_metric_samples){
                0.1 + 0.2, 0.3, values, baseline, RESAMPLE_COUNT, false, false, {}, .is_lower_better = false},
            scratch)
            .change;
    cr_assert(change.delta == 0 && change.p_value == 1 && change.status == BE_CHANGE_NOISE);
}

/* The resamples run evenly from 0.4 to 0.5998: their mean is 0.4999, and the 25th from each end lies 0.0951
 * off. */
Test(estimate, ap_interval_is_bias_corrected_and_clamped) {
    static double values[RESAMPLE_COUNT];
    static be_sort_item scratch[2 * RESAMPLE_COUNT];
    for (size_t i = 0; i < RESAMPLE_COUNT; i++)
        values[i] = 0.4 + 0.0002 * (double)i;
    const be_estimate estimate = be_compute_estimate(
        &(be_metric_samples){
            0.45, 0, values, NULL, RESAMPLE_COUNT, true, false, {}, .is_lower_better = false},
        scratch);
    cr_assert_float_eq(estimate.low, 0.45 - 0.0951, 1e-12);
    cr_assert_float_eq(estimate.high, 0.45 + 0.0951, 1e-12);
    cr_assert(be_compute_estimate(
                  &(be_metric_samples){
                      0.05, 0, values, NULL, RESAMPLE_COUNT, true, false, {}, .is_lower_better = false},
                  scratch)
                  .low == 0);
    cr_assert(be_compute_estimate(
                  &(be_metric_samples){
                      0.95, 0, values, NULL, RESAMPLE_COUNT, true, false, {}, .is_lower_better = false},
                  scratch)
                  .high == 1);
}

/* The expected values are from scipy.stats.t. */
Test(estimate, student_t_matches_scipy) {
    const struct {
        size_t degrees_of_freedom;
        double critical_value, p_value_at_1_5;
    } cases[] = {{1, 12.7062047362, 0.374334083622}, {2, 4.3026527297, 0.272393124891},
                 {3, 3.1824463053, 0.230583865245},  {4, 2.7764451052, 0.208000000000},
                 {9, 2.2621571628, 0.167850656057},  {19, 2.0930240544, 0.150048530742},
                 {500, 1.9647198375, 0.134245549170}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_assert_float_eq(be_compute_t_critical_value(0.05, cases[i].degrees_of_freedom),
                           cases[i].critical_value, 1e-8);
        cr_assert_float_eq(be_compute_t_p_value(-1.5, cases[i].degrees_of_freedom), cases[i].p_value_at_1_5,
                           1e-10);
    }
    cr_assert(be_compute_t_p_value(0, 3) == 1 && be_compute_t_p_value(INFINITY, 3) < 1e-12);
}

/* The resampled changes alternate between delta - 0.01 and delta + 0.01. */
static be_change estimate_group_change(double delta, size_t group_count) {
    static double values[RESAMPLE_COUNT], baseline[RESAMPLE_COUNT];
    static be_sort_item scratch[2 * RESAMPLE_COUNT];
    for (size_t i = 0; i < RESAMPLE_COUNT; i++) {
        baseline[i] = 0.5;
        values[i] = 0.5 + delta + (i % 2 ? 0.01 : -0.01);
    }
    const be_metric_samples samples = {0.5 + delta,
                                       0.5,
                                       values,
                                       baseline,
                                       RESAMPLE_COUNT,
                                       false,
                                       false,
                                       be_compute_group_correction(group_count, 0),
                                       .is_lower_better = false};
    return be_compute_estimate(&samples, scratch).change;
}

Test(estimate, groups_widen_the_interval_to_the_t_interval) {
    const double margin = 2.2621571628 * 0.01 * sqrt(1000.0 / 999 * 10 / 9);
    const be_change inside = estimate_group_change(-margin + 1e-6, 10),
                    outside = estimate_group_change(-margin - 1e-6, 10);
    cr_assert_float_eq(inside.high, 1e-6, 1e-10);
    cr_assert_float_eq(inside.low, 1e-6 - 2 * margin, 1e-10);
    cr_assert(inside.status == BE_CHANGE_NOISE && inside.p_value > 0.05);
    cr_assert(outside.status == BE_CHANGE_WORSE && outside.p_value < 0.05);
}

Test(estimate, consistent_change_with_few_groups_is_not_noise) {
    cr_assert(estimate_group_change(-0.02, 4).status == BE_CHANGE_TOO_FEW_GROUPS);
    cr_assert(estimate_group_change(-0.005, 4).status == BE_CHANGE_NOISE);
    cr_assert(estimate_group_change(-0.1, 3).status == BE_CHANGE_WORSE);
    const be_change change = estimate_group_change(-0.1, 2);
    cr_assert(change.status == BE_CHANGE_TOO_FEW_GROUPS && isnan(change.low) && isnan(change.p_value));
}

Test(estimate, classes_in_one_group_raise_the_variance) {
    cr_assert_float_eq(be_compute_group_correction(10, 1).variance_factor, 10.0 / 9 * (exp(1) - 1), 1e-12);
}

/* The values are a shuffled 0 to 999, divided with truncation, so each order statistic is known. For some
 * multipliers, the sampled cutoffs can miss a tail. */
Test(estimate, selects_exact_tails_with_and_without_ties) {
    static double values[1000], zeros[1000];
    static be_sort_item items[2000];
    for (size_t divisor = 1; divisor < 1000; divisor *= 3)
        for (size_t multiplier = 1; multiplier < 1000; multiplier += 10) {
            for (size_t i = 0; i < 1000; i++) {
                const size_t level = i * multiplier % 1000 / divisor;
                values[i] = (double)level;
            }
            const be_change change = be_compute_change(
                &(be_metric_samples){.values = values, .baseline_values = zeros, .count = 1000}, items);
            cr_assert_eq((size_t)change.low, 24 / divisor);
            cr_assert_eq((size_t)change.high, 975 / divisor);
            cr_assert_eq((size_t)change.max_gain, 994 / divisor);
        }
}
