/* Optimal LRP (Oksuz et al., "One Metric to Measure Them All", TPAMI 2021), at the operating IoU t. Over the
 * prefixes of a class's ranking, it is the first minimum of
 *
 *     (the sum over TP of (1 - IoU) / (1 - t) + FP + FN) / (TP + FP + FN). */
#ifndef BE_ANALYSIS_THRESHOLDS_LRP_H
#define BE_ANALYSIS_THRESHOLDS_LRP_H

#include "metrics/evaluation.h"

/* The indices of be_lrp.values. */
enum : size_t {
    BE_LRP_TOTAL,
    BE_LRP_LOCALIZATION, /* the mean 1 - IoU of the true positives */
    BE_LRP_FP,           /* 1 - precision */
    BE_LRP_FN,           /* 1 - recall */
    BE_LRP_CONFIDENCE,   /* the score at the minimum; undefined for the mean */
    BE_LRP_VALUE_COUNT
};

typedef struct be_lrp {
    double values[BE_LRP_VALUE_COUNT]; /* NaN if undefined */
} be_lrp;

/* As in JSON. */
extern const char *const be_lrp_names[BE_LRP_VALUE_COUNT];

/* Fills an element of `classes` for each class. `mean` skips undefined values. False if memory runs out. */
[[nodiscard]] bool be_compute_lrp(be_lrp *mean, be_lrp *classes, const be_evaluation *evaluation);

#endif
