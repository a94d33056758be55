/* The quad of a row of an evaluation set. */
#ifndef BE_GEOMETRY_PIXEL_QUAD_H
#define BE_GEOMETRY_PIXEL_QUAD_H

#include "geometry/iou_type.h"
#include "model/quad.h"

/* The corners in pixels of a row of `instances`, the objects or the predictions of `eval_set`: those of its
 * quad or, without a valid one, of its box. */
void be_get_pixel_quad(const be_eval_set *eval_set, const be_instances *instances, size_t row,
                       be_point corners[static 4]);

/* Whether `shape` is a rectangle in pixels; scaling the axes of a normalized one shears it. */
static inline bool be_is_pixel_rectangle(const be_shape *shape) {
    return shape && shape->encoding && !(shape->flags & BE_SHAPE_NORMALIZED);
}

static inline bool be_uses_rectangles(const be_eval_set *eval_set) {
    return eval_set->overlaps->params.use_rectangles || eval_set->overlaps->params.use_probiou;
}

/* For a loop that is at `row`. */
static inline void be_prefetch_quad(const be_instances *instances, size_t row) {
    be_prefetch_shape(instances, BE_SHAPE_QUAD, row + 24, sizeof(be_rectangle));
}

#endif
