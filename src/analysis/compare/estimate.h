/* Computes a metric's 95% percentile interval, p-value and significance from its resampled values. */
#ifndef BE_ANALYSIS_COMPARE_ESTIMATE_H
#define BE_ANALYSIS_COMPARE_ESTIMATE_H

#include "analysis/compare/class_terms.h"
#include "base/sort.h"

#define BE_INTERVAL_LEVEL 0.95
#define BE_MIN_GROUPS 3 /* effective groups; a metric with fewer has no interval */

typedef enum be_change_status {
    BE_CHANGE_UNDEFINED, /* there is no interval: the metric is undefined */
    BE_CHANGE_NOISE,     /* the interval contains 0 */
    BE_CHANGE_BETTER,
    BE_CHANGE_WORSE,
    BE_CHANGE_TOO_FEW_IMAGES, /* the interval excludes 0, but is too narrow with so few images */
    BE_CHANGE_TOO_FEW_GROUPS, /* to distinguish the change from noise; there may be no interval */
    /* The interval contains 0, but only because few groups changed: almost no resample reverses the change.
     */
    BE_CHANGE_ONE_SIDED_DROP,
    BE_CHANGE_ONE_SIDED_GAIN,
    BE_CHANGE_STATUS_COUNT,
} be_change_status;

static inline bool be_has_one_sided_status(be_change_status status) {
    return status == BE_CHANGE_ONE_SIDED_DROP || status == BE_CHANGE_ONE_SIDED_GAIN;
}

/* Whether a change of this `magnitude`, equivalent to `object_count` objects, is too large to be one-sided by
 * chance. `max_reversal` is the 99.5th percentile of the resampled changes in the opposite direction. */
bool be_is_one_sided(double magnitude, double object_count, double max_reversal);

/* A model's metric minus the first model's. Anything undefined is NaN. */
typedef struct be_change {
    double delta; /* on the original data */
    double low, high;
    double p_value;  /* two-sided; at most 0.05 if and only if the interval excludes 0 */
    double max_gain; /* the 99.5th percentile of the resampled improvements */
    be_change_status status;
} be_change;

#define BE_UNDEFINED_CHANGE ((be_change){NAN, NAN, NAN, NAN, NAN, BE_CHANGE_UNDEFINED})

typedef struct be_estimate {
    double value; /* on the original data */
    double low, high;
    be_change change;
} be_estimate;

/* With few groups a percentile interval is too narrow, so it is widened to contain the t interval. All zero
 * where single images are resampled. */
typedef struct be_group_correction {
    size_t group_count;     /* effective */
    double critical_value;  /* of t */
    double variance_factor; /* corrects the underestimated variance of the resamples */
    double object_count;    /* that a change of 1 is equivalent to; with 0, no change is one-sided */
} be_group_correction;

/* For a mean over classes, `single_group_fraction` of them have their objects in one group. Otherwise it is
 * 0. */
be_group_correction be_compute_group_correction(size_t group_count, double single_group_fraction);

/* A metric, and that of the first model, on the original data and in each of `count` resamples. */
typedef struct be_metric_samples {
    double value, baseline_value;
    /* NaN where the metric is undefined in a resample. `baseline_values` is NULL for the first model. */
    const double *values, *baseline_values;
    size_t count; /* 0 gives no intervals */
    /* Repeated images make the curve noisier, and AP uses its envelope, so resampled AP is biased upward.
     * That bias is always subtracted from a single model's interval; any other only if it is large. */
    bool is_ap;
    bool too_few_images;
    be_group_correction correction;
    bool is_lower_better;
    be_class_terms terms, baseline_terms; /* without them, only the bias of one model's AP is subtracted */
} be_metric_samples;

/* `scratch` has capacity for 2 * `metric->count` items. */
be_estimate be_compute_estimate(const be_metric_samples *metric, be_sort_item *scratch);
/* Only the `change` of that estimate. */
be_change be_compute_change(const be_metric_samples *metric, be_sort_item *scratch);

/* The verdict, such as "within noise"; NULL if undefined. */
const char *be_get_change_status_name(be_change_status status);

#endif
