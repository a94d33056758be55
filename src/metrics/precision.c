#include "metrics/precision.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "metrics/mean.h"

static double divide_counts(size_t numerator, size_t denominator) {
    return (double)(int64_t)numerator / (double)(int64_t)denominator;
}

size_t be_count_required_tp(double recall, size_t object_count) {
    /* The product is at most 1 below the result, and never above it. */
    const size_t tp_count = (size_t)(int64_t)(recall * (double)(int64_t)object_count);
    return tp_count + (divide_counts(tp_count, object_count) < recall);
}

static double get_epsilon(be_ap_method ap_method) {
    return ap_method == BE_AP_COCO ? DBL_EPSILON : 0;
}

/* The precision envelope: the maximum precision at or after a true positive, computed from last to first. */
typedef struct envelope {
    const be_tp_curve *tp_curve;
    double epsilon, max_precision;
    size_t remaining_count; /* true positives 1 to this are not yet visited */
} envelope;

#define ENVELOPE_BLOCK_SIZE 16

/* With the false positives before true positive `fp_rank`. */
static inline double compute_precision(const envelope *curve, size_t tp_rank, size_t fp_rank) {
    return be_compute_precision((uint32_t)tp_rank, curve->tp_curve->cumulative_fp[fp_rank - 1],
                                curve->epsilon);
}

/* Precision mostly falls with the rank, so an ascending scan can skip most blocks by their upper bound. */
static inline double get_max_precision(envelope *curve, size_t tp_rank) {
    const size_t first = BE_MAX(tp_rank, 1), last = curve->remaining_count;
    double max_precision = curve->max_precision;
    for (size_t rank = first; rank <= last;) {
        const size_t block_last = BE_MIN(rank + ENVELOPE_BLOCK_SIZE - 1, last);
        if (rank > first && compute_precision(curve, block_last, rank) <= max_precision)
            rank = block_last + 1;
        for (; rank <= block_last; rank++) {
            const double precision = compute_precision(curve, rank, rank);
            max_precision = BE_MAX(precision, max_precision);
        }
    }
    curve->remaining_count = BE_MIN(last, first - 1);
    return curve->max_precision = max_precision;
}

/* It starts at the last prediction whose recall is `start_recall`, and ends at the next true positive. */
typedef struct line_segment {
    double start_recall, start, slope;
} line_segment;

/* The segment that contains `recall`. */
static line_segment find_segment(envelope *curve, be_ap_method ap_method, double recall) {
    const be_tp_curve *tp_curve = curve->tp_curve;
    size_t tp_count = be_count_required_tp(recall, tp_curve->object_count);
    tp_count = BE_MIN(tp_count - (divide_counts(tp_count, tp_curve->object_count) > recall), tp_curve->count);
    const bool is_last = tp_count == tp_curve->count;
    const double start_recall = divide_counts(tp_count, tp_curve->object_count);
    if (is_last && (ap_method == BE_AP_TRAPEZOID_DROP || !tp_count || tp_count == tp_curve->object_count))
        return (line_segment){start_recall, 0, 0};
    const double end_recall = is_last ? 1 : divide_counts(tp_count + 1, tp_curve->object_count);
    const double end = get_max_precision(curve, tp_count + 1);
    const size_t fp_count = is_last ? tp_curve->fp_count : tp_curve->cumulative_fp[tp_count];
    const double start = tp_count ? BE_MAX(divide_counts(tp_count, tp_count + fp_count), end) : end;
    return (line_segment){start_recall, start, (end - start) / (end_recall - start_recall)};
}

#define NO_SEGMENT ((line_segment){.start_recall = INFINITY})

/* For descending recalls. `segment` is the previous call's, and starts as NO_SEGMENT. */
static inline double interpolate_linearly(envelope *curve, line_segment *segment, be_ap_method ap_method,
                                          double recall) {
    if (recall < segment->start_recall)
        *segment = find_segment(curve, ap_method, recall);
    return segment->slope * (recall - segment->start_recall) + segment->start;
}

/* The precision at the first true positive that reaches `recall`. */
static double get_raw_precision(const be_tp_curve *tp_curve, double recall) {
    const size_t tp_count = BE_MAX(be_count_required_tp(recall, tp_curve->object_count), 1);
    return tp_count > tp_curve->count
               ? 0
               : divide_counts(tp_count, tp_count + tp_curve->cumulative_fp[tp_count - 1]);
}

/* The count of `points`, among the first `end`, that are at most `recall`. */
static size_t count_reached_points(const be_recall_points *points, size_t end, double recall) {
    if (points->values[end - 1] <= recall)
        return end;
    return be_count_at_most(points->values, end, recall,
                            (size_t)(int64_t)(recall * (double)(int64_t)(points->count - 1)) + 1);
}

static size_t reverse_runs(be_value_run *runs, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        const be_value_run run = runs[i];
        runs[i] = runs[count - 1 - i];
        runs[count - 1 - i] = run;
    }
    return count;
}

/* Each increase of the envelope, from the last true positive to the first, can end a run. */
static size_t list_envelope_runs(envelope *curve, const be_recall_points *points, be_value_run *runs) {
    size_t run_count = 0, end = points->count;
    for (size_t tp_rank = curve->remaining_count; tp_rank && end; tp_rank--) {
        const double previous = curve->max_precision;
        if (get_max_precision(curve, tp_rank) == previous)
            continue;
        const size_t start =
            count_reached_points(points, end, divide_counts(tp_rank, curve->tp_curve->object_count));
        runs[run_count] = (be_value_run){previous, end};
        run_count += start < end;
        end = start;
    }
    if (end)
        runs[run_count++] = (be_value_run){curve->max_precision, end};
    return reverse_runs(runs, run_count);
}

size_t be_interpolate_precision(const be_tp_curve *tp_curve, be_ap_method ap_method,
                                const be_recall_points *points, be_value_run *runs) {
    envelope curve = {tp_curve, get_epsilon(ap_method), 0, tp_curve->count};
    /* Iterates over the true positives or the points, whichever are fewer. */
    if (!tp_curve->count ||
        (tp_curve->count < points->count && ap_method != BE_AP_RAW_TRAPEZOID && !be_is_trapezoid(ap_method)))
        return list_envelope_runs(&curve, points, runs);
    size_t run_count = 0;
    line_segment segment = NO_SEGMENT;
    for (size_t i = points->count; i--;) {
        const double recall = points->values[i];
        const double precision =
            ap_method == BE_AP_RAW_TRAPEZOID ? get_raw_precision(tp_curve, recall)
            : be_is_trapezoid(ap_method)
                ? interpolate_linearly(&curve, &segment, ap_method, recall)
                : get_max_precision(&curve, be_count_required_tp(recall, tp_curve->object_count));
        if (!run_count || precision != runs[run_count - 1].value)
            runs[run_count++] = (be_value_run){precision, i + 1};
    }
    return reverse_runs(runs, run_count);
}

static double compute_step_area(const be_tp_curve *tp_curve) {
    envelope curve = {tp_curve, 0, 0, tp_curve->count};
    double sum = 0;
    for (size_t tp_rank = tp_curve->count; tp_rank; tp_rank--)
        sum += get_max_precision(&curve, tp_rank);
    return sum / (double)tp_curve->object_count;
}

static double compute_raw_area(const be_tp_curve *tp_curve) {
    double sum = 0;
    for (size_t i = 0; i < tp_curve->count; i++)
        sum += be_compute_trapezoid_height((double)i, (double)(i + tp_curve->cumulative_fp[i]));
    return sum / (double)tp_curve->object_count;
}

static double compute_trapezoid_area(const be_tp_curve *tp_curve, be_ap_method ap_method,
                                     const be_recall_points *points) {
    be_value_run runs[BE_MAX_AP_SAMPLE_COUNT];
    double precisions[BE_MAX_AP_SAMPLE_COUNT], area = 0;
    be_interpolate_precision(tp_curve, ap_method, points, runs);
    be_decode_runs(runs, 0, points->count, precisions);
    for (size_t i = 1; i < points->count; i++)
        area += (points->values[i] - points->values[i - 1]) * (precisions[i] + precisions[i - 1]) / 2;
    return area;
}

#define TEN_POINTS(method, tens)                                                                             \
    BE_RECALL_POINT(method, tens##0), BE_RECALL_POINT(method, tens##1), BE_RECALL_POINT(method, tens##2),    \
        BE_RECALL_POINT(method, tens##3), BE_RECALL_POINT(method, tens##4),                                  \
        BE_RECALL_POINT(method, tens##5), BE_RECALL_POINT(method, tens##6),                                  \
        BE_RECALL_POINT(method, tens##7), BE_RECALL_POINT(method, tens##8), BE_RECALL_POINT(method, tens##9)
#define TENTHS(method) TEN_POINTS(method, ), BE_RECALL_POINT(method, 10)
#define HUNDREDTHS(method)                                                                                   \
    TEN_POINTS(method, ), TEN_POINTS(method, 1), TEN_POINTS(method, 2), TEN_POINTS(method, 3),               \
        TEN_POINTS(method, 4), TEN_POINTS(method, 5), TEN_POINTS(method, 6), TEN_POINTS(method, 7),          \
        TEN_POINTS(method, 8), TEN_POINTS(method, 9), BE_RECALL_POINT(method, 100)

be_recall_points be_get_recall_points(be_ap_method ap_method) {
    static const double tenths[] = {TENTHS(BE_AP_TENTHS)}, exact_tenths[] = {TENTHS(BE_AP_EXACT_TENTHS)},
                        hundredths[] = {HUNDREDTHS(BE_AP_COCO)},
                        exact_hundredths[] = {HUNDREDTHS(BE_AP_HUNDREDTHS)};
    if (be_is_tenths(ap_method))
        return (be_recall_points){ap_method == BE_AP_TENTHS ? tenths : exact_tenths, BE_COUNT(tenths)};
    return (be_recall_points){ap_method == BE_AP_HUNDREDTHS ? exact_hundredths : hundredths,
                              BE_COUNT(hundredths)};
}

void be_init_envelope_points(be_envelope_points *points, be_ap_method ap_method, size_t object_count) {
    const be_recall_points recalls = be_get_recall_points(ap_method);
    points->count = recalls.count;
    for (size_t i = 0; i < recalls.count; i++)
        points->required_tp[i] = (uint32_t)be_count_required_tp(recalls.values[i], object_count);
    points->points_per_tp = ((uint64_t)(recalls.count - 1) << 48) / object_count;
    points->epsilon = get_epsilon(ap_method);
}

size_t be_sample_precision(const be_tp_curve *tp_curve, be_ap_method ap_method,
                           const be_recall_points *points, be_value_run *runs) {
    if (be_get_sample_count(ap_method) > 1)
        return be_interpolate_precision(tp_curve, ap_method, points, runs);
    *runs = (be_value_run){!tp_curve->count                ? 0
                           : ap_method == BE_AP_ALL_POINTS ? compute_step_area(tp_curve)
                           : ap_method == BE_AP_RAW_TRAPEZOID
                               ? compute_raw_area(tp_curve)
                               : compute_trapezoid_area(tp_curve, ap_method, points),
                           1};
    return 1;
}

double be_compute_average_precision(const be_tp_curve *tp_curve, be_ap_method ap_method) {
    if (!tp_curve->count)
        return 0;
    const be_recall_points points = be_get_recall_points(ap_method);
    be_value_run runs[BE_MAX_AP_SAMPLE_COUNT];
    be_sample_precision(tp_curve, ap_method, &points, runs);
    return be_compute_run_mean(runs, 0, be_get_sample_count(ap_method));
}

double be_compute_tail_area(const be_tp_curve *tp_curve, be_ap_method ap_method) {
    if (ap_method != BE_AP_TRAPEZOID_RAMP)
        return 0;
    envelope curve = {tp_curve, 0, 0, 0};
    line_segment segment = NO_SEGMENT;
    const double max_recall = divide_counts(tp_curve->count, tp_curve->object_count);
    double sum = 0;
    for (size_t i = BE_MAX_AP_SAMPLE_COUNT - 1; i && be_get_recall_point(ap_method, (double)i) >= max_recall;
         i--)
        sum += interpolate_linearly(&curve, &segment, ap_method, be_get_recall_point(ap_method, (double)i));
    return sum / (BE_MAX_AP_SAMPLE_COUNT - 1);
}
