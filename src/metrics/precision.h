/* Computes average precision from a precision-recall curve, by each supported method. */
#ifndef BE_METRICS_PRECISION_H
#define BE_METRICS_PRECISION_H

#include "metrics/runs.h"

#define BE_MAX_AP_SAMPLE_COUNT 101

/* A precision-recall curve. Recall changes only at true positives, so their ranks determine it. */
typedef struct be_tp_curve {
    const uint32_t *cumulative_fp; /* before each true positive, in ranked order */
    size_t count;
    size_t fp_count;     /* the total */
    size_t object_count; /* 1 or more */
} be_tp_curve;

typedef enum be_ap_method {
    /* The mean of the maximum precision at or beyond each recall point. */
    BE_AP_COCO,         /* 101 points at i * 0.01, with 2^-52 in the divisor (pycocotools) */
    BE_AP_STEPS,        /* the same without the 2^-52 (Ultralytics from 8.4.255) */
    BE_AP_HUNDREDTHS,   /* 101 points at i / 100 (tidecv) */
    BE_AP_TENTHS,       /* 11 points at i * 0.1 (Pascal VOC 2007, as the Python voc_ap has it) */
    BE_AP_EXACT_TENTHS, /* 11 points at i / 10 */
    /* The area under the same steps (Pascal VOC 2010 on). */
    BE_AP_ALL_POINTS,
    /* The trapezoid rule over 101 points of straight lines between the steps (older Ultralytics). From the
     * last recall reached, the curve... */
    BE_AP_TRAPEZOID_RAMP, /* decreases linearly to precision 0 at recall 1 */
    BE_AP_TRAPEZOID_DROP, /* drops to 0 immediately */
    /* The trapezoid rule over every prediction's precision, without the envelope. It starts at the first
     * prediction's recall (CrowdHuman). */
    BE_AP_RAW_TRAPEZOID,
} be_ap_method;

static inline bool be_is_trapezoid(be_ap_method ap_method) {
    return ap_method == BE_AP_TRAPEZOID_RAMP || ap_method == BE_AP_TRAPEZOID_DROP;
}

static inline bool be_is_tenths(be_ap_method ap_method) {
    return ap_method == BE_AP_TENTHS || ap_method == BE_AP_EXACT_TENTHS;
}

/* The count of values that be_sample_precision writes. Their mean is AP. */
static inline size_t be_get_sample_count(be_ap_method ap_method) {
    return ap_method == BE_AP_ALL_POINTS || ap_method == BE_AP_RAW_TRAPEZOID || be_is_trapezoid(ap_method) ? 1
           : be_is_tenths(ap_method) ? 11
                                     : 101;
}

typedef struct be_recall_points {
    const double *values; /* ascending */
    size_t count;
} be_recall_points;

/* The points of a method whose AP is a mean of several, for a class with a given object count. */
typedef struct be_envelope_points {
    size_t count;
    uint32_t required_tp[BE_MAX_AP_SAMPLE_COUNT]; /* to reach each point */
    uint64_t points_per_tp;                       /* fixed point, with 48 fraction bits */
    double epsilon;                               /* for be_compute_precision */
} be_envelope_points;

void be_init_envelope_points(be_envelope_points *points, be_ap_method ap_method, size_t object_count);

static inline double be_compute_precision(uint32_t tp_count, uint32_t fp_count, double epsilon) {
    return tp_count / ((double)fp_count + tp_count + epsilon);
}

/* The points at which `ap_method` reads a curve. */
be_recall_points be_get_recall_points(be_ap_method ap_method);

/* Writes the precision at each of the method's `points`, or only AP if `ap_method` is not a mean of those.
 * Returns the run count. */
size_t be_sample_precision(const be_tp_curve *curve, be_ap_method ap_method, const be_recall_points *points,
                           be_value_run *runs);
double be_compute_average_precision(const be_tp_curve *curve, be_ap_method ap_method);

/* i * 0.01 is above i / 100 at ten of the points, and i * 0.1 above i / 10 at 0.3, 0.6 and 0.7. */
#define BE_RECALL_POINT(ap_method, index)                                                                    \
    ((ap_method) == BE_AP_TENTHS         ? (index) * 0.1                                                     \
     : (ap_method) == BE_AP_EXACT_TENTHS ? (index) / 10.0                                                    \
     : (ap_method) == BE_AP_HUNDREDTHS   ? (index) / 100.0                                                   \
                                         : (index) * 0.01)

/* The recall at which sample `index` is taken. */
static inline double be_get_recall_point(be_ap_method ap_method, double index) {
    return BE_RECALL_POINT(ap_method, index);
}

/* How many of the `count` ascending `values` are at most `limit`. The search starts from `estimate`. */
static inline size_t be_count_at_most(const double *values, size_t count, double limit, size_t estimate) {
    size_t index = estimate < count ? estimate : count;
    while (index < count && values[index] <= limit)
        index++;
    while (index && values[index - 1] > limit)
        index--;
    return index;
}

/* The minimum true positive count whose recall, as a double, is at least `recall`. */
size_t be_count_required_tp(double recall, size_t object_count);
/* Evaluates the interpolated curve that defines AP at `points`. Returns the run count, which is at most
 * be_get_max_run_count. */
size_t be_interpolate_precision(const be_tp_curve *curve, be_ap_method ap_method,
                                const be_recall_points *points, be_value_run *runs);

static inline size_t be_get_max_run_count(be_ap_method ap_method, size_t point_count, size_t tp_count) {
    return tp_count < point_count && !be_is_trapezoid(ap_method) ? tp_count + 1 : point_count;
}

/* The fraction of the recall points that are at or before `recall`. It yields AP without a stored curve: from
 * the last true positive to the first, sum each increase of the precision envelope times this fraction, then
 * add be_compute_tail_area. */
static inline double be_get_sample_fraction(be_ap_method ap_method, double recall) {
    if (ap_method == BE_AP_ALL_POINTS || ap_method == BE_AP_RAW_TRAPEZOID)
        return recall;
    const double interval_count = be_is_tenths(ap_method) ? 10 : BE_MAX_AP_SAMPLE_COUNT - 1;
    const double nearest = (int32_t)(recall * interval_count + 0.5),
                 point = be_get_recall_point(ap_method, nearest);
    /* The curve is constant between true positives. A point exactly at one belongs to the next, and the first
     * point has half weight. */
    return be_is_trapezoid(ap_method)
               ? (nearest + (point < recall ? 0.5 : -0.5)) * (1 / interval_count)
               : (nearest + (point <= recall ? 1.0 : 0.0)) * (1 / (interval_count + 1));
}

/* The mean of the precision just before and at a true positive, or 0 for the first of all predictions.
 * `tp_count` and `prediction_count` exclude it. */
static inline double be_compute_trapezoid_height(double tp_count, double prediction_count) {
    const double height = (tp_count * (prediction_count + 1) + (tp_count + 1) * prediction_count);
    return height / (2 * prediction_count * (prediction_count + 1) + (prediction_count == 0));
}

/* The contribution to AP of recalls above the maximum recall. Does not read `cumulative_fp`. */
double be_compute_tail_area(const be_tp_curve *curve, be_ap_method ap_method);

#endif
