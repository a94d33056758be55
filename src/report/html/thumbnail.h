/* Small copies of images, to embed. */
#ifndef BE_REPORT_HTML_THUMBNAIL_H
#define BE_REPORT_HTML_THUMBNAIL_H

#include "report/images/encode_jpeg.h"
#include "report/images/load_image.h"

typedef struct be_thumbnail {
    be_string_buffer base64;    /* of a JPEG file; the caller frees it */
    const char *failure_reason; /* why there is none, or NULL */
    uint32_t width, height;     /* of the image at full size; 0 if unknown */
    be_size_warning size_warning;
} be_thumbnail;

/* A bitmap without pixels sets `text->failed`. */
void be_string_append_base64_jpeg(be_string_buffer *text, const be_bitmap *bitmap, be_jpeg_params params);

/* A JPEG copy of what be_load_image gives. */
be_thumbnail be_make_thumbnail(const char *path, const be_image *image, size_t max_side, int quality);

#endif
