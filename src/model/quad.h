/* Rotated boxes and quadrilaterals: the records of BE_SHAPE_QUAD, and the readers' constructors. */
#ifndef BE_MODEL_QUAD_H
#define BE_MODEL_QUAD_H

#include "base/point.h"
#include "model/direction.h"
#include "model/shapes.h"

/* Exact at multiples of 90 degrees, and at radians within rounding error of one. `angle` is finite. */
be_direction be_compute_direction(double angle, be_angle_unit unit);

typedef struct be_rotated_box {
    double center_x, center_y, width, height;
    double angle; /* clockwise on screen, where y points down */
    be_angle_unit unit;
} be_rotated_box;

constexpr size_t BE_ROTATED_BOX_VALUES = 5;
constexpr size_t BE_MAX_ROTATED_BATCH = 64;

/* A quad that is stored as a be_rotated_box: smaller than a be_quad, and its area is exact. It ends after the
 * member that `shape.packing` selects. Objects are never packed, since the fingerprint hashes their bytes. */
typedef struct be_rectangle {
    be_shape shape;
    union {
        double doubles[BE_ROTATED_BOX_VALUES];
        float floats[BE_ROTATED_BOX_VALUES];
        int32_t units[BE_ROTATED_BOX_VALUES];
    };
} be_rectangle;

/* Both constructors give `row`, which may be the next one to be added, a quad with `flags` (be_shape_flag),
 * and set `*bounds` to its axis-aligned bounds in `layout`, which is not scaled; BE_LAYOUT_AUTO is xywh. They
 * fail, without a location in the message, if a value is not finite or exceeds BE_MAX_COORDINATE. */

/* `corners` is x1 y1 ... x4 y4. The obb IoU type checks for self-intersection and zero area. */
[[nodiscard]] bool be_add_quad(be_instances *instances, size_t row, const double corners[static 8],
                               uint8_t flags, be_layout layout, be_box *bounds, boxeval_error *error);
/* Also fails on a negative side. Adds BE_SHAPE_ROTATED for a prediction, and for a non-zero angle. `bounds`
 * may be NULL. */
[[nodiscard]] bool be_add_rotated_box(be_instances *instances, size_t row, const be_rotated_box *box,
                                      uint8_t flags, be_layout layout, be_box *bounds, boxeval_error *error);
/* The same for `count` rows, at most BE_MAX_ROTATED_BATCH. `columns` are in the order of be_rotated_box. */
[[nodiscard]] bool be_add_rotated_boxes(be_instances *instances, size_t first_row,
                                        const double *const columns[static BE_ROTATED_BOX_VALUES],
                                        size_t count, be_angle_unit unit, uint8_t flags, be_layout layout,
                                        be_box *bounds, boxeval_error *error);

BE_INLINE double be_get_rectangle_value(const be_rectangle *record, size_t index) {
    return record->shape.packing == BE_PACKING_DECIMAL ? record->units[index] / BE_PACKED_UNITS_PER_PIXEL
           : record->shape.packing == BE_PACKING_FLOAT ? record->floats[index]
                                                       : record->doubles[index];
}

/* All 0, so with no `unit`, if `shape` is a be_quad. `shape` is not BE_SHAPE_INVALID. */
BE_INLINE be_rotated_box be_get_rotated_box(const be_shape *shape) {
    if (!shape->encoding)
        return (be_rotated_box){};
    const be_rectangle *record = (const be_rectangle *)shape;
    return (be_rotated_box){be_get_rectangle_value(record, 0), be_get_rectangle_value(record, 1),
                            be_get_rectangle_value(record, 2), be_get_rectangle_value(record, 3),
                            be_get_rectangle_value(record, 4), shape->encoding};
}

/* be_compute_box_corners, given the direction `axis` of the angle. */
BE_INLINE void be_rotate_box_corners(const be_rotated_box *box, be_direction axis,
                                     be_point corners[static 4]) {
    const be_point u = {box->width / 2 * axis.cosine, box->width / 2 * axis.sine},
                   v = {-box->height / 2 * axis.sine, box->height / 2 * axis.cosine};
    corners[0] = (be_point){box->center_x - (u.x + v.x), box->center_y - (u.y + v.y)};
    corners[1] = (be_point){box->center_x + (u.x - v.x), box->center_y + (u.y - v.y)};
    corners[2] = (be_point){box->center_x + (u.x + v.x), box->center_y + (u.y + v.y)};
    corners[3] = (be_point){box->center_x - (u.x - v.x), box->center_y - (u.y - v.y)};
}

void be_compute_box_corners(const be_rotated_box *box, be_point corners[static 4]);
/* The corners of either kind of record, in the file's coordinates. */
void be_get_quad_corners(const be_shape *shape, be_point corners[static 4]);

/* The axis-aligned bounds in `layout`, as for the constructors. */
static inline be_box be_compute_corner_bounds(const be_point corners[static 4], be_layout layout) {
    be_point min = corners[0], max = corners[0];
    for (size_t i = 1; i < 4; i++) {
        min = (be_point){BE_MIN(min.x, corners[i].x), BE_MIN(min.y, corners[i].y)};
        max = (be_point){BE_MAX(max.x, corners[i].x), BE_MAX(max.y, corners[i].y)};
    }
    const double width = max.x - min.x, height = max.y - min.y;
    if (layout == BE_LAYOUT_XYXY || layout == BE_LAYOUT_XYXYN)
        return (be_box){min.x, min.y, max.x, max.y};
    if (layout == BE_LAYOUT_CXCYWH || layout == BE_LAYOUT_CXCYWHN)
        return (be_box){min.x + width / 2, min.y + height / 2, width, height};
    return (be_box){min.x, min.y, width, height};
}

#endif
