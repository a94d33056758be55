#include "formats/text/row_shapes.h"

#include "base/error.h"
#include "detect/statistics.h"
#include "detect/thresholds.h"
#include "geometry/iou_type.h"
#include "model/quad.h"

constexpr size_t QUAD_NUMBERS = 8;

void be_apply_iou_types(be_row_format *format, const be_options *options) {
    static const be_yolo_task tasks[BE_SHAPE_KIND_COUNT] = {[BE_SHAPE_MASK] = BE_TASK_SEGMENT,
                                                            [BE_SHAPE_KEYPOINTS] = BE_TASK_POSE,
                                                            [BE_SHAPE_QUAD] = BE_TASK_OBB};
    const be_iou_types *types = &options->iou_types;
    /* A polygon's box is its bounds, so only the obb type needs it as a quad. */
    const bool skips_quads = types->count || format->task == BE_TASK_SEGMENT;
    format->skipped_shapes = options->skipped_shapes | (skips_quads ? 1U << BE_SHAPE_QUAD : 0);
    for (size_t i = 0; i < types->count; i++) {
        const be_shape_kind kind = types->items[i]->shape_kind;
        format->skipped_shapes &= ~(1U << kind);
        if (kind != BE_SHAPE_NONE)
            format->task = tasks[kind];
    }
}

static bool is_stored(const be_row_format *format, be_shape_kind kind) {
    return !(format->skipped_shapes & 1U << kind);
}

static bool add_mask(be_instances *instances, const double *numbers, size_t count, uint8_t flags) {
    be_polygons *mask = be_add_shape(instances, BE_SHAPE_MASK, instances->count,
                                     sizeof *mask + (1 + count) * sizeof *numbers, flags);
    if (!mask)
        return false;
    mask->values[0] = (double)count / 2;
    memcpy(mask->values + 1, numbers, count * sizeof *numbers);
    return true;
}

/* Four vertices are stored both ways, since only the other input may tell which they are. */
static bool add_polygon(be_instances *instances, const be_row_format *format, const double *numbers,
                        size_t count, boxeval_error *error) {
    const size_t row = instances->count;
    const uint8_t flags = BE_SHAPE_REPLACES_BOX | (format->is_normalized ? BE_SHAPE_NORMALIZED : 0);
    if (!format->is_dota && is_stored(format, BE_SHAPE_MASK) && !add_mask(instances, numbers, count, flags))
        return be_fail_memory(error);
    if (!format->is_dota && !is_stored(format, BE_SHAPE_QUAD))
        return true;
    if (count != QUAD_NUMBERS)
        return be_add_invalid_shape(
                   instances, BE_SHAPE_QUAD, row,
                   "a polygon, where a rotated box has 4 corners; pass --iou-type segm or bbox") ||
               be_fail_memory(error);
    const bool is_rotated = format->is_dota || format->task == BE_TASK_OBB;
    return be_add_quad(instances, row, numbers, flags | (is_rotated ? BE_SHAPE_ROTATED : 0), BE_LAYOUT_AUTO,
                       &(be_box){}, error);
}

/* -1 -1 is a common way to omit a point, which contradicts a visibility flag above 0. */
static bool is_invalid_label(const double *point, size_t stride) {
    const bool is_labeled = stride == 3 ? point[2] > 0 : point[0] >= 0 && point[1] >= 0;
    return is_labeled && (!be_is_normalized(point, 2) || (point[0] == -1 && point[1] == -1));
}

/* A model may predict a few points far outside the image, and writes 0 0 for those that it omits. */
static bool has_pixel_points(const double *numbers, size_t count, size_t stride) {
    size_t point_count = 0, large_count = 0;
    for (const double *point = numbers; point < numbers + count * stride; point += stride) {
        point_count += point[0] != 0 || point[1] != 0;
        large_count += fmax(point[0], point[1]) > BE_MAX_NORMALIZED;
    }
    return be_exceeds_fraction(large_count, point_count, BE_PIXEL_FRACTION);
}

static bool add_keypoints(be_instances *instances, const be_row_format *format, const double *numbers,
                          size_t number_count) {
    /* Without a format's keypoints, the row's visibility flags identified it. */
    const size_t stride = format->keypoint_value_count ? format->keypoint_stride : 3;
    const size_t count = number_count / stride;
    char message[160] = "";
    if (count > BE_MAX_KEYPOINTS)
        be_format(message, sizeof message, "more than %d keypoints, which is the limit; pass --iou-type bbox",
                  (int)BE_MAX_KEYPOINTS);
    for (size_t i = 0; instances->is_ground_truth && !*message && i < count; i++)
        if (is_invalid_label(numbers + i * stride, stride))
            be_format(
                message, sizeof message,
                "keypoint %zu is labeled at %g %g, far outside 0..1; normalize it, or write 0 0%s for an "
                "unlabeled one",
                i + 1, numbers[i * stride], numbers[i * stride + 1], stride == 3 ? " 0" : "");
    if (!instances->is_ground_truth && !*message && has_pixel_points(numbers, count, stride))
        be_format(message, sizeof message,
                  "most keypoints are far outside 0..1, so they look like pixels; divide them by the image's "
                  "width and height, like the box");
    if (*message)
        return be_add_invalid_shape(instances, BE_SHAPE_KEYPOINTS, instances->count, message);
    return be_add_keypoints(instances, instances->count, numbers, count, stride, BE_NONE,
                            BE_SHAPE_NORMALIZED);
}

bool be_add_row_shapes(be_instances *instances, const be_row_format *format, const double *numbers,
                       const be_row_content *content, boxeval_error *error) {
    if (content->is_polygon)
        return add_polygon(instances, format, numbers, content->geometry_count, error);
    return !format->is_normalized || !is_stored(format, BE_SHAPE_KEYPOINTS) ||
           add_keypoints(instances, format, numbers + 4, content->geometry_count - 4) ||
           be_fail_memory(error);
}
