/* Masks, keypoints and rotated boxes in memory. Their coordinates are in pixels. They are validated as in a
 * COCO file, and copied when they are loaded. */
#ifndef BOXEVAL_SHAPES_H
#define BOXEVAL_SHAPES_H

#include <boxeval/inputs.h>

/* What a mask's `data` points to. */
typedef enum boxeval_mask_format {
    BOXEVAL_MASK_NONE,           /* nothing: the row has no mask */
    BOXEVAL_MASK_COMPRESSED_RLE, /* `length` characters: COCO's "counts" string, without JSON escapes */
    BOXEVAL_MASK_RUNS,           /* `length` uint32_t: column-major run lengths, starting with background */
    BOXEVAL_MASK_POLYGONS,       /* `length` doubles: x and y of each vertex, one part after another */
    BOXEVAL_MASK_BITMAP,         /* the byte of the top left pixel; a non-zero byte is foreground */
    BOXEVAL_MASK_SUMMARY         /* `length` bytes from boxeval_summarize_masks */
} boxeval_mask_format;

/* Initialize with {0}. */
typedef struct boxeval_mask {
    boxeval_mask_format format;
    const void *data;
    size_t length;
    size_t height, width; /* of the whole image; polygons take them from the list of images */
    /* Of polygons: the number of doubles in each part. NULL for one part. */
    const size_t *part_lengths;
    size_t part_count;
    /* Of a bitmap: the bytes from a pixel to the one below it, and to the one on its right, as in NumPy's
     * `strides`. If both are 0, the bitmap is contiguous and row-major. */
    ptrdiff_t row_stride, column_stride;
} boxeval_mask;

/* An angle is clockwise on screen, where y points down. */
typedef enum boxeval_rotated_format {
    BOXEVAL_ROTATED_UNSET,   /* an error with `rotated_boxes`, since no unit is a safe default */
    BOXEVAL_ROTATED_RADIANS, /* center x, center y, width, height, angle */
    BOXEVAL_ROTATED_DEGREES, /* the same */
    BOXEVAL_ROTATED_CORNERS  /* x and y of four corners, in either winding */
} boxeval_rotated_format;

/* An input, and shapes for the rows of its `arrays`. Initialize with {0}, and set any of `masks`, `keypoints`
 * and `rotated_boxes`. The arrays' `boxes` may then be NULL, which gives each row the bounds of its shape. */
typedef struct boxeval_shape_input {
    boxeval_input input;

    const boxeval_mask *masks; /* one per row */

    const double *keypoints; /* `keypoint_count` points per row */
    size_t keypoint_count;
    size_t values_per_keypoint;    /* 2 for x and y; 3 with an object's visibility, or an unread confidence */
    const uint32_t *num_keypoints; /* of objects, as in COCO; NULL to count the labeled points */

    const double *rotated_boxes; /* five or eight numbers per row */
    boxeval_rotated_format rotated_format;
} boxeval_shape_input;

/* boxeval_load_inputs and boxeval_load_input_beside, with shapes. */
BOXEVAL_API boxeval_data *boxeval_load_shape_inputs(const boxeval_shape_input *ground_truth,
                                                    const boxeval_shape_input *predictions,
                                                    const boxeval_options *options, boxeval_error *error);
BOXEVAL_API boxeval_data *boxeval_load_shape_input_beside(const boxeval_data *first,
                                                          const boxeval_shape_input *predictions,
                                                          boxeval_error *error);

/* All masks of one image. Initialize with {0}. */
typedef struct boxeval_image_masks {
    const char *id;       /* for messages and the option "image-sizes"; may be NULL */
    size_t height, width; /* for polygons; 0 to take them from another mask or from the options */
    const boxeval_mask *objects, *predictions;
    size_t object_count, prediction_count;
} boxeval_image_masks;

/* Computes the overlaps of one image's masks, so that the caller can discard them. Returns a mask of the
 * format BOXEVAL_MASK_SUMMARY for each object and then each prediction, for boxeval_mask_summaries_free.
 * Their `data` may be copied, and loaded in place of all masks of that image by this version of the library.
 * Boundary IoU is included only if the option "iou-type" lists it. */
BOXEVAL_API boxeval_mask *boxeval_summarize_masks(const boxeval_image_masks *image,
                                                  const boxeval_options *options, boxeval_error *error);
BOXEVAL_API void boxeval_mask_summaries_free(boxeval_mask *summaries);

#endif
