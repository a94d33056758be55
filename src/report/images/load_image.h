/* A dataset's image as pixels, upright and no larger than requested. */
#ifndef BE_REPORT_IMAGES_LOAD_IMAGE_H
#define BE_REPORT_IMAGES_LOAD_IMAGE_H

#include "model/dataset.h"
#include "report/images/decode_image.h"

constexpr unsigned BE_MAX_DECODERS = 8; /* threads; each can have a full-size image in memory */

typedef struct be_size_warning {
    char text[96];
} be_size_warning;

typedef struct be_loaded_image {
    be_bitmap bitmap;           /* without pixels after a failure */
    const char *failure_reason; /* NULL on success, or if memory ran out */
    uint32_t width, height;     /* at full size; 0 if unknown */
    /* Empty unless the file's aspect ratio contradicts the ground truth's size, which distorts the boxes. */
    be_size_warning size_warning;
} be_loaded_image;

/* `path` may be NULL. EXIF rotation is applied, unless the size that `image` states is the unrotated one. */
be_loaded_image be_load_image(const char *path, const be_image *image, size_t max_side);

#endif
