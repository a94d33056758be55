/* Reading and validating one annotation or result. */
#ifndef BE_FORMATS_COCO_ROW_H
#define BE_FORMATS_COCO_ROW_H

#include <math.h>

#include "base/note_codes.h"
#include "formats/coco/masks.h"
#include "formats/json/record.h"
#include "model/keypoints.h"

enum be_coco_field {
    BE_COCO_IMAGE,
    BE_COCO_CLASS,
    BE_COCO_BOX,
    BE_COCO_SCORE,
    BE_COCO_FILE_NAME,
    BE_COCO_ID,
    BE_COCO_AREA,
    BE_COCO_CROWD,
    BE_COCO_IGNORE,
    BE_COCO_DIFFICULT,
    BE_COCO_IGNORE_REGION,
    BE_COCO_CLASS_NAME,
    BE_COCO_SEGMENTATION,
    BE_COCO_KEYPOINTS,
    BE_COCO_KEYPOINT_COUNT,
    /* From here on, the fields that may declare a rotation */
    BE_COCO_POLY,
    BE_COCO_RBOX,
    BE_COCO_OBB,
    BE_COCO_ATTRIBUTES,
    BE_COCO_ROTATION,
    BE_COCO_ANGLE,
    BE_COCO_THETA,
    BE_COCO_FIELD_COUNT,
};

static_assert(BE_COCO_FIELD_COUNT <= BE_JSON_MAX_FIELDS);
constexpr unsigned BE_COCO_ROTATION_FIELDS = (1U << BE_COCO_FIELD_COUNT) - (1U << BE_COCO_POLY);

BE_INLINE bool be_coco_may_be_rotated(const be_json_record *record) {
    return record->present & BE_COCO_ROTATION_FIELDS;
}

/* Null counts as absent, and so does [], as in pycocotools. */
BE_INLINE bool be_coco_has_field(const be_json_record *record, unsigned field) {
    const be_json_value value = be_json_get_field(record, field);
    return be_json_is_converted(record, field) ||
           (value.length && !(value.bytes[0] == '[' && *be_json_skip_space(value.bytes + 1) == ']'));
}

extern const be_json_schema be_coco_object_schema, be_coco_prediction_schema;

typedef struct be_coco_row {
    be_box box;
    double value; /* the score or the area */
    uint8_t flags;
    bool area_is_nan;
} be_coco_row;

/* The same for every row of a list, except that each thread has its own `mask_reader`. */
typedef struct be_coco_row_options {
    unsigned skipped_shapes;        /* as in be_options */
    unsigned general_fields;        /* a bit for each field that be_coco_try_read_prediction cannot read */
    const be_skeleton *gt_skeleton; /* for predictions; may be NULL */
    be_layout layout;               /* of "bbox", if an option states it */
    be_coco_mask_reader *mask_reader;
    bool defers_quad_bounds; /* a box that a quad replaces becomes BE_DEFERRED_BOX */
} be_coco_row_options;

/* Reads all fields but the ids, and adds the shapes of the next row of `instances`. On error, `*code` is the
 * error's code, or BE_CODE_NONE if it is fatal. */
[[nodiscard]] bool be_coco_read_row(be_instances *instances, const be_coco_row_options *options,
                                    const be_json_record *record, be_coco_row *row, be_note_code *code,
                                    boxeval_error *error);

BE_INLINE bool be_coco_is_in_range(double number) {
    return fabs(number) <= BE_MAX_COORDINATE;
}

/* Both reject out-of-range values. */
[[nodiscard]] bool be_coco_check_box(const double numbers[4], boxeval_error *error);
[[nodiscard]] bool be_coco_check_score(double score, boxeval_error *error);

/* An image's width or height. Tools write 0, -1 or null for an unknown one. */
static inline double be_coco_sanitize_dimension(double dimension) {
    return dimension > 0 && be_coco_is_in_range(dimension) ? dimension : 0;
}

/* be_coco_read_row for a batch, except its shapes, into the reserved rows after `instances->count`. Returns
 * false if any record needs that function. */
bool be_coco_try_read_batch(const be_instances *instances, const be_json_batch *batch);
/* The same for the masks, after the other shapes. Also false if a record still has no box. */
bool be_coco_try_read_mask_batch(be_instances *instances, const be_json_batch *batch,
                                 const be_coco_row_options *options);

/* The fast path of be_coco_read_row for predictions. Returns false if it does not apply. */
BE_INLINE bool be_coco_try_read_prediction(const be_json_record *record, unsigned general_fields, be_box *box,
                                           double *score) {
    if (!be_json_is_converted(record, BE_COCO_BOX) || !be_json_is_converted(record, BE_COCO_SCORE) ||
        (record->present & general_fields))
        return false;
    const double *numbers = record->numbers[BE_COCO_BOX];
    *box = (be_box){numbers[0], numbers[1], numbers[2], numbers[3]};
    *score = record->numbers[BE_COCO_SCORE][0];
    return be_coco_is_in_range(fabs(box->x) + fabs(box->y) + fabs(box->w) + fabs(box->h) + fabs(*score));
}

#endif
