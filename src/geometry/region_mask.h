/* The union of an image's rectangular regions, as a summed-area table over their distinct edges. Its size
 * does not depend on the image's. */
#ifndef BE_GEOMETRY_REGION_MASK_H
#define BE_GEOMETRY_REGION_MASK_H

#include <stddef.h>

/* Integer coordinates, so that every area is exact. */
typedef struct be_pixel_bounds {
    double left, top, right, bottom;
} be_pixel_bounds;

/* Initialize with {}. Reusable across images. */
typedef struct be_region_mask {
    double *x_edges, *y_edges; /* ascending */
    double *areas;             /* [y * x_count + x]: the covered area left of and above that corner */
    size_t x_count, y_count, x_capacity, y_capacity, area_capacity;
} be_region_mask;

/* Needs memory quadratic in `count`, which must be positive. False if allocation fails. */
[[nodiscard]] bool be_fill_region_mask(be_region_mask *mask, const be_pixel_bounds *regions, size_t count);
double be_measure_covered_area(const be_region_mask *mask, be_pixel_bounds rectangle);
void be_region_mask_free(be_region_mask *mask);

#endif
