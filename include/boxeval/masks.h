/* Operations on lists of masks, with the results of pycocotools.mask. A mask may have any format except
 * BOXEVAL_MASK_NONE, and polygons need its `height` and `width`. `options` may be NULL; a large list uses its
 * threads. */
#ifndef BOXEVAL_MASKS_H
#define BOXEVAL_MASKS_H

#include <boxeval/shapes.h>

/* The compressed RLE of each mask, followed by "\n". Free the text with boxeval_text_free. */
BOXEVAL_API char *boxeval_encode_masks(const boxeval_mask *masks, size_t count,
                                       const boxeval_options *options, boxeval_error *error);

/* Writes a column-major bitmap of 0 and 1 for each mask. The masks must have one size, and `pixels` has
 * count * height * width bytes. */
BOXEVAL_API bool boxeval_decode_masks(const boxeval_mask *masks, size_t count, uint8_t *pixels,
                                      const boxeval_options *options, boxeval_error *error);

/* Writes each mask's pixel count to `areas`, and the left, top, width and height of its tight box to `boxes`.
 * Either may be NULL. */
BOXEVAL_API bool boxeval_measure_masks(const boxeval_mask *masks, size_t count, uint32_t *areas,
                                       double *boxes, boxeval_error *error);

/* The compressed RLE of the union, or the intersection, of 1 or more masks of one size. Free the text with
 * boxeval_text_free. */
BOXEVAL_API char *boxeval_merge_masks(const boxeval_mask *masks, size_t count, bool intersect,
                                      boxeval_error *error);

/* Writes the IoU of prediction p and object o to ious[o * prediction_count + p]. `crowd` is NULL, or has a
 * byte for each object; where that is not 0, the divisor is the prediction's area. All masks have one size.
 */
BOXEVAL_API bool boxeval_compute_mask_ious(const boxeval_mask *predictions, size_t prediction_count,
                                           const boxeval_mask *objects, size_t object_count,
                                           const uint8_t *crowd, double *ious, boxeval_error *error);

/* The masks of one image and class, for example. */
typedef struct boxeval_mask_group {
    size_t prediction_count, object_count;
} boxeval_mask_group;

/* boxeval_compute_mask_ious for each of `groups`, on the threads of `options`. Each group takes the next
 * elements of `predictions`, `objects`, `crowd` and `ious`. */
BOXEVAL_API bool boxeval_compute_grouped_mask_ious(const boxeval_mask *predictions,
                                                   const boxeval_mask *objects,
                                                   const boxeval_mask_group *groups, size_t group_count,
                                                   const uint8_t *crowd, double *ious,
                                                   const boxeval_options *options, boxeval_error *error);

/* boxeval_compute_mask_ious for boxes of left, top, width and height. A box with a NaN overlaps nothing. */
BOXEVAL_API void boxeval_compute_box_ious(const double *predictions, size_t prediction_count,
                                          const double *objects, size_t object_count, const uint8_t *crowd,
                                          double *ious);

#endif
