#include "report/images/overlay.h"

#include "base/path.h"

constexpr double MIN_PIXEL_TOLERANCE = 0.9; /* just enough to straighten a staircase of pixels */

const be_layer_info be_layer_infos[BE_LAYER_COUNT] = {
    [BE_LAYER_IGNORED] = {"ignored", "ignored object", true},
    [BE_LAYER_FOUND] = {"found", "found object", true},
    [BE_LAYER_TRUE_POSITIVE] = {"correct", "true positive", false},
    [BE_LAYER_MISSED] = {"missed", "missed object", true},
    [BE_LAYER_FALSE_POSITIVE] = {"false", "false positive", false},
};

be_layer be_get_layer(unsigned label, bool is_ground_truth) {
    if (label < BE_ERROR_TYPE_COUNT || label == BE_LABEL_LOW_SCORE)
        return is_ground_truth ? BE_LAYER_MISSED : BE_LAYER_FALSE_POSITIVE;
    if (label == BE_LABEL_CORRECT)
        return is_ground_truth ? BE_LAYER_FOUND : BE_LAYER_TRUE_POSITIVE;
    return label == BE_LABEL_IGNORED && is_ground_truth ? BE_LAYER_IGNORED : BE_LAYER_COUNT;
}

static void extend_frame(be_image_frame *frame, const be_instances *instances, be_span rows) {
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++) {
        frame->width = fmax(frame->width, instances->box[row].x + instances->box[row].w);
        frame->height = fmax(frame->height, instances->box[row].y + instances->box[row].h);
    }
}

be_image_frame be_compute_image_frame(const be_eval_set *eval_set, uint32_t image, double pixel_width,
                                      double pixel_height) {
    const be_image *record = &eval_set->images[image];
    if (be_has_image_size(record))
        return (be_image_frame){record->width, record->height, record->width / record->height};
    if (!eval_set->sizes_known)
        return (be_image_frame){BE_NOMINAL_IMAGE_SIZE, BE_NOMINAL_IMAGE_SIZE,
                                pixel_width ? pixel_width / pixel_height : 1};
    if (pixel_width)
        return (be_image_frame){pixel_width, pixel_height, pixel_width / pixel_height};
    be_image_frame frame = {1, 1, 1};
    extend_frame(&frame, &eval_set->objects, be_get_object_rows(eval_set, image));
    extend_frame(&frame, &eval_set->predictions, be_get_prediction_rows(eval_set, image));
    frame.aspect = frame.width / frame.height;
    return frame;
}

be_outline_params be_make_outline_params(be_image_frame frame, double display_side, size_t max_vertex_count) {
    return (be_outline_params){fmax(MIN_PIXEL_TOLERANCE, fmax(frame.width, frame.height) / display_side),
                               max_vertex_count};
}

be_box be_compute_outline_bounds(const be_outline *outline) {
    be_point low = outline->vertices[0], high = low;
    for (size_t i = 1; i < outline->vertex_count; i++) {
        low = (be_point){fmin(low.x, outline->vertices[i].x), fmin(low.y, outline->vertices[i].y)};
        high = (be_point){fmax(high.x, outline->vertices[i].x), fmax(high.y, outline->vertices[i].y)};
    }
    return (be_box){low.x, low.y, high.x - low.x, high.y - low.y};
}

be_point be_find_tag_anchor(const be_outline *outline) {
    be_point top = outline->vertices[0];
    for (size_t i = 1; i < outline->vertex_count; i++) {
        const be_point vertex = outline->vertices[i];
        if (vertex.y < top.y || (vertex.y == top.y && vertex.x < top.x))
            top = vertex;
    }
    return top;
}

const char *be_get_display_name(const be_image *image) {
    const char *name = be_get_image_label(image);
    return *name && (strchr("/\\", *name) || name[1] == ':') ? be_get_basename(name) : name;
}
