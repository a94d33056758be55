#ifndef BE_REPORT_IMAGES_ENCODE_JPEG_H
#define BE_REPORT_IMAGES_ENCODE_JPEG_H

#include "base/string_buffer.h"
#include "report/images/decode_image.h"

typedef struct be_jpeg_params {
    int quality;
    int pitch;            /* the pixels from one row's start to the next; 0 for the width */
    bool has_full_chroma; /* keeps the color of thin lines */
    const char *comment;  /* may be NULL */
} be_jpeg_params;

void be_string_append_jpeg(be_string_buffer *file, const be_bitmap *image, be_jpeg_params params);

#endif
