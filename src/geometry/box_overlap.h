/* The overlap of a prediction and an object. Rounding can change a match, so each rule preserves the
 * floating-point operation order of its reference implementation. */
#ifndef BE_GEOMETRY_BOX_OVERLAP_H
#define BE_GEOMETRY_BOX_OVERLAP_H

#include <math.h>

#include "base/memory.h"
#include "model/box.h"

typedef enum be_overlap_rule : uint8_t {
    BE_OVERLAP_PLAIN,
    BE_OVERLAP_INCLUSIVE, /* both corners are pixels of the box: width and height are 1 larger */
    BE_OVERLAP_FLOAT32,   /* from corners in single precision, with 1e-7 added to the union */
    BE_OVERLAP_EPSILON,   /* with 1e-6 added to the divisor */
    BE_OVERLAP_RULE_COUNT,
} be_overlap_rule;

static inline double be_compute_box_area(const be_box *box) {
    return fabs(box->w * box->h);
}

static inline double be_get_pixel_offset(be_overlap_rule rule) {
    return rule == BE_OVERLAP_INCLUSIVE ? 1 : 0;
}

static inline be_box be_add_pixel_offset(const be_box *box, double pixel_offset) {
    return (be_box){box->x, box->y, box->w + pixel_offset, box->h + pixel_offset};
}

static inline double be_compute_iou_float32(const be_box *a, const be_box *b) {
    const float a_left = (float)a->x, a_top = (float)a->y, b_left = (float)b->x, b_top = (float)b->y;
    const float a_right = (float)(a->x + a->w), a_bottom = (float)(a->y + a->h);
    const float b_right = (float)(b->x + b->w), b_bottom = (float)(b->y + b->h);
    const float w = BE_MIN(a_right, b_right) - BE_MAX(a_left, b_left);
    const float h = BE_MIN(a_bottom, b_bottom) - BE_MAX(a_top, b_top);
    const float area_sum = (a_right - a_left) * (a_bottom - a_top) + (b_right - b_left) * (b_bottom - b_top);
    return w > 0 && h > 0 ? w * h / (area_sum - w * h + 1e-7F) : 0;
}

static inline double be_compute_epsilon_overlap(const be_box *a, const be_box *b, bool is_crowd) {
    const double intersection = be_compute_intersection(a, b);
    return intersection / ((is_crowd ? a->w * a->h : a->w * a->h + b->w * b->h - intersection) + 1e-6);
}

/* The IoU; or with `is_crowd`, the intersection over the area of `prediction`. */
static inline double be_compute_overlap(be_overlap_rule rule, const be_box *prediction, const be_box *object,
                                        bool is_crowd) {
    if (rule == BE_OVERLAP_EPSILON)
        return be_compute_epsilon_overlap(prediction, object, is_crowd);
    if (rule == BE_OVERLAP_FLOAT32 && !is_crowd)
        return be_compute_iou_float32(prediction, object);
    const double pixel_offset = be_get_pixel_offset(rule);
    const be_box a = be_add_pixel_offset(prediction, pixel_offset),
                 b = be_add_pixel_offset(object, pixel_offset);
    if (!is_crowd)
        return be_compute_iou(&a, &b);
    const double intersection = be_compute_intersection(&a, &b);
    return intersection > 0 ? intersection / (a.w * a.h) : 0;
}

#endif
