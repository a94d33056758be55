/* An evaluation's matches as binary decisions, at the box level and at the image level. */
#ifndef BE_ANALYSIS_THRESHOLDS_DETECTIONS_H
#define BE_ANALYSIS_THRESHOLDS_DETECTIONS_H

#include "analysis/thresholds/threshold_curve.h"
#include "metrics/evaluation.h"

typedef struct be_detection_curves {
    be_threshold_curve by_level[BE_LEVEL_COUNT];
} be_detection_curves;

typedef struct be_detections {
    const be_evaluation *evaluation;
    bool has_objects; /* false for a background-only test set */
    be_detection_curves *classes;
    /* The boxes of every class; each pair of an image and a class that has objects. */
    be_detection_curves pooled;
    be_arena arena;
} be_detections;

/* The caller frees `detections` also on failure, and before the evaluation. */
[[nodiscard]] bool be_compute_detection_curves(be_detections *detections, const be_evaluation *evaluation,
                                               boxeval_error *error);
void be_detections_free(be_detections *detections);

/* Whether the pooled image-level counts include a class. One without objects would only add true negatives,
 * unless no class has any. */
static inline bool be_is_pooled_class(const be_detections *detections, size_t class_index) {
    return !detections->has_objects || be_get_object_count(detections->evaluation, class_index);
}

#endif
