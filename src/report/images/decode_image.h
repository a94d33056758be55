/* Decoding JPEG, PNG and BMP files to RGB. */
#ifndef BE_REPORT_IMAGES_DECODE_IMAGE_H
#define BE_REPORT_IMAGES_DECODE_IMAGE_H

#include <stddef.h>
#include <stdint.h>

#include "base/limits.h"

constexpr int BE_CHANNEL_COUNT = 3;

typedef struct be_bitmap {
    uint8_t *pixels; /* the caller frees them */
    int width, height;
} be_bitmap;

static inline bool be_has_too_many_pixels(uint64_t width, uint64_t height) {
    return width * height > BE_MAX_THUMBNAIL_PIXELS;
}

/* A JPEG file is decoded at a reduced scale near `max_side`, but the result may still be larger.
 * After a failure `pixels` is NULL, and errno is ENOMEM if memory ran out. */
be_bitmap be_decode_image(const char *path, size_t max_side);

#endif
