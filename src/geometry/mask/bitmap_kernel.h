/* The scanner of bitmaps. */
#ifndef BE_GEOMETRY_MASK_BITMAP_KERNEL_H
#define BE_GEOMETRY_MASK_BITMAP_KERNEL_H

#include "geometry/mask/runs.h"

/* Appends the transitions of `length` pixels that are `stride` bytes apart and numbered from `first_index`.
 * `runs` has capacity for them, and an odd count while the last pixel scanned is foreground. */
typedef void be_pixel_kernel(be_runs *runs, const uint8_t *pixels, ptrdiff_t stride, uint32_t first_index,
                             uint32_t length);
BE_DECLARE_KERNEL(be_pixel_kernel, be_scan_pixels);

#endif
