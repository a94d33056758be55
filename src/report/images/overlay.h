/* What is drawn over an image: the layer of each instance, and the frame that its coordinates refer to. */
#ifndef BE_REPORT_IMAGES_OVERLAY_H
#define BE_REPORT_IMAGES_OVERLAY_H

#include "analysis/errors/error_types.h"
#include "geometry/outline/outline.h"

/* From the back to the front. */
typedef enum be_layer : uint8_t {
    BE_LAYER_IGNORED,
    BE_LAYER_FOUND,
    BE_LAYER_TRUE_POSITIVE,
    BE_LAYER_MISSED,
    BE_LAYER_FALSE_POSITIVE,
    BE_LAYER_COUNT
} be_layer;

typedef struct be_layer_info {
    const char *name; /* a class in page.css */
    const char *description;
    bool is_ground_truth;
} be_layer_info;

extern const be_layer_info be_layer_infos[BE_LAYER_COUNT];

/* `label` is a be_error_type. BE_LAYER_COUNT for an instance that is not drawn. */
be_layer be_get_layer(unsigned label, bool is_ground_truth);

typedef struct be_image_frame {
    double width, height; /* in the boxes' units */
    double aspect;
} be_image_frame;

/* `pixel_width` and `pixel_height` are those of the image's file, or 0. If no size is known, the frame
 * encloses the boxes. */
be_image_frame be_compute_image_frame(const be_eval_set *eval_set, uint32_t image, double pixel_width,
                                      double pixel_height);

/* Simplifies a mask to about a pixel of the frame, or of a display `display_side` pixels large. */
be_outline_params be_make_outline_params(be_image_frame frame, double display_side, size_t max_vertex_count);
be_box be_compute_outline_bounds(const be_outline *outline);
/* The topmost vertex: a corner of the bounds can be far from the outline. */
be_point be_find_tag_anchor(const be_outline *outline);

/* The image's label without the directories of an absolute path, which annotation tools record. */
const char *be_get_display_name(const be_image *image);

#endif
