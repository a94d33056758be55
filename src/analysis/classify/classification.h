/* A classifier's confusion matrix and metrics. */
#ifndef BE_ANALYSIS_CLASSIFY_CLASSIFICATION_H
#define BE_ANALYSIS_CLASSIFY_CLASSIFICATION_H

#include "analysis/thresholds/objective.h"
#include "formats/classifier/classification_data.h"

typedef struct be_label_pair_count {
    uint32_t true_class, predicted_class;
    size_t count;
} be_label_pair_count;

/* The classes of a binary classification. */
enum {
    BE_POSITIVE_CLASS,
    BE_NEGATIVE_CLASS
};

/* Start from {.goal = the objective, .threshold = an explicit threshold or NaN}. */
typedef struct be_classification {
    be_objective objective;
    double threshold;   /* NaN if predictions come from the labels or the argmax */
    bool was_optimized; /* the threshold was optimized for the objective */

    bool is_binary;
    const char *const *names;
    size_t class_count;
    double sample_count;
    be_label_pair_count *pairs; /* the nonzero matrix cells, by true and then predicted class */
    size_t pair_count;

    be_binary_metrics metrics;                /* of the positive class; or else the macro means */
    be_binary_metrics *classes;               /* one-vs-rest */
    be_binary_metrics macro, micro, weighted; /* their accuracy is the overall accuracy */

    /* With scores: one for each class, or only the positive one's. */
    be_threshold_curve *curves;
    size_t curve_count;
    be_threshold_curve pooled; /* where there are several */

    be_notes notes;
    be_arena arena;
} be_classification;

/* Fills in the metrics from the names, the pairs and any curves. */
[[nodiscard]] bool be_compute_classification(be_classification *result, boxeval_error *error);
/* The same from a binary classifier's counts. The names are borrowed. */
[[nodiscard]] bool be_compute_binary_classification(be_classification *result, const char *positive,
                                                    const char *negative, be_counts counts,
                                                    boxeval_error *error);
void be_classification_free(be_classification *result);

/* Moves the scores of the rows where `labels` equals `label` to the front. The result borrows `scores`. */
be_binary_samples be_partition_scores(double *scores, const uint32_t *labels, size_t count, uint32_t label);

/* "TP,FN,FP,TN". */
[[nodiscard]] bool be_parse_counts(be_counts *counts, const char *text, boxeval_error *error);

#endif
