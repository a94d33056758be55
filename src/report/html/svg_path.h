/* Outlines as the data of SVG paths, with integer coordinates. */
#ifndef BE_REPORT_HTML_SVG_PATH_H
#define BE_REPORT_HTML_SVG_PATH_H

#include "report/images/overlay.h"

/* A frame, and the size of the view box that shows it. */
typedef struct be_view_box {
    be_image_frame frame;
    double width, height;
} be_view_box;

/* The frame clips an outline. Coordinates are clamped far outside it, so that no visible line bends. */
be_point be_convert_to_view_box(be_point point, const be_view_box *view_box);

/* Appends the keypoints of `outline`, as zero-length subpaths that round caps turn into dots, or else its
 * lines. */
void be_string_append_svg_path(be_string_buffer *text, const be_outline *outline, bool selects_keypoints,
                               const be_view_box *view_box);

#endif
