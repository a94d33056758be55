/* Object keypoint similarity (OKS), as pycocotools 2.0.11 computes it. Every `eval_set` here is a view of the
 * keypoints IoU type, and every `instances` are its objects or its predictions. */
#ifndef BE_GEOMETRY_OKS_H
#define BE_GEOMETRY_OKS_H

#include <float.h>

#include "base/exponential.h"
#include "geometry/iou_type.h"

/* The area of an object whose file states none, relative to its box, as in xtcocotools and Ultralytics. */
constexpr double BE_POSE_AREA_FACTOR = 0.53;

/* What `be_overlaps.state` points to. */
typedef struct be_pose_state {
    be_skeleton skeleton;  /* see be_resolve_skeleton */
    const double *weights; /* be_compute_sigma_weight of each sigma */
    double max_sigma;
    /* By is_ground_truth: --pred-layout or --gt-layout declares the input's keypoints to be normalized. */
    bool is_normalized[2];
} be_pose_state;

static inline const be_pose_state *be_get_pose_state(const be_eval_set *eval_set) {
    return eval_set->overlaps->state;
}

/* The keypoints of one row. `keypoints` is NULL if the row has none, or is an object with none labeled;
 * otherwise it has the skeleton's count. */
typedef struct be_pose {
    const be_keypoints *keypoints;
    bool is_ground_truth;
    double scale_x, scale_y; /* from the file's coordinates to pixels */
} be_pose;

typedef struct be_pose_point {
    double x, y;     /* in pixels */
    bool is_labeled; /* always true for a prediction */
} be_pose_point;

be_pose be_get_pose(const be_eval_set *eval_set, const be_instances *instances, size_t row);

BE_INLINE be_pose_point be_get_pose_point(const be_pose *pose, size_t index) {
    const be_keypoints *keypoints = pose->keypoints;
    if (pose->is_ground_truth) {
        const double *values = keypoints->values + 3 * index;
        return (be_pose_point){values[0] * pose->scale_x, values[1] * pose->scale_y, values[2] > 0};
    }
    return (be_pose_point){be_get_keypoint_value(keypoints, 2 * index) * pose->scale_x,
                           be_get_keypoint_value(keypoints, 2 * index + 1) * pose->scale_y, true};
}

/* be_compute_keypoint_bounds in pixels. */
be_box be_compute_pose_bounds(const be_pose *pose);

/* The exponent of a keypoint's similarity is the product of these two and the squared distance. */
BE_INLINE double be_compute_sigma_weight(double sigma) {
    return 1 / (8 * sigma * sigma);
}

BE_INLINE double be_compute_area_weight(double area) {
    return 1 / (area + DBL_EPSILON);
}

/* The similarity of two points that are `dx` and `dy` apart, on an object of `area`. */
BE_INLINE double be_compute_keypoint_similarity(double dx, double dy, double sigma, double area) {
    return be_compute_exp(
        -((dx * dx + dy * dy) * be_compute_sigma_weight(sigma) * be_compute_area_weight(area)));
}

/* The region in which every point matches an object without labeled keypoints: nine times its `box`. */
static inline be_box be_get_unlabeled_region(const be_box *box) {
    return (be_box){box->x - box->w, box->y - box->h, 3 * box->w, 3 * box->h};
}

/* For vector loops, a pose is compared as an array of blocks. */
constexpr size_t BE_POSE_BLOCK_POINTS = 4;

typedef struct be_query_block {
    double x[BE_POSE_BLOCK_POINTS], y[BE_POSE_BLOCK_POINTS]; /* an unlabeled point is infinitely far */
} be_query_block;

/* Each point is the box from `low` to `high`, which has an extent only in be_get_unlabeled_region. */
typedef struct be_target_block {
    be_query_block low, high;
    double sigma_weights[BE_POSE_BLOCK_POINTS];
    double labels[BE_POSE_BLOCK_POINTS]; /* 1 if the point counts, else 0 */
    double area_weight;
} be_target_block;

static inline size_t be_count_pose_blocks(const be_eval_set *eval_set) {
    return (be_get_pose_state(eval_set)->skeleton.keypoint_count + BE_POSE_BLOCK_POINTS - 1) /
           BE_POSE_BLOCK_POINTS;
}

/* Both write be_count_pose_blocks `blocks`. A query has keypoints; a target is the object at row `object`. */
void be_init_oks_query(be_query_block *blocks, const be_eval_set *eval_set, be_pose pose);
void be_init_oks_target(be_target_block *blocks, const be_eval_set *eval_set, be_pose pose, size_t object);

typedef double be_oks_kernel(const be_query_block *query, const be_target_block *target, size_t block_count,
                             double min_oks);
BE_DECLARE_KERNEL(be_oks_kernel, be_compute_oks);

/* May be 0 in place of a value below `min_oks`. An unlabeled point of `query` has a similarity of 0. */
static inline double be_compute_oks(const be_eval_set *eval_set, const be_query_block *query,
                                    const be_target_block *target, double min_oks) {
    return BE_CHOOSE_KERNEL(be_compute_oks, eval_set->overlaps->runtime.isa)(
        query, target, be_count_pose_blocks(eval_set), min_oks);
}

#endif
