#include "formats/coco/rotation.h"

#include "base/error.h"
#include "detect/export_errors.h"
#include "formats/small_angles.h"
#include "geometry/obb.h"

constexpr size_t BOX_NUMBERS = 5;
constexpr size_t CORNER_NUMBERS = 8;
constexpr double SCORE_TOLERANCE = 1e-3; /* for a copy of the score with fewer decimals */
constexpr double MIN_POLY_SIDE = 0.01;

#define BOX_FORM "[cx, cy, width, height, angle]"

/* The length of the array; 0 if it is not one of at most BE_JSON_MAX_NUMBERS finite numbers. */
static size_t convert_array(be_json_value array, double numbers[static BE_JSON_MAX_NUMBERS]) {
    size_t count = 0;
    for (be_json_value element = {};
         array.length && array.bytes[0] == '[' && be_json_next_element(array, &element); count++)
        if (count == BE_JSON_MAX_NUMBERS || !be_json_to_double(element, &numbers[count]))
            return 0;
    return count;
}

bool be_coco_get_rotated_bbox(const be_json_record *record, double numbers[static BE_JSON_MAX_NUMBERS]) {
    return convert_array(be_json_get_field(record, BE_COCO_BOX), numbers) == BOX_NUMBERS;
}

typedef struct quad_target {
    be_instances *instances;
    be_layout layout;
    uint8_t flags;
    be_box bounds;
} quad_target;

static bool check_layout(be_layout layout, boxeval_error *error) {
    return !be_layouts[layout].is_normalized ||
           be_fail(error,
                   "rotated boxes in JSON are in pixels, but the layout is given as %s; omit that option",
                   be_layouts[layout].name);
}

static bool add_box(quad_target *target, const double numbers[static 4], double angle, be_angle_unit unit,
                    boxeval_error *error) {
    const be_rotated_box box = {numbers[0], numbers[1], numbers[2], numbers[3], angle, unit};
    return check_layout(target->layout, error) &&
           be_add_rotated_box(target->instances, target->instances->count, &box, target->flags,
                              target->layout, &target->bounds, error);
}

static bool add_corners(quad_target *target, const double *corners, boxeval_error *error) {
    return check_layout(target->layout, error) &&
           be_add_quad(target->instances, target->instances->count, corners, target->flags, target->layout,
                       &target->bounds, error);
}

/* "obb", "rbox" or "poly". */
static bool read_shape_field(quad_target *target, const be_json_record *record, unsigned field,
                             boxeval_error *error) {
    const bool is_poly = field == BE_COCO_POLY, is_converted = be_json_is_converted(record, field);
    const be_json_value value = be_json_get_field(record, field);
    double buffer[BE_JSON_MAX_NUMBERS];
    const double *numbers = is_converted ? record->numbers[field] : buffer;
    const size_t count = !is_converted ? convert_array(value, buffer)
                         : is_poly     ? CORNER_NUMBERS
                                       : BOX_NUMBERS;
    if (count == BOX_NUMBERS && !is_poly)
        return add_box(target, numbers, numbers[4], BE_ANGLE_RADIANS, error);
    /* Beside a "bbox", other programs use "poly" for an outline of any length. */
    const bool declares_rotation = !is_poly || (target->flags & BE_SHAPE_REPLACES_BOX);
    if (count == CORNER_NUMBERS) {
        target->flags |= declares_rotation ? BE_SHAPE_ROTATED : 0;
        return add_corners(target, numbers, error);
    }
    (void)be_fail(error, "\"%s\" is %.*s; write %s",
                  is_poly                ? "poly"
                  : field == BE_COCO_OBB ? "obb"
                                         : "rbox",
                  BE_JSON_FORMAT_ARGS(value),
                  is_poly ? "eight finite numbers: [x1, y1, ..., x4, y4]"
                          : "five finite numbers: " BOX_FORM ", with the angle in radians");
    if ((target->flags & BE_SHAPE_REPLACES_BOX) || (declares_rotation && value.bytes[0] == '['))
        return false;
    return be_add_invalid_shape(target->instances, BE_SHAPE_QUAD, target->instances->count, error->message) ||
           be_fail_memory(error);
}

static bool check_angle(const char *prefix, const char *key, be_json_value value, boxeval_error *error) {
    double angle;
    return !be_json_to_double(value, &angle) || angle == 0 ||
           be_fail(error,
                   "\"%s%s\" gives the box a rotation of %g, and no format defines its unit or direction; "
                   "write \"obb\": " BOX_FORM ", with the angle in radians, clockwise",
                   prefix, key, angle);
}

/* CVAT keeps the unrotated box in "bbox". */
static bool read_angle_fields(quad_target *target, const be_json_record *record, be_box box,
                              boxeval_error *error) {
    static const char *const keys[] = {"rotation", "angle", "theta"};
    const be_json_value attributes = be_json_get_field(record, BE_COCO_ATTRIBUTES);
    for (unsigned i = 0; i < BE_COUNT(keys); i++)
        if (!check_angle("", keys[i], be_json_get_field(record, BE_COCO_ROTATION + i), error) ||
            (i && !check_angle("attributes.", keys[i], be_json_find_member(attributes, keys[i]), error)))
            return false;
    const be_json_value value = be_json_find_member(attributes, "rotation");
    double angle;
    if (be_json_equals(value, "NaN") || be_json_equals(value, "Infinity") ||
        be_json_equals(value, "-Infinity"))
        return be_fail(error, "\"attributes.rotation\" is %.*s; write a finite angle in degrees",
                       BE_JSON_FORMAT_ARGS(value));
    if (!be_json_to_double(value, &angle) || angle == 0)
        return true;
    if (target->flags & BE_SHAPE_REPLACES_BOX)
        return be_fail(error, "\"attributes.rotation\" is %g, but there is no \"bbox\" to rotate", angle);
    box = be_convert_box(box, target->layout, 1, 1);
    target->flags |= BE_SHAPE_REPLACES_BOX;
    return add_box(target, (double[]){box.x + box.w / 2, box.y + box.h / 2, box.w, box.h}, angle,
                   BE_ANGLE_DEGREES, error);
}

/* Ultralytics writes both with 3 decimals, and a rounded angle moves a corner much further than a rounded
 * coordinate. But rounding can make the sides of a very thin "poly" cross. */
static bool prefers_poly(const be_json_record *record) {
    const double *rbox = record->numbers[BE_COCO_RBOX];
    return be_json_is_converted(record, BE_COCO_RBOX) && be_json_is_converted(record, BE_COCO_POLY) &&
           fmin(rbox[2], rbox[3]) >= MIN_POLY_SIDE;
}

bool be_coco_read_rotation(be_instances *instances, const be_json_record *record, const double *rotated_bbox,
                           const be_coco_row_options *options, be_box *box, bool *has_box,
                           boxeval_error *error) {
    const be_layout layout = options->layout;
    quad_target target = {instances, layout, *has_box ? 0 : BE_SHAPE_REPLACES_BOX, {}};
    bool ok;
    if (be_coco_has_field(record, BE_COCO_OBB)) {
        ok = read_shape_field(&target, record, BE_COCO_OBB, error);
    } else if (be_coco_has_field(record, BE_COCO_RBOX)) {
        ok = read_shape_field(&target, record,
                              !*has_box && prefers_poly(record) ? BE_COCO_POLY : BE_COCO_RBOX, error);
    } else if (be_coco_has_field(record, BE_COCO_POLY) && !rotated_bbox) {
        ok = (!*has_box || read_angle_fields(&target, record, *box, error)) &&
             (be_get_shape(instances, BE_SHAPE_QUAD, instances->count) ||
              read_shape_field(&target, record, BE_COCO_POLY, error));
    } else if (rotated_bbox) {
        target.flags |= BE_SHAPE_UNIT_ASSUMED;
        ok = layout == BE_LAYOUT_XYXY
                 ? be_fail(error, "\"bbox\" has five numbers, which are read as " BOX_FORM
                                  ", but the layout is given as xyxy; write four numbers, with no score")
                 : add_box(&target, rotated_bbox, -rotated_bbox[4], BE_ANGLE_DEGREES, error);
    } else {
        ok = read_angle_fields(&target, record, *box, error);
    }
    if (ok && (target.flags & BE_SHAPE_REPLACES_BOX) &&
        be_get_shape(instances, BE_SHAPE_QUAD, instances->count)) {
        *box = options->defers_quad_bounds ? BE_DEFERRED_BOX : target.bounds;
        *has_box = true;
    }
    return ok;
}

bool be_coco_try_read_obb_batch(be_instances *instances, const be_json_batch *batch,
                                const be_coco_row_options *options) {
    const be_json_column *obb = batch->fields[BE_COCO_OBB];
    if (!obb)
        return true;
    static_assert(BE_JSON_BATCH_SIZE <= BE_MAX_ROTATED_BATCH);
    const double *const columns[] = {obb[0].numbers, obb[1].numbers, obb[2].numbers, obb[3].numbers,
                                     obb[4].numbers};
    const bool has_box = batch->fields[BE_COCO_BOX];
    be_box *boxes = instances->box + instances->count;
    for (size_t i = 0; !has_box && i < batch->count; i++)
        boxes[i] = BE_DEFERRED_BOX;
    boxeval_error ignored_error;
    return check_layout(options->layout, &ignored_error) &&
           be_add_rotated_boxes(instances, instances->count, columns, batch->count, BE_ANGLE_RADIANS,
                                has_box ? 0 : BE_SHAPE_REPLACES_BOX, options->layout,
                                has_box || options->defers_quad_bounds ? NULL : boxes, &ignored_error);
}

/* MMDetection's arrays end in the score. */
static bool has_scores_as_angles(const be_instances *instances, size_t first_row) {
    bool has_nonzero_angle = false;
    for (size_t row = first_row; !instances->is_ground_truth && row < instances->count; row++) {
        const be_shape *shape = be_get_shape(instances, BE_SHAPE_QUAD, row);
        if (!shape || !(shape->flags & BE_SHAPE_UNIT_ASSUMED))
            continue;
        const double value = -be_get_rotated_box(shape).angle;
        if (!(fabs(value - instances->score[row]) <= SCORE_TOLERANCE))
            return false;
        has_nonzero_angle |= value != 0;
    }
    return has_nonzero_angle;
}

/* A stray fifth number among predictions must not make the run one of rotated boxes. */
static bool check_bbox_lengths(const be_coco_file *file, boxeval_error *error) {
    const be_instances *instances = &file->dataset->instances;
    if (instances->is_ground_truth || be_evaluates_shapes(&file->options->iou_types, BE_SHAPE_QUAD))
        return true;
    size_t first_rotated_row = SIZE_MAX, upright_count = 0;
    for (size_t row = file->first_row; row < instances->count; row++) {
        const be_shape *shape = be_get_shape(instances, BE_SHAPE_QUAD, row);
        upright_count += !shape;
        if (shape && (shape->flags & BE_SHAPE_UNIT_ASSUMED))
            first_rotated_row = BE_MIN(first_rotated_row, row);
    }
    if (first_rotated_row == SIZE_MAX || !upright_count)
        return true;
    (void)be_fail(
        error,
        "\"bbox\" has five numbers, but four in %zu other prediction%s; write four numbers, or pass "
        "--iou-type obb if the fifth is an angle in degrees",
        upright_count, be_pluralize(upright_count));
    return be_dataset_fail_at(file->dataset, first_rotated_row, error);
}

bool be_coco_check_bbox_angles(const be_coco_file *file, boxeval_error *error) {
    const char *path = file->reader.source->name;
    if (!be_may_have_shape_flag(&file->dataset->instances, BE_SHAPE_QUAD, BE_SHAPE_UNIT_ASSUMED))
        return true;
    if (!check_bbox_lengths(file, error))
        return false;
    if (has_scores_as_angles(&file->dataset->instances, file->first_row))
        return be_fail(error,
                       "%s: the fifth number of each \"bbox\" equals \"score\", so it is not an angle; write "
                       "four numbers: [left, top, width, height]",
                       path);
    return be_check_small_angles(file->dataset, file->first_row, path, false, file->options, error);
}
