/* True and false positive counts as a function of the threshold: the basis of ROC, precision-recall, FROC
 * and the choice of a threshold. A sample is accepted if its score is >= the threshold. */
#ifndef BE_ANALYSIS_THRESHOLDS_THRESHOLD_CURVE_H
#define BE_ANALYSIS_THRESHOLDS_THRESHOLD_CURVE_H

#include "base/memory.h"
#include "metrics/binary_metrics.h"

typedef struct be_scores {
    const double *values; /* finite, in any order */
    size_t count;
} be_scores;

typedef struct be_binary_samples {
    be_scores positive, negative;
    /* Totals. Samples without a score are never accepted. Boxes have NaN negatives. */
    double positive_count, negative_count;
} be_binary_samples;

/* The score of some positive sample. No other threshold can be optimal for any objective. */
typedef struct be_threshold_step {
    double score;
    uint32_t tp, fp;   /* at or above the score */
    uint32_t fp_above; /* strictly above it */
} be_threshold_step;

typedef struct be_threshold_curve {
    const be_binary_samples *parts; /* pooled; borrowed */
    size_t part_count;
    double image_count; /* the image count if the samples are boxes; otherwise 0 */

    be_threshold_step *steps; /* by descending score */
    size_t step_count;
    double positive_count, negative_count;
    be_threshold_step last; /* at the lowest score of any sample; the score is NaN if there is none */
    double max_score;       /* the highest score of any sample, or NaN */
    double roc_auc, average_precision, log_average_miss_rate;
} be_threshold_curve;

/* Fills in the rest from the first three members. `parts` has fewer than 2^32 scores. False if memory runs
 * out.
 */
bool be_compute_threshold_curve(be_threshold_curve *curve, unsigned threads);
void be_threshold_curve_free(be_threshold_curve *curve);

be_counts be_count_at_threshold(const be_threshold_curve *curve, double threshold);
/* The metrics of `counts`, and those of the whole curve. */
be_binary_metrics be_compute_curve_metrics(const be_threshold_curve *curve, be_counts counts,
                                           const be_cost_params *cost_params);

static inline be_counts be_get_step_counts(const be_threshold_curve *curve, const be_threshold_step *step) {
    return (be_counts){step->tp, step->fp, curve->positive_count - step->tp,
                       curve->negative_count - step->fp};
}

#endif
