#include "formats/coco/row.h"

#include "base/error.h"
#include "formats/coco/keypoints.h"
#include "formats/coco/rotation.h"
#include "model/quad.h"

#define ROTATION_FIELDS                                                                                      \
    [BE_COCO_POLY] = {"poly", 8}, [BE_COCO_RBOX] = {"rbox", 5}, [BE_COCO_OBB] = {"obb", 5},                  \
    [BE_COCO_ATTRIBUTES] = {"attributes", 0}, [BE_COCO_ROTATION] = {"rotation", 0},                          \
    [BE_COCO_ANGLE] = {"angle", 0}, [BE_COCO_THETA] = {"theta", 0}

const be_json_schema be_coco_object_schema = {{
    [BE_COCO_IMAGE] = {"image_id", 0},
    [BE_COCO_CLASS] = {"category_id", 0},
    [BE_COCO_BOX] = {"bbox", 4},
    [BE_COCO_ID] = {"id", 0},
    [BE_COCO_AREA] = {"area", 1},
    [BE_COCO_CROWD] = {"iscrowd", 1},
    [BE_COCO_IGNORE] = {"ignore", 1},
    [BE_COCO_DIFFICULT] = {"difficult", 1},
    [BE_COCO_IGNORE_REGION] = {"ignore_region", 1},
    [BE_COCO_SEGMENTATION] = {"segmentation", 0},
    [BE_COCO_KEYPOINTS] = {"keypoints", 0},
    [BE_COCO_KEYPOINT_COUNT] = {"num_keypoints", 1},
    ROTATION_FIELDS,
}};

const be_json_schema be_coco_prediction_schema = {{
    [BE_COCO_IMAGE] = {"image_id", 0},
    [BE_COCO_CLASS] = {"category_id", 0},
    [BE_COCO_BOX] = {"bbox", 4},
    [BE_COCO_SCORE] = {"score", 1},
    [BE_COCO_FILE_NAME] = {"file_name", 0},
    [BE_COCO_CLASS_NAME] = {"category_name", 0},
    [BE_COCO_CROWD] = {"iscrowd", 0}, /* only as a sign of ground truth */
    [BE_COCO_SEGMENTATION] = {"segmentation", 0},
    [BE_COCO_KEYPOINTS] = {"keypoints", 0},
    ROTATION_FIELDS,
}};

#define BOX_CONTAINS "\"bbox\" contains"
#define SCORE_IS "\"score\" is"
#define FIX_HINT "fix the program that wrote it, or remove the record"

static bool fail_not_finite(const char *subject, be_json_value value, boxeval_error *error) {
    return be_fail(error, "%s %.*s, which is not a finite number; " FIX_HINT, subject,
                   BE_JSON_FORMAT_ARGS(value));
}

static bool fail_number(const char *subject, double number, boxeval_error *error) {
    if (isfinite(number))
        return be_fail(error, "%s %g, and the limit is %g; " FIX_HINT, subject, number, BE_MAX_COORDINATE);
    const char *literal = isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity";
    return fail_not_finite(subject, (be_json_value){literal, strlen(literal)}, error);
}

bool be_coco_check_box(const double numbers[4], boxeval_error *error) {
    for (size_t i = 0; i < 4; i++)
        if (!be_coco_is_in_range(numbers[i]))
            return fail_number(BOX_CONTAINS, numbers[i], error);
    return true;
}

bool be_coco_check_score(double score, boxeval_error *error) {
    return be_coco_is_in_range(score) || fail_number(SCORE_IS, score, error);
}

static bool read_unconverted_box(be_json_value box, double numbers[4], boxeval_error *error) {
    if (box.bytes[0] != '[')
        return be_fail(error, "\"bbox\" is %.*s; write an array: [left, top, width, height]",
                       BE_JSON_FORMAT_ARGS(box));
    size_t count = 0;
    for (be_json_value element = {}; be_json_next_element(box, &element); count++)
        if (!be_json_to_double(element, &numbers[count % 4]))
            return fail_not_finite(BOX_CONTAINS, element, error);
    return count == 4 || be_fail(error, "\"bbox\" has %zu number%s; write four: [left, top, width, height]",
                                 count, be_pluralize(count));
}

static bool read_box(const be_json_record *record, be_box *box, be_note_code *code, boxeval_error *error) {
    double numbers[4];
    *code = BE_CODE_BAD_BOX;
    if (be_json_is_converted(record, BE_COCO_BOX)) {
        memcpy(numbers, record->numbers[BE_COCO_BOX], sizeof numbers);
    } else if (be_json_get_field(record, BE_COCO_BOX).length) {
        if (!read_unconverted_box(be_json_get_field(record, BE_COCO_BOX), numbers, error))
            return false;
    } else {
        return be_fail(error, "there is no \"bbox\"; give every record one: [left, top, width, height]");
    }
    if (!be_coco_check_box(numbers, error))
        return false;
    *box = (be_box){numbers[0], numbers[1], numbers[2], numbers[3]};
    return true;
}

/* Unless `*has_box`, the bounds of the mask become the box, even if its kind is skipped. */
static bool read_mask(be_instances *instances, size_t row, const be_coco_row_options *options,
                      be_json_value segmentation, be_box *box, bool *has_box, be_note_code *code,
                      boxeval_error *error) {
    if (!segmentation.length || (*has_box && (options->skipped_shapes >> BE_SHAPE_MASK & 1)))
        return true;
    *code = BE_CODE_NONE;
    if (!be_coco_read_mask(options->mask_reader, instances, row, segmentation,
                           *has_box ? 0 : BE_SHAPE_REPLACES_BOX))
        return be_fail_memory(error);
    const be_shape *mask = *has_box ? NULL : be_get_shape(instances, BE_SHAPE_MASK, row);
    if (!mask)
        return true;
    *code = BE_CODE_BAD_SHAPE;
    if (mask->flags & BE_SHAPE_INVALID)
        return be_fail(error, "%s", ((const be_invalid_shape *)mask)->message);
    const be_box bounds = be_compute_mask_bounds(mask);
    const be_point start = {bounds.x, bounds.y}, end = {bounds.x + bounds.w, bounds.y + bounds.h};
    *box = be_compute_corner_bounds((be_point[]){start, start, end, end}, options->layout);
    *has_box = true;
    return true;
}

/* Unless `*has_box`, the bounds of the keypoints become the box, even if their kind is skipped. */
static bool read_keypoints(be_instances *instances, const be_coco_row_options *options,
                           const be_json_record *record, be_box *box, bool *has_box, be_note_code *code,
                           boxeval_error *error) {
    if (!(record->present & (1U << BE_COCO_KEYPOINTS | 1U << BE_COCO_KEYPOINT_COUNT)) ||
        (*has_box && (options->skipped_shapes >> BE_SHAPE_KEYPOINTS & 1)))
        return true;
    *code = BE_CODE_NONE;
    if (!be_coco_read_keypoints(instances, record, options->gt_skeleton,
                                *has_box ? 0 : BE_SHAPE_REPLACES_BOX))
        return be_fail_memory(error);
    const be_shape *shape = *has_box ? NULL : be_get_shape(instances, BE_SHAPE_KEYPOINTS, instances->count);
    if (!shape)
        return true;
    *code = BE_CODE_BAD_SHAPE;
    if (shape->flags & BE_SHAPE_INVALID)
        return be_fail(error, "%s", ((const be_invalid_shape *)shape)->message);
    const be_keypoints *keypoints = (const be_keypoints *)shape;
    *box = be_compute_keypoint_bounds(keypoints, instances->is_ground_truth);
    *has_box = !instances->is_ground_truth || be_count_labeled_keypoints(keypoints);
    return true;
}

/* The box, and the shapes that may replace it. */
static bool read_geometry(be_instances *instances, const be_coco_row_options *options,
                          const be_json_record *record, be_box *box, be_note_code *code,
                          boxeval_error *error) {
    if (instances->shapes)
        be_truncate_shapes(instances, instances->count); /* those of a rejected record */
    bool has_box = be_coco_has_field(record, BE_COCO_BOX);
    double rotated_bbox[BE_JSON_MAX_NUMBERS];
    const bool is_rotated = has_box && !be_json_is_converted(record, BE_COCO_BOX) &&
                            be_coco_get_rotated_bbox(record, rotated_bbox);
    has_box &= !is_rotated;
    if (has_box && !read_box(record, box, code, error))
        return false;
    if ((is_rotated || be_coco_may_be_rotated(record)) &&
        !be_coco_read_rotation(instances, record, is_rotated ? rotated_bbox : NULL, options, box, &has_box,
                               error)) {
        *code = error->status == BOXEVAL_ERROR_INPUT ? BE_CODE_BAD_SHAPE : BE_CODE_NONE;
        return false;
    }
    return read_mask(instances, instances->count, options, be_json_get_field(record, BE_COCO_SEGMENTATION),
                     box, &has_box, code, error) &&
           read_keypoints(instances, options, record, box, &has_box, code, error) &&
           (has_box || read_box(record, box, code, error));
}

static bool read_score(const be_json_record *record, double *score, be_note_code *code,
                       boxeval_error *error) {
    *code = BE_CODE_BAD_SCORE;
    if (be_json_get_number(record, BE_COCO_SCORE, score))
        return be_coco_check_score(*score, error);
    const be_json_value value = be_json_get_field(record, BE_COCO_SCORE);
    if (value.length)
        return fail_not_finite(SCORE_IS, value, error);
    return be_fail(error, "there is no \"score\"; export the predictions with their confidences");
}

static bool read_area(const be_json_record *record, be_coco_row *row, boxeval_error *error) {
    if (be_json_get_number(record, BE_COCO_AREA, &row->value))
        return true;
    const be_json_value value = be_json_get_field(record, BE_COCO_AREA);
    row->area_is_nan = be_json_equals(value, "NaN");
    row->value = be_json_equals(value, "Infinity")    ? INFINITY
                 : be_json_equals(value, "-Infinity") ? -INFINITY
                                                      : NAN;
    return !value.length || row->area_is_nan || isinf(row->value) ||
           be_fail(error, "\"area\" is %.*s; write a number, or omit it", BE_JSON_FORMAT_ARGS(value));
}

BE_INLINE bool read_flag(const be_json_record *record, unsigned field, uint8_t flag, uint8_t *flags,
                         boxeval_error *error) {
    const be_json_value value = be_json_get_field(record, field);
    double number = 0;
    if (!be_json_is_converted(record, field) && (!value.length || be_json_equals(value, "false")))
        return true;
    if (!be_json_get_number(record, field, &number)) {
        if (!be_json_equals(value, "true"))
            return be_fail(error, "\"%s\" is %.*s; write 0 or 1", be_coco_object_schema.fields[field].key,
                           BE_JSON_FORMAT_ARGS(value));
        number = 1;
    }
    *flags |= number != 0 ? flag : 0;
    return true;
}

/* "ignore_region" applies only to a crowd, so it never changes what pycocotools computes. */
static uint8_t get_region_flag(uint8_t flags) {
    return flags & BE_CROWD ? BE_IGNORE_REGION : 0;
}

bool be_coco_read_row(be_instances *instances, const be_coco_row_options *options,
                      const be_json_record *record, be_coco_row *row, be_note_code *code,
                      boxeval_error *error) {
    *row = (be_coco_row){};
    if (!read_geometry(instances, options, record, &row->box, code, error))
        return false;
    if (!instances->is_ground_truth)
        return read_score(record, &row->value, code, error);
    *code = BE_CODE_BAD_FIELD;
    return read_area(record, row, error) && read_flag(record, BE_COCO_CROWD, BE_CROWD, &row->flags, error) &&
           read_flag(record, BE_COCO_IGNORE, BE_IGNORE, &row->flags, error) &&
           read_flag(record, BE_COCO_DIFFICULT, BE_DIFFICULT, &row->flags, error) &&
           read_flag(record, BE_COCO_IGNORE_REGION, get_region_flag(row->flags), &row->flags, error);
}

static void read_batch_flags(uint8_t *flags, size_t count, const be_json_column *column, uint8_t flag) {
    for (size_t i = 0; column && i < count; i++)
        flags[i] |= column->numbers[i] != 0 ? flag : 0;
}

bool be_coco_try_read_batch(const be_instances *instances, const be_json_batch *batch) {
    const size_t first = instances->count, count = batch->count;
    const be_json_column *box = batch->fields[BE_COCO_BOX],
                         *value = batch->fields[instances->is_ground_truth ? BE_COCO_AREA : BE_COCO_SCORE];
    if (!value && !instances->is_ground_truth)
        return false;
    be_box *boxes = instances->box + first;
    for (size_t i = 0; box && i < count; i++)
        boxes[i] = (be_box){box[0].numbers[i], box[1].numbers[i], box[2].numbers[i], box[3].numbers[i]};
    if (value)
        memcpy(instances->score + first, value->numbers, count * sizeof(double));
    for (size_t i = 0; !value && i < count; i++)
        instances->area[first + i] = NAN;
    if (instances->is_ground_truth) {
        uint8_t *flags = memset(instances->flags + first, 0, count);
        read_batch_flags(flags, count, batch->fields[BE_COCO_CROWD], BE_CROWD);
        read_batch_flags(flags, count, batch->fields[BE_COCO_IGNORE], BE_IGNORE);
        read_batch_flags(flags, count, batch->fields[BE_COCO_DIFFICULT], BE_DIFFICULT);
        const be_json_column *regions = batch->fields[BE_COCO_IGNORE_REGION];
        for (size_t i = 0; regions && i < count; i++)
            flags[i] |= regions->numbers[i] != 0 ? get_region_flag(flags[i]) : 0;
    }
    return be_coco_is_in_range(batch->max_magnitude);
}

bool be_coco_try_read_mask_batch(be_instances *instances, const be_json_batch *batch,
                                 const be_coco_row_options *options) {
    const bool has_boxes = batch->fields[BE_COCO_BOX] || batch->fields[BE_COCO_OBB];
    if (!batch->fields[BE_COCO_SEGMENTATION])
        return has_boxes;
    be_note_code ignored_code;
    boxeval_error ignored_error;
    for (size_t i = 0, row = instances->count; i < batch->count; i++, row++) {
        bool has_box = has_boxes;
        if (!read_mask(instances, row, options, be_json_get_batch_field(batch, BE_COCO_SEGMENTATION, i),
                       &instances->box[row], &has_box, &ignored_code, &ignored_error) ||
            !has_box)
            return false;
    }
    return true;
}
