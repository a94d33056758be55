/* The page of `errors`: a selection of the images, which assets/browser*.js filter and draw. */
#ifndef BE_REPORT_HTML_BROWSER_H
#define BE_REPORT_HTML_BROWSER_H

#include "analysis/errors/examples.h"
#include "report/html/sections.h"
#include "report/html/thumbnail.h"

typedef struct be_browser_image {
    uint32_t index; /* in the evaluation set */
    const char *path;
    be_thumbnail thumbnail;
    /* Sharper regions around small errors, each as "X Y WIDTH HEIGHT BASE64;" in fractions of the image. */
    be_string_buffer patches;
} be_browser_image;

typedef struct be_browser {
    be_error_examples examples[BE_MAX_IOU_TYPES];
    size_t type_count;
    const be_slices *slices; /* may be NULL */
    be_browser_image *images;
    size_t image_count;
} be_browser;

/* Selects up to `max_images` and makes their thumbnails. The caller frees `browser` even on failure. */
[[nodiscard]] bool be_open_browser(be_browser *browser, const be_html_iou_type *types, size_t type_count,
                                   size_t max_images, boxeval_error *error);
void be_browser_free(be_browser *browser);

/* browser_selection.c. Sets `images`, the most useful first. False if memory runs out. */
[[nodiscard]] bool be_select_browser_images(be_browser *browser, size_t max_images);

/* browser_images.c. Sets the thumbnail and the patches of an image with a path. False if memory runs out. */
[[nodiscard]] bool be_encode_browser_image(be_browser_image *image, const be_error_examples *examples);

be_html_slot_writer be_html_write_browser_images, be_html_write_browser_classes,
    be_html_write_browser_slices;               /* browser.c */
be_html_slot_writer be_html_write_browser_data; /* browser_data.c */

#endif
