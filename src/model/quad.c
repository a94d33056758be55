#include "model/quad.h"

#include <math.h>
#include <string.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/exponential.h"
#include "base/limits.h"

be_direction be_compute_direction(double angle, be_angle_unit unit) {
    return be_compute_wrapped_direction(be_wrap_angle(angle, unit), unit == BE_ANGLE_DEGREES);
}

static bool check_values(const double *values, size_t count, boxeval_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!(fabs(values[i]) <= BE_MAX_COORDINATE))
            return be_fail(error,
                           "the rotated box contains %g, and its values must be finite and at most %g; fix "
                           "the program that wrote it, or remove the record",
                           isnan(values[i]) ? NAN : values[i], BE_MAX_COORDINATE);
    return true;
}

void be_compute_box_corners(const be_rotated_box *box, be_point corners[static 4]) {
    be_rotate_box_corners(box, be_compute_direction(box->angle, box->unit), corners);
}

void be_get_quad_corners(const be_shape *shape, be_point corners[static 4]) {
    const be_rotated_box box = be_get_rotated_box(shape);
    if (box.unit)
        be_compute_box_corners(&box, corners);
    else
        memcpy(corners, ((const be_quad *)shape)->corners, 4 * sizeof *corners);
}

bool be_add_quad(be_instances *instances, size_t row, const double corners[static 8], uint8_t flags,
                 be_layout layout, be_box *bounds, boxeval_error *error) {
    if (!check_values(corners, 8, error))
        return false;
    be_point points[4];
    memcpy(points, corners, sizeof points);
    const be_box extent = be_compute_corner_bounds(points, BE_LAYOUT_XYWH);
    if (!(extent.w > 0 && extent.h > 0))
        flags |= BE_SHAPE_MAY_BE_EMPTY;
    be_quad *quad = be_add_shape(instances, BE_SHAPE_QUAD, row, sizeof *quad, flags);
    if (!quad)
        return be_fail_memory(error);
    memcpy(quad->corners, corners, sizeof quad->corners);
    *bounds = be_compute_corner_bounds(points, layout);
    return true;
}

/* The decimal `units` of each value, and for each row the bits of its values that those would change. */
typedef struct decimal_columns {
    int32_t units[BE_ROTATED_BOX_VALUES][BE_MAX_ROTATED_BATCH];
    uint64_t changed_bits[BE_MAX_ROTATED_BATCH];
} decimal_columns;

BE_INLINE void pack_decimals(decimal_columns *restrict decimals, const double *const *columns, size_t count) {
    memset(decimals->changed_bits, 0, count * sizeof *decimals->changed_bits);
    for (size_t i = 0; i < BE_ROTATED_BOX_VALUES; i++)
        for (size_t row = 0; row < count; row++) {
            const double value = columns[i][row]; /* rounded as in be_pack_boxes */
            const int32_t units = decimals->units[i][row] =
                (int32_t)be_double_to_bits(value * BE_PACKED_UNITS_PER_PIXEL + 0x1.8p52);
            decimals->changed_bits[row] |=
                be_double_to_bits(units / BE_PACKED_UNITS_PER_PIXEL) ^ be_double_to_bits(value);
        }
}

/* `values` are within BE_MAX_COORDINATE. */
static bool are_floats(const double values[static BE_ROTATED_BOX_VALUES]) {
    bool is_exact = true;
    for (size_t i = 0; i < BE_ROTATED_BOX_VALUES; i++)
        is_exact &= (float)values[i] == values[i];
    return is_exact;
}

static bool check_sides(const be_rotated_box *box, boxeval_error *error) {
    return (box->width >= 0 && box->height >= 0) ||
           be_fail(error,
                   "the rotated box has a width of %g and a height of %g, and neither may be negative; fix "
                   "the program that wrote it, or remove the record",
                   box->width, box->height);
}

static uint8_t derive_flags(const be_rotated_box *box, bool is_object) {
    /* The bounds are at least the shorter side, unless rounding the corners cancels that. */
    const bool may_be_empty =
        BE_MIN(box->width, box->height) < 1e-9 * (fabs(box->center_x) + fabs(box->center_y) + 1);
    return (!is_object || box->angle != 0 ? BE_SHAPE_ROTATED : 0) |
           (box->unit == BE_ANGLE_RADIANS && fabs(box->angle) > 4 * BE_HALF_PI ? BE_SHAPE_LARGE_ANGLE : 0) |
           (may_be_empty ? BE_SHAPE_MAY_BE_EMPTY : 0);
}

bool be_add_rotated_boxes(be_instances *instances, size_t first_row,
                          const double *const columns[static BE_ROTATED_BOX_VALUES], size_t count,
                          be_angle_unit unit, uint8_t flags, be_layout layout, be_box *bounds,
                          boxeval_error *error) {
    const bool is_object = instances->is_ground_truth;
    decimal_columns decimals;
    if (!is_object)
        pack_decimals(&decimals, columns, count);
    for (size_t row = 0; row < count; row++) {
        const double values[] = {columns[0][row], columns[1][row], columns[2][row], columns[3][row],
                                 columns[4][row]};
        const be_rotated_box box = {values[0], values[1], values[2], values[3], values[4], unit};
        const bool is_decimal = !is_object && !decimals.changed_bits[row]; /* and so in range */
        if ((!is_decimal && !check_values(values, BE_ROTATED_BOX_VALUES, error)) || !check_sides(&box, error))
            return false;
        const be_box_packing packing = is_decimal                         ? BE_PACKING_DECIMAL
                                       : !is_object && are_floats(values) ? BE_PACKING_FLOAT
                                                                          : BE_PACKING_NONE;
        be_rectangle *record =
            be_add_shape(instances, BE_SHAPE_QUAD, first_row + row,
                         sizeof record->shape + (packing ? sizeof record->units : sizeof record->doubles),
                         flags | derive_flags(&box, is_object));
        if (!record)
            return be_fail_memory(error);
        record->shape.encoding = unit;
        record->shape.packing = packing;
        for (size_t i = 0; i < BE_ROTATED_BOX_VALUES; i++)
            if (is_decimal)
                record->units[i] = decimals.units[i][row];
            else if (packing)
                record->floats[i] = (float)values[i];
            else
                record->doubles[i] = values[i];
        if (bounds) {
            be_point corners[4];
            be_compute_box_corners(&box, corners);
            bounds[row] = be_compute_corner_bounds(corners, layout);
        }
    }
    return true;
}

bool be_add_rotated_box(be_instances *instances, size_t row, const be_rotated_box *box, uint8_t flags,
                        be_layout layout, be_box *bounds, boxeval_error *error) {
    const double *const columns[] = {&box->center_x, &box->center_y, &box->width, &box->height, &box->angle};
    return be_add_rotated_boxes(instances, row, columns, 1, box->unit, flags, layout, bounds, error);
}
