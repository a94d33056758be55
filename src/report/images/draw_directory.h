/* `errors --draw`: a directory of drawn images. */
#ifndef BE_REPORT_IMAGES_DRAW_DIRECTORY_H
#define BE_REPORT_IMAGES_DRAW_DIRECTORY_H

#include "analysis/errors/error_analysis.h"

typedef struct be_draw_request {
    const be_error_analysis *analyses; /* one for each IoU type */
    size_t type_count;
    const char *output_directory;
    const char *image_directory; /* may be NULL */
    size_t max_images;           /* of the worst images; SIZE_MAX for all images, with errors or not */
} be_draw_request;

/* Adds its warnings to `notes`. */
[[nodiscard]] bool be_write_drawn_images(const be_draw_request *request, be_notes *notes,
                                         boxeval_error *error);

#endif
