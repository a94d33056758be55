/* Polygons to runs, with exactly the pixels that pycocotools gives. */
#ifndef BE_GEOMETRY_MASK_POLYGON_H
#define BE_GEOMETRY_MASK_POLYGON_H

#include "geometry/mask/runs.h"

/* As in be_polygons, each part in `values` is its vertex count, then x and y of each vertex. */
typedef struct be_polygon_list {
    const double *values;
    size_t value_count;
    double x_scale, y_scale; /* to pixels */
} be_polygon_list;

/* The offset in `values` of the part after the one at `offset`. */
static inline size_t be_skip_polygon_part(const double *values, size_t offset) {
    return offset + 1 + 2 * (size_t)values[offset];
}

/* Fails for a coordinate that is not finite, or a coordinate or vertex count over its limit. */
[[nodiscard]] bool be_check_polygons(const be_polygon_list *polygons, boxeval_error *error);

/* The union of the parts, which be_check_polygons accepted. Fails over BE_MAX_MASK_RUNS. */
[[nodiscard]] bool be_rasterize_polygons(be_runs *runs, be_mask_size size, const be_polygon_list *polygons,
                                         boxeval_error *error);
/* The same for the columns from `left` up to but excluding `right`; all others are background. */
[[nodiscard]] bool be_rasterize_polygon_columns(be_runs *runs, be_mask_size size,
                                                const be_polygon_list *polygons, uint32_t left,
                                                uint32_t right, boxeval_error *error);

/* The bounds of the vertices, scaled. All 0 if there are none. */
be_box be_compute_polygon_bounds(const be_polygon_list *polygons);

#endif
