/* CVAT's skeleton labels, and the keypoints of the <skeleton> being read. */
#ifndef BE_FORMATS_XML_CVAT_SKELETONS_H
#define BE_FORMATS_XML_CVAT_SKELETONS_H

#include "model/dataset.h"

typedef struct be_cvat_skeleton_label be_cvat_skeleton_label;

/* Initialize with {}. */
typedef struct be_cvat_skeletons {
    be_intern label_names;
    be_cvat_skeleton_label *labels;
    size_t label_capacity;
    uint32_t current_label;
    double *points; /* x, y and visibility of each */
    size_t point_count, point_capacity;
} be_cvat_skeletons;

/* A label's keypoints are numbered in order of first appearance: in its <svg>, which is the order of CVAT's
 * COCO and YOLO exports, then among its sublabels, then in a shape. */
[[nodiscard]] bool be_read_skeleton_svg(be_cvat_skeletons *skeletons, const char *label, const char *svg,
                                        boxeval_error *error);
[[nodiscard]] bool be_declare_skeleton_point(be_cvat_skeletons *skeletons, const char *label,
                                             const char *point_name, boxeval_error *error);

/* Resets `points` to the label's keypoints, all unlabeled. */
[[nodiscard]] bool be_start_skeleton(be_cvat_skeletons *skeletons, const char *label, boxeval_error *error);
/* Sets one keypoint from the `attributes` of a <points> element and its `position`. */
[[nodiscard]] bool be_set_skeleton_point(be_cvat_skeletons *skeletons, const char **attributes,
                                         const double position[2], boxeval_error *error);
/* The left, top, right and bottom of the labeled points; zeros if there are none. */
void be_compute_skeleton_corners(const be_cvat_skeletons *skeletons, double corners[4]);

/* Fills dataset->skeleton, if the file has exactly one skeleton label. */
[[nodiscard]] bool be_declare_cvat_skeleton(const be_cvat_skeletons *skeletons, be_dataset *dataset,
                                            boxeval_error *error);
void be_cvat_skeletons_free(be_cvat_skeletons *skeletons);

#endif
