/* The accuracy of each keypoint: PCK and end-point error as MMPose defines them, and the error classes of
 * Ronchi and Perona (ICCV 2017). */
#ifndef BE_ANALYSIS_ERRORS_KEYPOINT_ERRORS_H
#define BE_ANALYSIS_ERRORS_KEYPOINT_ERRORS_H

#include "metrics/evaluation.h"

constexpr double BE_KEYPOINT_PAIRING_OKS = 0.1;
constexpr double BE_PCK_THRESHOLD = 0.05; /* of the longer side of the object's box */

typedef enum be_keypoint_class : uint8_t {
    BE_KEYPOINT_GOOD,
    BE_KEYPOINT_JITTER,
    BE_KEYPOINT_INVERSION, /* it is on its mirror keypoint */
    BE_KEYPOINT_SWAP,      /* it is on another object */
    BE_KEYPOINT_MISS,
    BE_KEYPOINT_CLASS_COUNT,
} be_keypoint_class;

extern const char *const be_keypoint_class_names[BE_KEYPOINT_CLASS_COUNT];

typedef struct be_keypoint_accuracy {
    const char *name;
    size_t labeled_count, class_counts[BE_KEYPOINT_CLASS_COUNT]; /* among the matched objects */
    size_t unmatched_object_count; /* in which it is labeled; in the total, all of them */
    double pck, mean_error;        /* NaN if undefined; the error is in pixels */
} be_keypoint_accuracy;

typedef struct be_keypoint_errors {
    be_keypoint_accuracy *keypoints;
    size_t keypoint_count;      /* 0 for other IoU types */
    be_keypoint_accuracy total; /* its `pck` is the mean of the keypoints' */
    size_t matched_object_count;
    bool has_mirrors; /* otherwise no inversion can be detected */
} be_keypoint_errors;

[[nodiscard]] bool be_analyze_keypoints(be_keypoint_errors *errors, const be_evaluation *evaluation,
                                        be_arena *arena, boxeval_error *error);

#endif
