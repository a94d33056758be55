/* Masks that are not stored as COCO's column-major runs: row-major runs, and bitmaps. */
#ifndef BE_GEOMETRY_MASK_ROW_MAJOR_H
#define BE_GEOMETRY_MASK_ROW_MAJOR_H

#include "geometry/mask/runs.h"

/* `transposed` has the row-major runs of a region, so its height is the region's width. The region starts at
 * `left` and `top`, and lies within `size`. Fails over BE_MAX_MASK_RUNS. */
[[nodiscard]] bool be_transpose_runs(be_runs *runs, be_mask_size size, const be_runs *transposed,
                                     uint32_t left, uint32_t top, boxeval_error *error);

/* One byte per pixel, which is foreground unless it is 0. */
typedef struct be_mask_bitmap {
    const uint8_t *pixels;
    be_mask_size size;
    ptrdiff_t row_stride, column_stride;
} be_mask_bitmap;

/* Reads the bitmap in memory order. Fails over BE_MAX_MASK_RUNS. */
[[nodiscard]] bool be_encode_bitmap(be_runs *runs, const be_mask_bitmap *bitmap, be_runs *scratch,
                                    boxeval_error *error);
/* Writes a column-major bitmap of 0 and 1. */
void be_decode_bitmap(const be_runs *runs, uint8_t *pixels);

#endif
