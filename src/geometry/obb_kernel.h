/* The overlapping rotated boxes of one image. */
#ifndef BE_GEOMETRY_OBB_KERNEL_H
#define BE_GEOMETRY_OBB_KERNEL_H

#include "geometry/iou_type.h"
#include "geometry/spatial_index.h"

/* Starts zeroed. */
typedef struct be_obb_worker {
    be_spatial_index spatial_index;
    struct be_obb_region *objects; /* of one image */
    be_box *search_bounds;
    struct be_obb_pair *pairs; /* of one batch of queries */
    size_t object_capacity, bounds_capacity, pair_capacity;
} be_obb_worker;

/* As be_iou_type.add_image_pairs. */
typedef bool be_obb_kernel(be_overlap_table *table, const be_overlap_request *request, size_t image,
                           be_obb_worker *worker);
BE_DECLARE_KERNEL(be_obb_kernel, be_add_obb_pairs);

#endif
