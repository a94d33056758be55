/* The rasterizer of one polygon. */
#ifndef BE_GEOMETRY_MASK_POLYGON_KERNEL_H
#define BE_GEOMETRY_MASK_POLYGON_KERNEL_H

#include "geometry/mask/runs.h"

typedef struct be_rasterizer {
    be_runs *runs;
    double x_scale, y_scale;
    int32_t left, right;   /* the requested columns */
    size_t crossing_count; /* of all parts so far */
} be_rasterizer;

/* Appends the transitions of a part of 1 or more vertices to those of the earlier parts. False if memory runs
 * out, or `crossing_count` exceeds BE_MAX_MASK_RUNS. */
typedef bool be_polygon_kernel(be_rasterizer *state, const double *vertices, size_t vertex_count);
BE_DECLARE_KERNEL(be_polygon_kernel, be_append_polygon_part);

#endif
