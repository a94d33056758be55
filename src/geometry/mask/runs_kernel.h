/* The loops over runs that are compiled for each instruction set. */
#ifndef BE_GEOMETRY_MASK_RUNS_KERNEL_H
#define BE_GEOMETRY_MASK_RUNS_KERNEL_H

#include "geometry/mask/runs.h"

typedef be_mask_extent be_extent_kernel(const be_runs *runs);
BE_DECLARE_KERNEL(be_extent_kernel, be_measure_runs);

typedef uint32_t be_intersection_kernel(const be_runs *a, const be_runs *b);
BE_DECLARE_KERNEL(be_intersection_kernel, be_intersect_runs);

#endif
