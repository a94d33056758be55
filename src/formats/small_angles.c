#include "formats/small_angles.h"

#include <math.h>

#include "base/error.h"
#include "detect/export_errors.h"
#include "model/quad.h"

bool be_check_small_angles(be_dataset *dataset, size_t first_row, const char *path, bool is_table,
                           const be_options *options, boxeval_error *error) {
    const be_instances *instances = &dataset->instances;
    if (!be_may_have_shape_flag(instances, BE_SHAPE_QUAD, BE_SHAPE_UNIT_ASSUMED))
        return true;
    be_value_range range = BE_EMPTY_RANGE;
    double max_magnitude = 0;
    for (size_t row = first_row; row < instances->count && max_magnitude <= BE_MAX_RADIANS; row++) {
        const be_shape *shape = be_get_shape(instances, BE_SHAPE_QUAD, row);
        if (!shape || !(shape->flags & BE_SHAPE_UNIT_ASSUMED))
            continue;
        const double angle = (is_table ? 1 : -1) * be_get_rotated_box(shape).angle;
        be_extend_range(&range, angle);
        max_magnitude = fmax(max_magnitude, fabs(angle));
    }
    /* MMRotate's radians and MMDetection's scores are in the same field as Detectron2's degrees. */
    const bool is_ambiguous = !is_table && max_magnitude <= BE_MAX_RADIANS / 2;
    if (max_magnitude == 0 || fmax(max_magnitude, range.max - range.min) > BE_MAX_RADIANS ||
        (!is_ambiguous && range.count < BE_MIN_ANGLE_ROWS))
        return true;
    const char *field = is_table ? "each angle in degrees" : "the fifth number of each \"bbox\"";
    const char *advice = is_table ? "name a column of radians `angle_rad`"
                                  : "write radians (clockwise) as \"obb\": [cx, cy, width, height, angle]";
    const bool may_be_score = !is_table && range.min >= 0 && range.max <= 1;
    if (is_ambiguous ? !be_evaluates_shapes(&options->iou_types, BE_SHAPE_QUAD) : !options->iou_types.count)
        return be_fail(error,
                       "%s: %s lies in %g..%g, so it looks like %sradians%s; %s%s, or pass --iou-type obb if "
                       "these are degrees",
                       path, field, range.min, range.max, may_be_score ? "a score or " : "",
                       is_table ? "" : ", and not Detectron2's degrees",
                       may_be_score ? "remove a score, " : "", advice);
    be_add_note(&dataset->notes, BE_CODE_SMALL_ANGLES, range.count,
                "%s in the %s lies in %g..%g and was read as degrees; %s", field,
                instances->is_ground_truth ? "ground truth" : "predictions", range.min, range.max, advice);
    return true;
}
