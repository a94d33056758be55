#include "analysis/lint/lint.h"
#include "model/shapes.h"

#define BOUNDS_TOLERANCE                                                                                     \
    0.01 /* a fraction of the image's width or height, at least 1 pixel: above rounding error */

/* The image's bounds in the units of the evaluation set; empty if unknown. */
static be_box get_image_bounds(const be_image *image, be_layout layout) {
    if (be_has_image_size(image))
        return (be_box){0, 0, image->width, image->height};
    return be_layouts[layout].is_normalized ? (be_box){0, 0, BE_NOMINAL_IMAGE_SIZE, BE_NOMINAL_IMAGE_SIZE}
                                            : (be_box){};
}

void be_add_box_finding(be_lint *lint, be_check_id check, const be_instances *instances, size_t row) {
    if (be_has_flag(instances, row, BE_REGION_COPY))
        return;
    const be_eval_set *eval_set = lint->eval_set;
    const be_box box = instances->box[row];
    const be_image *image = &eval_set->images[instances->image[row]];
    const be_layout layout = instances->is_ground_truth ? eval_set->gt_layout : eval_set->pred_layout;
    const be_box unit =
        be_layouts[layout].is_normalized ? get_image_bounds(image, layout) : (be_box){0, 0, 1, 1};
    const bool is_centered = layout == BE_LAYOUT_CXCYWH || layout == BE_LAYOUT_CXCYWHN;
    const double anchor = is_centered ? 0.5 : 0;
    be_add_finding(&lint->findings, check,
                   instances->is_ground_truth ? lint->ground_truth : lint->predictions,
                   be_get_source_index(instances, row), "\"%s\" on image \"%s\", %g by %g %s (%g, %g)",
                   be_has_flag(instances, row, BE_IGNORE_REGION)
                       ? "ignore region"
                       : be_get_class_label(&eval_set->classes[instances->class_index[row]]),
                   be_get_image_label(image), box.w / unit.w, box.h / unit.h, is_centered ? "around" : "at",
                   (box.x + anchor * box.w) / unit.w, (box.y + anchor * box.h) / unit.h);
}

static bool exceeds_bounds(double start, double length, double image_extent) {
    const double tolerance = BE_MAX(1, BOUNDS_TOLERANCE * image_extent);
    return start < -tolerance || start + length > image_extent + tolerance;
}

/* The corners of a rotated box may lie outside the image, as at the edge of a tile, but its center may not.
 */
static bool is_outside_image(const be_instances *objects, size_t row, be_box bounds) {
    const be_shape *quad = be_get_shape(objects, BE_SHAPE_QUAD, row);
    be_box box = objects->box[row];
    if (quad && !(quad->flags & BE_SHAPE_INVALID))
        box = (be_box){box.x + box.w / 2, box.y + box.h / 2, 0, 0};
    return exceeds_bounds(box.x, box.w, bounds.w) || exceeds_bounds(box.y, box.h, bounds.h);
}

void be_lint_boxes(be_lint *lint) {
    const be_eval_set *eval_set = lint->eval_set;
    const be_instances *objects = &eval_set->objects, *predictions = &eval_set->predictions;
    for (size_t row = 0; row < objects->count; row++) {
        const be_box box = objects->box[row],
                     bounds = get_image_bounds(&eval_set->images[objects->image[row]], eval_set->gt_layout);
        if (box.w == 0 || box.h == 0)
            be_add_box_finding(lint, BE_CHECK_EMPTY_OBJECTS, objects, row);
        if (bounds.w > 0 && is_outside_image(objects, row, bounds))
            be_add_box_finding(lint, BE_CHECK_OUTSIDE_OBJECTS, objects, row);
    }
    for (size_t row = 0; row < predictions->count; row++) {
        const be_box box = predictions->box[row];
        const be_box bounds =
            get_image_bounds(&eval_set->images[predictions->image[row]], eval_set->pred_layout);
        if (box.w <= 0 || box.h <= 0)
            be_add_box_finding(
                lint, box.w < 0 || box.h < 0 ? BE_CHECK_NEGATIVE_PREDICTIONS : BE_CHECK_EMPTY_PREDICTIONS,
                predictions, row);
        else if (bounds.w > 0 && be_compute_intersection(&box, &bounds) == 0)
            be_add_box_finding(lint, BE_CHECK_OUTSIDE_PREDICTIONS, predictions, row);
    }
}
