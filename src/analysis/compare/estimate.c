#include "analysis/compare/estimate.h"

#include "analysis/compare/student_t.h"
#include "metrics/rates.h"

#define TAIL_DIVISOR 40      /* each tail contains 1 / TAIL_DIVISOR of the resamples */
#define MAX_GAIN_DIVISOR 200 /* 1 / MAX_GAIN_DIVISOR of the resamples may exceed max_gain */
/* The cutoffs of sort_tails are at about the 12th percentiles, so 99% of them include a whole tail. */
#define CUTOFF_SAMPLE_COUNT 32
#define CUTOFF_RANK 3
#define MIN_ONE_SIDED_OBJECTS 10
/* A reversal below this fraction of the change is negligible: retraining changes every image a little. */
#define NEGLIGIBLE_REVERSAL_FRACTION 0.1
/* In standard deviations of the resamples. A smaller bias costs under one point of coverage, and could be the
 * noise of few resamples. */
#define MAX_NEGLIGIBLE_BIAS 0.25
/* The same if few classes changed. Omitting k decisive images moves the mean by 0.76 sqrt(k) standard
 * deviations, and from k = 4 their change is significant anyway. */
#define MAX_MULTIMODAL_BIAS 1.5
/* Equal metrics that were summed in a different order differ by less. */
#define ROUNDING_TOLERANCE 1e-12
/* With fewer effective groups, the t interval is wide enough to contain 0 although every group got worse. */
#define MIN_GROUPS_FOR_T_NOISE 5
/* A class in one group enters a resample's mean once, however often the group is sampled. Its weight then has
 * this relative variance, where a sample count has 1. */
#define SINGLE_GROUP_CLASS_VARIANCE (1 / (M_E - 1))

static double compute_delta(double value, double baseline) {
    return fabs(value - baseline) < ROUNDING_TOLERANCE ? 0 : value - baseline;
}

/* The metric in one resample, or its change there unless `baseline_values` is NULL. */
static double get_resampled_value(const be_metric_samples *metric, const double *baseline_values,
                                  size_t index) {
    return baseline_values ? compute_delta(metric->values[index], baseline_values[index])
                           : metric->values[index];
}

/* The resamples' mean minus `expected`, or 0 if that is at most `tolerance` standard deviations. */
static double compute_bias(const be_metric_samples *metric, const double *baseline_values, double expected,
                           double tolerance) {
    be_average mean = {}, mean_square = {};
    for (size_t i = 0; i < metric->count; i++) {
        const double value = get_resampled_value(metric, baseline_values, i);
        be_average_add(&mean, value);
        be_average_add(&mean_square, (value - expected) * (value - expected));
    }
    const double bias = compute_delta(be_get_average(mean), expected),
                 variance = be_get_average(mean_square) - bias * bias;
    return bias * bias > tolerance * tolerance * variance ? bias : 0;
}

/* A resampled value becomes center + (value - bias - center) * scale. */
typedef struct resample_adjustment {
    double bias, center, scale;
} resample_adjustment;

constexpr resample_adjustment NO_ADJUSTMENT = {.scale = 1};

static double compute_class_variance(double single_unit_fraction) {
    return 1 - single_unit_fraction * (1 - SINGLE_GROUP_CLASS_VARIANCE);
}

/* A resample omits many of a rare class's false positives, so a mean over many such classes is biased, and by
 * a different amount for each model. The group correction has its own factor for the variance. */
static resample_adjustment compute_class_adjustment(const be_metric_samples *metric,
                                                    const double *baseline_values, double observed) {
    if (!metric->terms.count || (baseline_values && metric->baseline_terms.count != metric->terms.count))
        return NO_ADJUSTMENT;
    const be_class_omission omission =
        be_compute_class_omission(metric->terms, baseline_values ? &metric->baseline_terms : NULL);
    return (resample_adjustment){
        compute_bias(metric, baseline_values, observed + omission.offset,
                     omission.has_many_classes ? MAX_NEGLIGIBLE_BIAS : MAX_MULTIMODAL_BIAS),
        observed,
        metric->correction.group_count ? 1 : 1 / sqrt(compute_class_variance(omission.single_unit_fraction))};
}

static double adjust_value(double value, resample_adjustment adjustment) {
    if (isnan(value) || (adjustment.bias == 0 && adjustment.scale == 1))
        return value;
    return fmax(
        -1, fmin(adjustment.center + (value - adjustment.bias - adjustment.center) * adjustment.scale, 1));
}

/* Sorts only the `tail_count` lowest and highest keys, if a strided sample finds cutoffs for them. `scratch`
 * has capacity for `count` items. */
static bool sort_tails(be_sort_item *items, be_sort_item *scratch, size_t count, size_t tail_count) {
    be_sort_item sample[2 * CUTOFF_SAMPLE_COUNT];
    for (size_t i = 0; i < CUTOFF_SAMPLE_COUNT; i++)
        sample[i] = items[i * count / CUTOFF_SAMPLE_COUNT];
    be_sort(sample, sample + CUTOFF_SAMPLE_COUNT, CUTOFF_SAMPLE_COUNT);
    const uint64_t low = sample[CUTOFF_RANK].key, high = sample[CUTOFF_SAMPLE_COUNT - 1 - CUTOFF_RANK].key;
    size_t below_count = 0, above_count = 0, low_count = 0, high_count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = items[i].key;
        scratch[below_count].key = scratch[count - 1 - above_count].key = key;
        below_count += key < low;
        above_count += key > high;
        low_count += key <= low;
        high_count += key >= high;
    }
    if (low_count < tail_count || high_count < tail_count)
        return false;
    be_sort(scratch, items, below_count);
    be_sort(scratch + count - above_count, items, above_count);
    for (size_t i = 0; i < tail_count; i++) {
        items[i].key = i < below_count ? scratch[i].key : low;
        items[count - 1 - i].key = i < above_count ? scratch[count - 1 - i].key : high;
    }
    return true;
}

typedef struct value_counts {
    size_t defined, nonpositive, nonnegative;
} value_counts;

/* Sorts the non-NaN `values`, minus `baseline_values` unless NULL, and adjusted, in descending order.
 * Only the tails are set unless the metric has a group correction, whose standard error reads them all. */
static value_counts sort_defined_values(be_sort_item *sorted, const be_metric_samples *metric,
                                        const double *baseline_values, resample_adjustment adjustment) {
    value_counts counts = {};
    for (size_t i = 0; i < metric->count; i++) {
        const double value = adjust_value(get_resampled_value(metric, baseline_values, i), adjustment);
        sorted[counts.defined] = (be_sort_item){.key = be_make_descending_key(value)};
        counts.defined += !isnan(value);
        counts.nonpositive += value <= 0;
        counts.nonnegative += value >= 0;
    }
    be_sort_item *scratch = sorted + metric->count;
    if (metric->correction.group_count || counts.defined < 4 * CUTOFF_SAMPLE_COUNT ||
        !sort_tails(sorted, scratch, counts.defined, (counts.defined + 1) / TAIL_DIVISOR))
        be_sort(sorted, scratch, counts.defined);
    return counts;
}

/* Of 1,000 values, the 25th from each end. Integer ranks keep the interval consistent with the p-value. */
static bool get_percentile_interval(const be_sort_item *sorted, size_t count, double *low, double *high) {
    const size_t rank = (count + 1) / TAIL_DIVISOR;
    if (rank) {
        *low = be_get_key_value(sorted[count - rank].key);
        *high = be_get_key_value(sorted[rank - 1].key);
    }
    return rank != 0;
}

/* The original data counts as one more resample, so that the result is never 0. */
static double compute_two_sided_p_value(value_counts counts) {
    return fmin(1, 2 * (fmin((double)counts.nonpositive, (double)counts.nonnegative) + 1) /
                       ((double)counts.defined + 1));
}

/* The variance of resamples of G groups is too low by the factor (G - 1) / G. */
be_group_correction be_compute_group_correction(size_t group_count, double single_group_fraction) {
    if (group_count < BE_MIN_GROUPS)
        return (be_group_correction){group_count, NAN, NAN, 0};
    const double class_variance = compute_class_variance(single_group_fraction);
    return (be_group_correction){group_count,
                                 be_compute_t_critical_value(1 - BE_INTERVAL_LEVEL, group_count - 1),
                                 (double)group_count / (double)(group_count - 1) / class_variance, 0};
}

static bool has_too_few_groups(const be_metric_samples *metric) {
    return metric->correction.group_count && metric->correction.group_count < BE_MIN_GROUPS;
}

static double compute_standard_error(const be_sort_item *sorted, size_t count, double variance_factor) {
    double sum = 0, square_sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += be_get_key_value(sorted[i].key);
    for (size_t i = 0; i < count; i++) {
        const double deviation = compute_delta(be_get_key_value(sorted[i].key), sum / (double)count);
        square_sum += deviation * deviation;
    }
    return sqrt(square_sum / (double)(count - 1) * variance_factor);
}

static be_change_status classify_interval(const be_change *change) {
    return change->low > 0 ? BE_CHANGE_BETTER : change->high < 0 ? BE_CHANGE_WORSE : BE_CHANGE_NOISE;
}

/* The larger p-value corresponds to the wider interval, so the two stay consistent. */
static void widen_change(be_change *change, be_group_correction correction, const be_sort_item *sorted,
                         size_t count) {
    const double standard_error = compute_standard_error(sorted, count, correction.variance_factor);
    if (standard_error == 0)
        return;
    const double margin = correction.critical_value * standard_error;
    change->low = fmax(-1, fmin(change->low, change->delta - margin));
    change->high = fmin(1, fmax(change->high, change->delta + margin));
    change->p_value = fmax(change->p_value,
                           be_compute_t_p_value(change->delta / standard_error, correction.group_count - 1));
    if (change->status != BE_CHANGE_NOISE && classify_interval(change) == BE_CHANGE_NOISE)
        change->status =
            correction.group_count < MIN_GROUPS_FOR_T_NOISE ? BE_CHANGE_TOO_FEW_GROUPS : BE_CHANGE_NOISE;
}

bool be_is_one_sided(double magnitude, double object_count, double max_reversal) {
    return object_count >= MIN_ONE_SIDED_OBJECTS && max_reversal <= NEGLIGIBLE_REVERSAL_FRACTION * magnitude;
}

/* For a change whose interval contains 0. */
static be_change_status classify_one_sided(const be_metric_samples *metric, double delta,
                                           const be_sort_item *sorted, size_t count) {
    const size_t rank = count / MAX_GAIN_DIVISOR;
    const double max_reversal =
        delta < 0 ? be_get_key_value(sorted[rank].key) : -be_get_key_value(sorted[count - 1 - rank].key);
    if (!be_is_one_sided(fabs(delta), round(fabs(delta) * metric->correction.object_count), max_reversal))
        return BE_CHANGE_NOISE;
    return (delta < 0) == metric->is_lower_better ? BE_CHANGE_ONE_SIDED_GAIN : BE_CHANGE_ONE_SIDED_DROP;
}

be_change be_compute_change(const be_metric_samples *metric, be_sort_item *scratch) {
    be_change change = BE_UNDEFINED_CHANGE;
    change.delta = compute_delta(metric->value, metric->baseline_value);
    if (isnan(change.delta) || !metric->baseline_values)
        return change;
    if (has_too_few_groups(metric)) {
        change.status = BE_CHANGE_TOO_FEW_GROUPS;
        return change;
    }
    const value_counts counts =
        sort_defined_values(scratch, metric, metric->baseline_values,
                            compute_class_adjustment(metric, metric->baseline_values, change.delta));
    const size_t count = counts.defined;
    if (!get_percentile_interval(scratch, count, &change.low, &change.high))
        return change;
    change.p_value = compute_two_sided_p_value(counts);
    change.max_gain = be_get_key_value(scratch[count / MAX_GAIN_DIVISOR].key);
    change.status = classify_interval(&change);
    if (metric->correction.group_count)
        widen_change(&change, metric->correction, scratch, count);
    if (metric->is_lower_better) {
        change.max_gain = -be_get_key_value(scratch[count - 1 - count / MAX_GAIN_DIVISOR].key);
        change.status = change.status == BE_CHANGE_BETTER  ? BE_CHANGE_WORSE
                        : change.status == BE_CHANGE_WORSE ? BE_CHANGE_BETTER
                                                           : change.status;
    }
    if (metric->correction.group_count && change.status == BE_CHANGE_NOISE)
        change.status = classify_one_sided(metric, change.delta, scratch, count);
    if (metric->too_few_images && classify_interval(&change) != BE_CHANGE_NOISE)
        change.status = BE_CHANGE_TOO_FEW_IMAGES;
    return change;
}

static void remove_bias(be_estimate *estimate, const be_metric_samples *metric) {
    const double bias = metric->is_ap ? compute_bias(metric, NULL, metric->value, 0)
                                      : compute_class_adjustment(metric, NULL, metric->value).bias;
    if (bias == 0 && !metric->is_ap)
        return;
    estimate->low = fmax(0, fmin(estimate->low - bias, metric->value));
    estimate->high = fmin(1, fmax(estimate->high - bias, metric->value));
}

be_estimate be_compute_estimate(const be_metric_samples *metric, be_sort_item *scratch) {
    be_estimate estimate = {metric->value, NAN, NAN, be_compute_change(metric, scratch)};
    if (isnan(metric->value) || has_too_few_groups(metric))
        return estimate;
    const size_t count = sort_defined_values(scratch, metric, NULL, NO_ADJUSTMENT).defined;
    if (!get_percentile_interval(scratch, count, &estimate.low, &estimate.high))
        return estimate;
    remove_bias(&estimate, metric);
    const be_group_correction correction = metric->correction;
    if (correction.group_count) {
        const double margin =
            correction.critical_value * compute_standard_error(scratch, count, correction.variance_factor);
        estimate.low = fmax(0, fmin(estimate.low, metric->value - margin));
        estimate.high = fmin(1, fmax(estimate.high, metric->value + margin));
    }
    return estimate;
}

const char *be_get_change_status_name(be_change_status status) {
    static const char *const names[] = {[BE_CHANGE_NOISE] = "within noise",
                                        [BE_CHANGE_BETTER] = "better",
                                        [BE_CHANGE_WORSE] = "worse",
                                        [BE_CHANGE_TOO_FEW_IMAGES] = "too few images",
                                        [BE_CHANGE_TOO_FEW_GROUPS] = "too few groups",
                                        [BE_CHANGE_ONE_SIDED_DROP] = "one-sided drop",
                                        [BE_CHANGE_ONE_SIDED_GAIN] = "one-sided gain"};
    return names[status];
}
