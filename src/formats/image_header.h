/* An image's size as displayed, from the header of a JPEG, PNG, BMP, WebP, TIFF, AVIF, HEIC or JPEG 2000
 * file. */
#ifndef BE_FORMATS_IMAGE_HEADER_H
#define BE_FORMATS_IMAGE_HEADER_H

#include <stdint.h>

/* EXIF rotation, or that of AVIF and HEIC, is applied to the size, and `*orientation` is the EXIF value, 1
 * to 8. False if the file cannot be read, is damaged or has another format. */
bool be_read_image_header(const char *path, uint32_t *width, uint32_t *height, unsigned *orientation);

static inline bool be_read_image_size(const char *path, uint32_t *width, uint32_t *height) {
    unsigned orientation;
    return be_read_image_header(path, width, height, &orientation);
}

/* Whether an orientation swaps width and height. */
static inline bool be_is_transposed(unsigned orientation) {
    return orientation >= 5;
}

#endif
