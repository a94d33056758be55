/* Confidence calibration: the expected calibration error (ECE) for detections. */
#ifndef BE_ANALYSIS_ERRORS_CALIBRATION_H
#define BE_ANALYSIS_ERRORS_CALIBRATION_H

#include "metrics/evaluation.h"

#define BE_CALIBRATION_BIN_COUNT 10

typedef struct be_calibration_bin {
    double low, high; /* `high` is inclusive only in the last bin */
    size_t count;
    double mean_score, precision; /* NaN in an empty bin */
} be_calibration_bin;

/* Computed from the true and false positives at the operating IoU. If there are none, or a score is outside
 * 0..1, the bins are empty and the errors are NaN. */
typedef struct be_calibration {
    double ece, mce;  /* the weighted mean and the maximum of |precision - mean_score| */
    double min_score; /* `ece` and `mce` depend on it */
    double iou;
    size_t count;
    be_calibration_bin bins[BE_CALIBRATION_BIN_COUNT];
} be_calibration;

be_calibration be_compute_calibration(const be_evaluation *evaluation);

#endif
