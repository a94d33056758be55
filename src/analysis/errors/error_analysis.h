/* All the error analyses of one evaluation. */
#ifndef BE_ANALYSIS_ERRORS_ERROR_ANALYSIS_H
#define BE_ANALYSIS_ERRORS_ERROR_ANALYSIS_H

#include "analysis/errors/calibration.h"
#include "analysis/errors/confusion.h"
#include "analysis/errors/keypoint_errors.h"
#include "analysis/errors/label_issues.h"
#include "analysis/errors/tide.h"

typedef struct be_error_analysis {
    const be_evaluation *evaluation;
    be_tide tide;
    be_confusion confusion;
    be_error_labels labels; /* at or above the operating confidence */
    be_label_issues label_issues;
    be_calibration calibration;
    be_keypoint_errors keypoint_errors;
    be_arena arena;
} be_error_analysis;

/* The caller frees `analysis` even on failure. */
[[nodiscard]] bool be_analyze_errors(be_error_analysis *analysis, const be_evaluation *evaluation,
                                     boxeval_error *error);
void be_error_analysis_free(be_error_analysis *analysis);

#endif
