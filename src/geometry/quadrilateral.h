/* Plane geometry of quadrilaterals: exact intersection, enclosing rectangles and ProbIoU. */
#ifndef BE_GEOMETRY_QUADRILATERAL_H
#define BE_GEOMETRY_QUADRILATERAL_H

#include "geometry/box_vector.h"
#include "model/quad.h"

constexpr double BE_MAX_SLOPE = 1e30; /* a steeper side counts as vertical, which keeps products finite */
constexpr double BE_AREA_TOLERANCE = 1e-12; /* relative; makes nested and disjoint pairs exact */

BE_INLINE be_point be_subtract_points(be_point a, be_point b) {
    return (be_point){a.x - b.x, a.y - b.y};
}

BE_INLINE double be_compute_cross(be_point a, be_point b) {
    return a.x * b.y - a.y * b.x;
}

/* Positive if the corners are clockwise on screen. */
BE_INLINE double be_compute_signed_area(const be_point corners[static 4]) {
    return be_compute_cross(be_subtract_points(corners[2], corners[0]),
                            be_subtract_points(corners[3], corners[1])) /
           2;
}

/* The error of a cross product of sides that is due to the rounding of the corners. */
BE_INLINE double be_compute_cross_tolerance(const be_point corners[static 4]) {
    const be_box bounds = be_compute_corner_bounds(corners, BE_LAYOUT_XYWH);
    return 4 * DBL_EPSILON *
           ((fabs(bounds.x) + bounds.w) * bounds.h + (fabs(bounds.y) + bounds.h) * bounds.w);
}

/* The corners are clockwise on screen. */
typedef struct be_quadrilateral {
    be_point corners[4];
    double area; /* 0 if it is within the corners' rounding error of 0 */
} be_quadrilateral;

bool be_is_self_intersecting(const be_point corners[static 4]);
/* `corners` may have either winding, and must not be self-intersecting. */
BE_INLINE be_quadrilateral be_make_quadrilateral(const be_point corners[static 4]) {
    const double area = be_compute_signed_area(corners);
    return (be_quadrilateral){
        {corners[0], area < 0 ? corners[3] : corners[1], corners[2], area < 0 ? corners[1] : corners[3]},
        fabs(area) > be_compute_cross_tolerance(corners) ? fabs(area) : 0};
}

/* The enclosing rectangle of minimum area. */
be_quadrilateral be_compute_min_area_rectangle(const be_point corners[static 4]);

/* Each side of a quadrilateral as y + slope * (x - left) on left..right. */
typedef struct be_sides {
    double left[4], right[4], y[4], slope[4];
    double sign[4]; /* 1 if the side runs to the right, else -1 */
    double area;
} be_sides;

BE_INLINE void be_init_sides(be_sides *restrict sides, const be_quadrilateral *restrict polygon) {
    const be_doubles zero = {};
    sides->area = polygon->area;
    for (size_t first = 0; first < 4; first += BE_VECTOR_DOUBLES) {
        be_doubles x = {}, y = {}, next_x = {}, next_y = {};
        for (size_t i = 0; i < BE_VECTOR_DOUBLES; i++) {
            const be_point start = polygon->corners[first + i], end = polygon->corners[(first + i + 1) % 4];
            x[i] = start.x, y[i] = start.y, next_x[i] = end.x, next_y[i] = end.y;
        }
        const be_longs is_reversed = next_x < x;
        const be_doubles left = be_select_doubles(is_reversed, next_x, x),
                         right = be_select_doubles(is_reversed, x, next_x),
                         left_y = be_select_doubles(is_reversed, next_y, y),
                         rise = be_select_doubles(is_reversed, y, next_y) - left_y,
                         max_rise = (right - left) * BE_MAX_SLOPE;
        const be_doubles slope = be_select_doubles((rise < max_rise) & (-rise < max_rise),
                                                   rise / (right - left), zero),
                         sign = be_select_doubles(is_reversed, zero - 1, zero + 1);
        memcpy(sides->left + first, &left, sizeof left);
        memcpy(sides->right + first, &right, sizeof right);
        memcpy(sides->y + first, &left_y, sizeof left_y);
        memcpy(sides->slope + first, &slope, sizeof slope);
        memcpy(sides->sign + first, &sign, sizeof sign);
    }
}

/* The area of the intersection. Both areas must be positive.
 * A polygon is the signed sum of the regions below its sides, so the area of an intersection is -1/2 times
 * the signed sum, over pairs of sides, of the integral of their vertical distance. Unlike clipping, this has
 * no branches, and no special case for collinear sides or a reflex corner. */
BE_INLINE double be_intersect_quadrilaterals(const be_sides *a, const be_sides *b) {
    double sums[4] = {};
    for (size_t i = 0; i < 4; i++)
#pragma GCC unroll 1
        for (size_t j = 0; j < 4; j++) {
            const double left = BE_MAX(a->left[i], b->left[j]), right = BE_MIN(a->right[i], b->right[j]);
            const double width = BE_MAX(right, left) - left;
            const double start =
                (a->y[i] - b->y[j]) + (a->slope[i] * (left - a->left[i]) - b->slope[j] * (left - b->left[j]));
            const double end = start + (a->slope[i] - b->slope[j]) * width, total = fabs(start) + fabs(end);
            const double crossing = start * end - fabs(start * end); /* 0 unless the sides cross */
            sums[j] += a->sign[i] * b->sign[j] * width * (total + crossing / (total + DBL_MIN));
        }
    const double area = ((sums[0] + sums[1]) + (sums[2] + sums[3])) / -4;
    const double max_area = BE_MIN(a->area, b->area);
    return area >= max_area * (1 - BE_AREA_TOLERANCE) ? max_area
           : area > max_area * BE_AREA_TOLERANCE      ? area
                                                      : 0;
}

/* ProbIoU (Llerena et al., 2021) of two rectangles of positive area. It may be slightly negative. */
double be_compute_probiou(const be_quadrilateral *a, const be_quadrilateral *b);
/* Two rectangles have a ProbIoU below `min_probiou` if their axis-aligned bounds are disjoint after scaling
 * by the result about their centers. */
double be_get_probiou_bounds_scale(double min_probiou);

#endif
