/* Likely label errors and the images with the most errors, at the operating point. */
#ifndef BE_ANALYSIS_ERRORS_LABEL_ISSUES_H
#define BE_ANALYSIS_ERRORS_LABEL_ISSUES_H

#include "analysis/errors/error_types.h"

typedef struct be_image_errors {
    uint32_t image, tp, fp, fn;
} be_image_errors;

/* Prediction rows, by descending score. */
typedef struct be_row_list {
    uint32_t *rows;
    size_t count;
} be_row_list;

typedef struct be_label_issues {
    be_image_errors *worst_images; /* all that have an error, by descending fp + fn */
    size_t worst_image_count;
    be_row_list hard_negatives; /* on background */
    /* Scores in these two lists are at least the median true positive score of their class. */
    be_row_list missing_labels; /* on background */
    be_row_list wrong_labels;   /* on an unmatched object of another class: their paired row */
} be_label_issues;

/* `labels` come from be_classify_errors with be_get_operating_confidence as min_score. `arena` owns the
 * result. */
[[nodiscard]] bool be_find_label_issues(be_label_issues *issues, const be_evaluation *evaluation,
                                        const be_error_labels *labels, be_arena *arena, boxeval_error *error);

#endif
