#include "detect/angles.h"

#include <math.h>

#include "geometry/obb.h"
#include "geometry/quadrilateral.h"

/* An alternative reading of one input's angles. */
typedef struct angle_reading {
    bool is_degrees, is_negated;
} angle_reading;

typedef struct angle_comparison {
    size_t wins, losses, sample_count; /* of the alternative */
} angle_comparison;

/* All 0 unless the row has a rectangle in radians that the evaluation uses. */
static be_rotated_box get_radian_rectangle(const be_eval_set *eval_set, const be_instances *instances,
                                           size_t row) {
    const be_shape *shape = be_get_shape(instances, BE_SHAPE_QUAD, row);
    return shape && !(shape->flags & BE_SHAPE_INVALID) && shape->encoding == BE_ANGLE_RADIANS &&
                   ((shape->flags & BE_SHAPE_REPLACES_BOX) ||
                    be_evaluates_shapes(&eval_set->iou_types, BE_SHAPE_QUAD))
               ? be_get_rotated_box(shape)
               : (be_rotated_box){};
}

static be_point compute_center(be_box box) {
    return (be_point){box.x + box.w / 2, box.y + box.h / 2};
}

static be_quadrilateral read_polygon(const be_eval_set *eval_set, const be_instances *instances, size_t row,
                                     angle_reading reading) {
    be_point corners[4];
    be_get_pixel_quad(eval_set, instances, row, corners);
    be_rotated_box box = get_radian_rectangle(eval_set, instances, row);
    if (reading.is_degrees && box.unit) {
        box.unit = BE_ANGLE_DEGREES;
        be_compute_box_corners(&box, corners);
    }
    /* A reflection about the center negates the angle, also of corners that were computed from one. */
    const double center_x = (corners[0].x + corners[1].x + corners[2].x + corners[3].x) / 4;
    for (size_t i = 0; reading.is_negated && i < 4; i++)
        corners[i].x = 2 * center_x - corners[i].x;
    return be_is_self_intersecting(corners) ? (be_quadrilateral){} : be_make_quadrilateral(corners);
}

static double compute_pair_iou(const be_eval_set *eval_set, size_t object_row, size_t prediction_row,
                               const angle_reading readings[static BE_INPUT_COUNT]) {
    const be_quadrilateral object =
                               read_polygon(eval_set, &eval_set->objects, object_row, readings[BE_INPUT_GT]),
                           prediction = read_polygon(eval_set, &eval_set->predictions, prediction_row,
                                                     readings[BE_INPUT_PRED]);
    if (!(object.area > 0 && prediction.area > 0))
        return 0;
    be_sides object_sides, prediction_sides;
    be_init_sides(&object_sides, &object);
    be_init_sides(&prediction_sides, &prediction);
    const double intersection = be_intersect_quadrilaterals(&object_sides, &prediction_sides);
    return intersection / (object.area + prediction.area - intersection);
}

/* The one of `rows`, which are not empty, whose center is nearest to that of `box`. No reading changes
 * centers. */
static size_t find_nearest_row(const be_instances *instances, be_span rows, be_box box) {
    const be_point center = compute_center(box);
    size_t nearest_row = rows.first;
    double min_square = INFINITY;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        const be_point other = compute_center(be_get_box(instances, row));
        const double dx = other.x - center.x, dy = other.y - center.y, square = dx * dx + dy * dy;
        if (square < min_square) {
            min_square = square;
            nearest_row = row;
        }
    }
    return nearest_row;
}

static void compare_pair(angle_comparison *result, const be_eval_set *eval_set, size_t object_row,
                         size_t prediction_row, const angle_reading alternative[static BE_INPUT_COUNT]) {
    const double iou = compute_pair_iou(eval_set, object_row, prediction_row,
                                        (angle_reading[BE_INPUT_COUNT]){}),
                 alternative_iou = compute_pair_iou(eval_set, object_row, prediction_row, alternative);
    result->wins += alternative_iou >= BE_MATCH_IOU && alternative_iou > iou + BE_ANGLE_WIN_MARGIN;
    result->losses += iou >= BE_MATCH_IOU && iou > alternative_iou + BE_ANGLE_WIN_MARGIN;
    result->sample_count++;
}

static angle_comparison compare_readings(const be_eval_set *eval_set,
                                         const angle_reading alternative[static BE_INPUT_COUNT]) {
    be_prediction_sample sample;
    be_sample_top_predictions(eval_set, false, &sample);
    angle_comparison result = {};
    for (size_t i = 0; i < sample.count; i++) {
        const size_t row = sample.items[i].row;
        const be_span objects = be_get_object_rows(eval_set, eval_set->predictions.image[row]);
        compare_pair(&result, eval_set,
                     find_nearest_row(&eval_set->objects, objects, be_get_box(&eval_set->predictions, row)),
                     row, alternative);
    }
    return result;
}

static bool is_decisive(angle_comparison comparison) {
    return comparison.wins >= BE_MIN_ANGLE_WINS && comparison.wins >= BE_DECISIVE_FACTOR * comparison.losses;
}

/* Empty unless most of the non-zero radians of `rows` exceed a full turn. */
static be_value_range measure_large_angles(const be_eval_set *eval_set, const be_instances *instances,
                                           be_span rows) {
    be_value_range range = BE_EMPTY_RANGE;
    size_t large_count = 0;
    const size_t sample_count = be_may_have_shape_flag(instances, BE_SHAPE_QUAD, BE_SHAPE_LARGE_ANGLE)
                                    ? BE_MIN(rows.count, BE_ANGLE_SAMPLE_SIZE)
                                    : 0;
    const uint64_t stride = sample_count ? be_get_sampling_stride(rows.count) : 0;
    for (size_t step = 0; step < sample_count; step++) {
        const double angle =
            get_radian_rectangle(eval_set, instances, rows.first + step * stride % rows.count).angle;
        if (angle == 0)
            continue;
        be_extend_range(&range, angle);
        large_count += fabs(angle) > BE_MAX_RADIANS;
    }
    return large_count >= BE_MIN_ANGLE_ROWS &&
                   be_exceeds_fraction(large_count, range.count, BE_LARGE_ANGLE_FRACTION)
               ? range
               : (be_value_range){};
}

void be_detect_degrees(const be_eval_set *eval_set, be_value_range ranges[static BE_INPUT_COUNT]) {
    const be_value_range gt = measure_large_angles(eval_set, &eval_set->objects,
                                                   (be_span){0, (uint32_t)eval_set->objects.count}),
                         pred = measure_large_angles(eval_set, &eval_set->predictions,
                                                     (be_span){0, (uint32_t)eval_set->predictions.count});
    ranges[BE_INPUT_GT] = ranges[BE_INPUT_PRED] = (be_value_range){};
    if (!gt.count && !pred.count)
        return;
    const angle_comparison comparison = compare_readings(
        eval_set, (angle_reading[]){{.is_degrees = gt.count > 0}, {.is_degrees = pred.count > 0}});
    /* Radians plus whole turns are valid. The overlap can show that, but not if both inputs have one offset,
     * since degrees then make every difference smaller. */
    const bool spans_full_turn = fmax(gt.max - gt.min, pred.max - pred.min) > BE_MAX_RADIANS;
    if (spans_full_turn ? comparison.wins >= comparison.losses
                        : !(gt.count && pred.count) && is_decisive(comparison)) {
        ranges[BE_INPUT_GT] = gt;
        ranges[BE_INPUT_PRED] = pred;
    }
}

static bool has_large_angle(const be_eval_set *eval_set, const be_instances *instances, size_t row) {
    return fabs(get_radian_rectangle(eval_set, instances, row).angle) > BE_MAX_RADIANS;
}

/* Compares each object, or confident prediction, whose angle exceeds a full turn with the nearest row of the
 * other input. */
static angle_comparison compare_large_angles(const be_eval_set *eval_set, bool is_gt) {
    const be_instances *objects = &eval_set->objects, *predictions = &eval_set->predictions;
    angle_comparison result = {};
    for (size_t image = 0; image < eval_set->image_count; image++) {
        const be_span object_rows = be_get_object_rows(eval_set, image);
        be_span top_rows = be_get_prediction_rows(eval_set, image);
        top_rows.count = BE_MIN(top_rows.count, object_rows.count);
        const be_span rows = is_gt ? object_rows : top_rows;
        for (size_t row = rows.first; top_rows.count && row < rows.first + rows.count &&
                                      result.sample_count < BE_PREDICTION_SAMPLE_SIZE;
             row++) {
            if (!has_large_angle(eval_set, is_gt ? objects : predictions, row))
                continue;
            const size_t object = is_gt
                                      ? row
                                      : find_nearest_row(objects, object_rows, be_get_box(predictions, row)),
                         prediction =
                             is_gt ? find_nearest_row(predictions, top_rows, be_get_box(objects, row)) : row;
            compare_pair(&result, eval_set, object, prediction,
                         (angle_reading[]){{.is_degrees = is_gt}, {.is_degrees = !is_gt}});
        }
    }
    return result;
}

/* The first row of a file whose angles alone would be rejected without the overlap, or BE_NONE. */
static uint32_t find_degree_file(const be_eval_set *eval_set, const be_dataset *dataset,
                                 const be_instances *unsorted) {
    const size_t record_count = unsorted->shapes->columns[BE_SHAPE_QUAD].count;
    for (size_t i = 0; dataset->source_file_count > 1 && i < dataset->source_file_count; i++) {
        const size_t first = dataset->source_files[i].first_row,
                     end = i + 1 < dataset->source_file_count ? dataset->source_files[i + 1].first_row
                                                              : BE_MAX(first, record_count);
        const be_value_range range =
            measure_large_angles(eval_set, unsorted, (be_span){(uint32_t)first, (uint32_t)(end - first)});
        if (range.max - range.min > BE_MAX_RADIANS)
            return (uint32_t)first;
    }
    return BE_NONE;
}

uint32_t be_find_minority_degrees(const be_eval_set *eval_set, be_input_id input) {
    const bool is_gt = input == BE_INPUT_GT;
    const be_instances unsorted = {.shapes = (is_gt ? eval_set->objects : eval_set->predictions).shapes};
    if (!be_may_have_shape_flag(&unsorted, BE_SHAPE_QUAD, BE_SHAPE_LARGE_ANGLE))
        return BE_NONE;
    const angle_comparison comparison = compare_large_angles(eval_set, is_gt);
    uint32_t index =
        comparison.wins >= comparison.losses
            ? find_degree_file(eval_set, is_gt ? eval_set->gt_dataset : eval_set->prediction_dataset,
                               &unsorted)
            : BE_NONE;
    if (index == BE_NONE && !is_decisive(comparison))
        return BE_NONE;
    for (index = index == BE_NONE ? 0 : index; !has_large_angle(eval_set, &unsorted, index);)
        index++;
    return index;
}

be_sample_finding be_detect_negated_angles(const be_eval_set *eval_set) {
    if (!be_evaluates_shapes(&eval_set->iou_types, BE_SHAPE_QUAD))
        return (be_sample_finding){};
    const angle_comparison comparison =
        compare_readings(eval_set, (angle_reading[]){{}, {.is_negated = true}});
    return (be_sample_finding){is_decisive(comparison) ? comparison.wins : 0, comparison.sample_count};
}
