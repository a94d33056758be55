/* One image with its true positives, false positives and false negatives drawn on it, above a legend. */
#ifndef BE_REPORT_IMAGES_DRAW_IMAGE_H
#define BE_REPORT_IMAGES_DRAW_IMAGE_H

#include "analysis/errors/error_analysis.h"
#include "draw/font.h"
#include "report/images/load_image.h"

constexpr size_t BE_MAX_DRAWN_SIDE = 4096; /* a larger image is scaled down */

/* In the header of each file, so that a later run knows which files it may replace. */
#define BE_DRAWN_IMAGE_COMMENT "boxeval errors --draw"

/* Appends a JPEG file, and adds to `missing_characters`. The frame is blank if `source` has no pixels. */
[[nodiscard]] bool be_draw_image(be_string_buffer *file, const be_error_analysis *analysis, uint32_t image,
                                 const be_loaded_image *source, be_character_set *missing_characters,
                                 boxeval_error *error);

#endif
