/* The IoU types of a run without --iou-type. */
#ifndef BE_DETECT_IOU_TYPES_H
#define BE_DETECT_IOU_TYPES_H

#include "model/eval_set.h"

/* Of the rows of one input. */
typedef struct be_shape_statistics {
    size_t row_count;
    size_t shape_counts[BE_SHAPE_KIND_COUNT];
    size_t boxless_count;     /* rows with a shape that is BE_SHAPE_REPLACES_BOX */
    size_t rotated_count;     /* rows with a quad that is BE_SHAPE_ROTATED */
    size_t four_corner_count; /* rows that are stored both as a polygon and as a valid quad */
} be_shape_statistics;

be_shape_statistics be_count_shapes(const be_instances *instances);
/* Whether the predictions could be polygons or rotated boxes, and the objects do not decide. */
bool be_are_corners_ambiguous(const be_shape_statistics *objects, const be_shape_statistics *predictions);
be_iou_types be_detect_iou_types(const be_shape_statistics *objects, const be_shape_statistics *predictions);

#endif
