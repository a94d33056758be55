#include "model/keypoints.h"

#include <math.h>
#include <string.h>

#include "base/ascii.h"
#include "base/format.h"

constexpr double VISIBLE = 2;

bool be_have_conflicting_names(const be_skeleton *a, const be_skeleton *b) {
    for (size_t i = 0; a->keypoint_count == b->keypoint_count && i < a->keypoint_count; i++)
        if (be_casecmp(a->names[i], b->names[i]) != 0)
            return true;
    return false;
}

static double get_visibility(const double *point, size_t stride) {
    if (stride == 3)
        return point[2];
    return point[0] < 0 || point[1] < 0 || (point[0] == 0 && point[1] == 0) ? 0 : VISIBLE;
}

static bool is_in_range(double number) {
    return fabs(number) <= BE_MAX_COORDINATE;
}

static const be_shape *add_range_error(be_instances *instances, size_t row, size_t index, double number,
                                       uint8_t flags) {
    char message[160];
    be_format(message, sizeof message,
              "keypoint %zu has the value %g; write finite numbers of at most %g, or remove the record",
              index + 1, isnan(number) ? NAN : number, BE_MAX_COORDINATE);
    be_invalid_shape *record = be_add_shape(instances, BE_SHAPE_KEYPOINTS, row,
                                            sizeof *record + strlen(message) + 1, flags | BE_SHAPE_INVALID);
    if (record)
        memcpy(record->message, message, strlen(message) + 1);
    return (const be_shape *)record;
}

static be_keypoints *add_record(be_instances *instances, size_t row, size_t count, size_t point_size,
                                uint32_t declared_count, uint8_t flags) {
    be_keypoints *record =
        be_add_shape(instances, BE_SHAPE_KEYPOINTS, row, sizeof *record + count * point_size, flags);
    if (record) {
        record->count = (uint32_t)count;
        record->declared_count = declared_count;
    }
    return record;
}

static const be_shape *add_object(be_instances *instances, size_t row, const double *numbers, size_t count,
                                  size_t stride, uint32_t declared_count, uint8_t flags) {
    be_keypoints *record = add_record(instances, row, count, 3 * sizeof(double), declared_count, flags);
    for (size_t i = 0; record && i < count; i++) {
        const double *point = numbers + i * stride, visibility = get_visibility(point, stride);
        double *values = record->values + 3 * i;
        for (size_t axis = 0; axis < 2; axis++) {
            values[axis] = is_in_range(point[axis]) ? point[axis] : 0;
            if (!is_in_range(point[axis]) && !(visibility <= 0))
                return add_range_error(instances, row, i, point[axis], flags);
        }
        if (!is_in_range(visibility))
            return add_range_error(instances, row, i, visibility, flags);
        values[2] = visibility;
        record->shape.flags |= values[0] == 0 && values[1] == 0 ? BE_SHAPE_HAS_ZERO_POINT : 0;
    }
    return (const be_shape *)record;
}

typedef double point_vector __attribute__((vector_size(2 * sizeof(double))));
typedef float float_point_vector __attribute__((vector_size(2 * sizeof(float))));

static point_vector load_point(const double *numbers) {
    return (point_vector){numbers[0], numbers[1]};
}

static const be_shape *add_prediction(be_instances *instances, size_t row, const double *numbers,
                                      size_t count, size_t stride, uint8_t flags) {
    /* Comparisons of vectors give -1 for true. */
    typedef int64_t lane_mask __attribute__((vector_size(sizeof(point_vector))));
    lane_mask in_range = {-1, -1}, is_float = {-1, -1}, is_zero_point = {};
    for (size_t i = 0; i < count; i++) {
        const point_vector point = load_point(numbers + i * stride);
        in_range &= (point <= BE_MAX_COORDINATE) & (point >= -BE_MAX_COORDINATE);
        is_float &= __builtin_convertvector(__builtin_convertvector(point, float_point_vector),
                                            point_vector) == point;
        is_zero_point |= (point == 0) & ((point_vector){point[1], point[0]} == 0);
    }
    for (size_t i = 0; !(in_range[0] & in_range[1]); i++) {
        const double x = numbers[i * stride], y = numbers[i * stride + 1];
        if (!is_in_range(x) || !is_in_range(y))
            return add_range_error(instances, row, i, is_in_range(x) ? y : x, flags);
    }
    const bool fits_float = is_float[0] & is_float[1];
    be_keypoints *record =
        add_record(instances, row, count, 2 * (fits_float ? sizeof(float) : sizeof(double)), BE_NONE,
                   flags | (is_zero_point[0] ? BE_SHAPE_HAS_ZERO_POINT : 0));
    if (!record)
        return NULL;
    record->shape.encoding = fits_float ? BE_KEYPOINTS_FLOAT : BE_KEYPOINTS_DOUBLE;
    for (size_t i = 0; i < count; i++) {
        const point_vector point = load_point(numbers + i * stride);
        const float_point_vector rounded = __builtin_convertvector(point, float_point_vector);
        if (fits_float)
            memcpy((float *)record->values + 2 * i, &rounded, sizeof rounded);
        else
            memcpy(record->values + 2 * i, &point, sizeof point);
    }
    return &record->shape;
}

const be_shape *be_add_keypoints(be_instances *instances, size_t row, const double *numbers, size_t count,
                                 size_t stride, uint32_t declared_count, uint8_t flags) {
    return instances->is_ground_truth
               ? add_object(instances, row, numbers, count, stride, declared_count, flags)
               : add_prediction(instances, row, numbers, count, stride, flags);
}

uint32_t be_count_labeled_keypoints(const be_keypoints *keypoints) {
    uint32_t count = 0;
    for (size_t i = 0; i < keypoints->count; i++)
        count += keypoints->values[3 * i + 2] > 0;
    return count;
}

be_box be_compute_keypoint_bounds(const be_keypoints *keypoints, bool is_ground_truth) {
    double left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY;
    for (size_t i = 0; i < keypoints->count; i++) {
        const size_t index = i * (is_ground_truth ? 3 : 2);
        if (is_ground_truth && keypoints->values[index + 2] <= 0)
            continue;
        const double x = be_get_keypoint_value(keypoints, index),
                     y = be_get_keypoint_value(keypoints, index + 1);
        left = BE_MIN(left, x);
        right = BE_MAX(right, x);
        top = BE_MIN(top, y);
        bottom = BE_MAX(bottom, y);
    }
    return left <= right ? (be_box){left, top, right - left, bottom - top} : (be_box){};
}
