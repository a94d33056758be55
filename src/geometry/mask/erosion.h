/* The boundary of a mask: the mask minus its erosion by a square. */
#ifndef BE_GEOMETRY_MASK_EROSION_H
#define BE_GEOMETRY_MASK_EROSION_H

#include "geometry/mask/runs.h"

/* Reusable memory. Initialize with {}. */
typedef struct be_erosion_buffers {
    struct be_eroded_column *columns;
    uint32_t *gaps;
    size_t column_capacity, gap_count, gap_capacity;
    bool failed;
} be_erosion_buffers;

/* 2% of the image's diagonal, rounded half to even, and at least 1. */
uint32_t be_compute_boundary_radius(be_mask_size size);

/* Otherwise the erosion is empty, and the mask is its own boundary. */
static inline bool be_may_have_interior(const be_mask_extent *extent, uint32_t radius) {
    return BE_MIN(extent->right - extent->left, extent->bottom - extent->top) > 2 * radius;
}

/* The square's side is 2 * `radius` + 1, and outside the image is background. `extent` is that of `mask`.
 * Sets `*area` to the boundary's pixel count. False if memory runs out. */
[[nodiscard]] bool be_compute_boundary(be_runs *boundary, uint32_t *area, const be_runs *mask,
                                       const be_mask_extent *extent, uint32_t radius,
                                       be_erosion_buffers *buffers);
void be_erosion_buffers_free(be_erosion_buffers *buffers);

#endif
