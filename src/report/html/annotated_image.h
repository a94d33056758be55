/* One image with one model's objects and predictions on it. */
#ifndef BE_REPORT_HTML_ANNOTATED_IMAGE_H
#define BE_REPORT_HTML_ANNOTATED_IMAGE_H

#include "report/html/sections.h"
#include "report/html/thumbnail.h"

/* An image of the page, whose thumbnail is embedded once for all IoU types and models. */
typedef struct be_page_image {
    const be_image *image;
    const char *path;       /* may be NULL */
    be_thumbnail thumbnail; /* its `base64` is freed once it is embedded */
    size_t number;
    struct be_page_image *previous;
} be_page_image;

typedef struct be_annotated_image {
    be_page_image *page_image;
    /* A comparison shows the first model's boxes beside those of `model`. These are the image's indices in
     * the two evaluation sets, or BE_NONE for a background image that a set lacks. */
    size_t model;
    uint32_t first_index, index;
} be_annotated_image;

/* Adds a <figure>. */
void be_html_write_annotated_image(be_html *html, const be_annotated_image *item);

#endif
