/* A dataset's skeleton, and the constructor and accessors of be_keypoints. */
#ifndef BE_MODEL_KEYPOINTS_H
#define BE_MODEL_KEYPOINTS_H

#include "base/limits.h"
#include "model/shapes.h"

typedef struct be_skeleton_edge {
    uint32_t from, to; /* keypoint indices, from 0 */
} be_skeleton_edge;

constexpr size_t BE_MAX_SKELETON_EDGES = 4 * (size_t)BE_MAX_KEYPOINTS;

/* What a dataset declares about its keypoints, for all classes. A reader sets the fields that its format
 * provides, with the arrays in the dataset's arena, and checks that every index is below `keypoint_count`. */
typedef struct be_skeleton {
    uint32_t keypoint_count;      /* 0 if undeclared */
    uint32_t observed_count;      /* COCO: of the first object with keypoints, even if skipped; else 0 */
    uint32_t values_per_keypoint; /* in the files: 2, 3, or 0 if undeclared */
    /* Each is NULL or has `keypoint_count` elements. */
    const char *const *names;
    const double *sigmas; /* as declared: the IoU type validates the values */
    const uint32_t *mirror_indices;
    const be_skeleton_edge *edges; /* for drawing */
    size_t edge_count;
    bool is_yolo; /* Ultralytics' default sigmas apply */
} be_skeleton;

/* Copies what a class declares: the count, the names and the edges. */
static inline void be_copy_keypoint_names(be_skeleton *target, const be_skeleton *source) {
    target->keypoint_count = source->keypoint_count;
    target->names = source->names;
    target->edges = source->edges;
    target->edge_count = source->edge_count;
}

/* Whether both have the same number of keypoints under different names. Each has `names`. */
bool be_have_conflicting_names(const be_skeleton *a, const be_skeleton *b);

/* Adds the keypoints of `row`: `count` (at most BE_MAX_KEYPOINTS) points of `stride` (2 or 3) numbers each.
 * Predictions keep only x and y. In ground truth, a pair is labeled unless it is 0, 0 or has a negative
 * value. A number that is out of range makes the record a be_invalid_shape, unless its point is unlabeled.
 * `declared_count` is COCO's num_keypoints or BE_NONE, and `flags` are be_shape_flag values. NULL if memory
 * runs out. */
[[nodiscard]] const be_shape *be_add_keypoints(be_instances *instances, size_t row, const double *numbers,
                                               size_t count, size_t stride, uint32_t declared_count,
                                               uint8_t flags);

/* NULL if the row has no keypoints, or invalid ones. */
static inline const be_keypoints *be_get_keypoints(const be_instances *instances, size_t row) {
    const be_shape *shape = be_get_shape(instances, BE_SHAPE_KEYPOINTS, row);
    return shape && !(shape->flags & BE_SHAPE_INVALID) ? (const be_keypoints *)shape : NULL;
}

typedef enum be_keypoint_encoding : uint8_t {
    BE_KEYPOINTS_DOUBLE,
    BE_KEYPOINTS_FLOAT, /* a prediction whose values are all exact in single precision, as networks write them
                         */
} be_keypoint_encoding;

static inline double be_get_keypoint_value(const be_keypoints *keypoints, size_t index) {
    return keypoints->shape.encoding == BE_KEYPOINTS_FLOAT ? ((const float *)keypoints->values)[index]
                                                           : keypoints->values[index];
}

/* The number of elements of `values` for each point: 3 in ground truth, otherwise 2. */
static inline size_t be_get_keypoint_stride(const be_instances *instances) {
    return instances->is_ground_truth ? 3 : 2;
}

/* The number of an object's keypoints whose visibility is above 0. */
uint32_t be_count_labeled_keypoints(const be_keypoints *keypoints);
/* The bounds, in the file's coordinates, of a prediction's points or of an object's labeled points. */
be_box be_compute_keypoint_bounds(const be_keypoints *keypoints, bool is_ground_truth);
static inline bool be_has_keypoint_boxes(const be_instances *instances) {
    return be_has_shape_boxes(instances, BE_SHAPE_KEYPOINTS);
}

#endif
