/* The error type of every prediction and object, as TIDE defines it (Bolya et al., ECCV 2020). */
#ifndef BE_ANALYSIS_ERRORS_ERROR_TYPES_H
#define BE_ANALYSIS_ERRORS_ERROR_TYPES_H

#include "metrics/evaluation.h"

typedef enum be_error_type {
    /* The six error types. An unmatched object has one of the first two if such an error refers to it. */
    BE_LABEL_CLASSIFICATION,
    BE_LABEL_LOCALIZATION,
    BE_LABEL_BOTH,
    BE_LABEL_DUPLICATE,
    BE_LABEL_BACKGROUND,
    BE_LABEL_MISSED, /* objects only */

    BE_LABEL_CORRECT,
    BE_LABEL_LOW_SCORE, /* an object matched only below the operating confidence */
    /* Instances with the last two labels are not counted. */
    BE_LABEL_IGNORED,  /* an ignored object, or a prediction that matches one */
    BE_LABEL_EXCLUDED, /* by max_dets, the protocol or min_score */
    BE_LABEL_COUNT,
} be_error_type;

#define BE_ERROR_TYPE_COUNT (BE_LABEL_MISSED + 1)

typedef struct be_error_type_info {
    const char *name, *description;
} be_error_type_info;

extern const be_error_type_info be_error_type_infos[BE_LABEL_COUNT];

/* One label for each prediction, or for each object. */
typedef struct be_error_label_column {
    uint8_t *type;        /* be_error_type */
    uint32_t *paired_row; /* the object or prediction row that the label refers to, or BE_NONE */
} be_error_label_column;

typedef struct be_error_labels {
    be_error_label_column predictions, objects;
} be_error_labels;

/* Classifies the matches of `evaluation` at the operating IoU. Predictions below `min_score` are excluded:
 * pass -INFINITY for all, or be_get_operating_confidence for those at the operating point. The caller frees
 * `labels` even on failure. */
[[nodiscard]] bool be_classify_errors(be_error_labels *labels, const be_evaluation *evaluation,
                                      double min_score, boxeval_error *error);
void be_error_labels_free(be_error_labels *labels);

constexpr size_t BE_ERROR_MASK_BITS = 16;

/* The labels of one prediction, with a bit for each IoU threshold. An excluded prediction has no bit set. */
typedef struct be_error_masks {
    uint16_t errors[BE_LABEL_MISSED]; /* by type */
    uint16_t tp;
    uint16_t ignored; /* an error that a crowd, or a non-exhaustively annotated class, excludes from AP */
    uint16_t fixed;   /* the first classification or localization error that refers to an unmatched object */
} be_error_masks;

typedef struct be_threshold_errors {
    /* The types of the objects before matching, and the object of each fixed classification error. */
    be_error_labels labels;
    be_error_masks *masks;  /* of each prediction */
    uint16_t *missed_masks; /* of each object */
} be_threshold_errors;

/* Classifies errors at up to BE_ERROR_MASK_BITS `thresholds` of `params`, as tidecv does: each unmatched
 * prediction within max_dets gets a type. `params` has one area range, and the run that produced `matches`
 * filled its `matched_lanes`. The caller frees `errors` even on failure. */
[[nodiscard]] bool be_classify_errors_at_thresholds(be_threshold_errors *errors, const be_eval_set *eval_set,
                                                    const be_match_params *params, be_span thresholds,
                                                    const be_match_store *matches, const be_runtime *runtime,
                                                    boxeval_error *error);
void be_threshold_errors_free(be_threshold_errors *errors);

/* The IoU of `prediction` and `object`; for a crowd, the intersection over the prediction's area. NaN if
 * either is BE_NONE. */
double be_get_matched_overlap(const be_evaluation *evaluation, uint32_t prediction, uint32_t object);

/* The maximum overlap of a background error at the threshold `iou`. */
static inline double be_get_background_iou(double iou) {
    return BE_MIN(BE_BACKGROUND_IOU, iou);
}

/* Whether TIDE's fix can convert an error of this `type` to a true positive. */
static inline bool be_is_fixable_error(unsigned type) {
    return type == BE_LABEL_CLASSIFICATION || type == BE_LABEL_LOCALIZATION;
}

#endif
