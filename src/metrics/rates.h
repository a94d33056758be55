/* Confusion counts, and the formulas that inner loops need inline. */
#ifndef BE_METRICS_RATES_H
#define BE_METRICS_RATES_H

#include <math.h>

typedef struct be_counts {
    double tp, fp, fn;
    double tn; /* NaN for boxes: background cannot be counted */
} be_counts;

static inline be_counts be_add_counts(be_counts a, be_counts b) {
    return (be_counts){a.tp + b.tp, a.fp + b.fp, a.fn + b.fn, a.tn + b.tn};
}

/* The conditions in deployment, from the user's options. NaN where unset. */
typedef struct be_cost_params {
    double beta; /* recall matters this many times as much as precision */
    double fp_cost, fn_cost;
    double prevalence, negatives;
} be_cost_params;

#define BE_NO_COST_PARAMS ((be_cost_params){NAN, NAN, NAN, NAN, NAN})

typedef struct be_rates {
    double precision, recall, f1;
} be_rates;

/* NaN unless `denominator` is positive. */
static inline double be_divide_or_nan(double numerator, double denominator) {
    return denominator > 0 ? numerator / denominator : NAN;
}

static inline be_rates be_compute_rates(double tp, double fp, double fn) {
    return (be_rates){be_divide_or_nan(tp, tp + fp), be_divide_or_nan(tp, tp + fn),
                      be_divide_or_nan(2 * tp, 2 * tp + fp + fn)};
}

static inline double be_compute_f_beta(be_counts counts, double beta) {
    const double weighted_tp = (1 + beta * beta) * counts.tp;
    return be_divide_or_nan(weighted_tp, weighted_tp + beta * beta * counts.fn + counts.fp);
}

static inline double be_compute_cost(be_counts counts, const be_cost_params *params) {
    return params->fp_cost * counts.fp + params->fn_cost * counts.fn;
}

/* The term that a class with objects adds to macro precision: 0 if it has no predictions, as in scikit-learn.
 * Omitting the class would raise the mean when a model stops predicting it. */
static inline double be_get_macro_precision_term(double class_precision) {
    return isnan(class_precision) ? 0 : class_precision;
}

/* A running mean that skips NaN values. Initialize with {}. */
typedef struct be_average {
    double sum, count;
} be_average;

static inline void be_average_add_weighted(be_average *average, double value, double weight) {
    if (!isnan(value)) {
        average->sum += weight * value;
        average->count += weight;
    }
}

static inline void be_average_add(be_average *average, double value) {
    be_average_add_weighted(average, value, 1);
}

static inline double be_get_average(be_average average) {
    return be_divide_or_nan(average.sum, average.count);
}

#endif
