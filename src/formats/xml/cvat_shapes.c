#include "formats/xml/cvat_shapes.h"

#include <math.h>

#include "base/error.h"
#include "base/number.h"
#include "formats/reader.h"
#include "formats/xml/xml.h"

/* An ellipse is the polygon with a vertex every 3 degrees, which has 99.95% of its area. */
constexpr int ELLIPSE_STEP_DEGREES = 3;

bool be_append_cvat_values(be_cvat_image *image, const double *values, size_t count, boxeval_error *error) {
    if (!BE_RESERVE(image->values, image->value_capacity, image->value_count + count + 1))
        return be_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        image->values[image->value_count++] = values[i];
    return true;
}

static bool read_numbers(const char **attributes, const char *const names[4], double values[4],
                         boxeval_error *error) {
    for (size_t i = 0; i < 4; i++)
        if (!be_xml_parse_number(names[i], be_xml_get_attribute(attributes, names[i]), &values[i], error))
            return false;
    return true;
}

static bool read_rotation(const char **attributes, double *degrees, boxeval_error *error) {
    const char *text = be_xml_get_attribute(attributes, "rotation");
    *degrees = 0;
    return !text || !*text || be_xml_parse_number("rotation", text, degrees, error);
}

static bool read_box(be_xml_object *object, const char **attributes, boxeval_error *error) {
    double degrees;
    if (!read_rotation(attributes, &degrees, error))
        return false;
    be_set_cvat_rotation(object, degrees);
    return read_numbers(attributes, (const char *const[]){"xtl", "ytl", "xbr", "ybr"}, object->corners,
                        error);
}

static bool read_mask(be_cvat_image *image, const char **attributes, double corners[4],
                      boxeval_error *error) {
    if (!read_numbers(attributes, (const char *const[]){"left", "top", "width", "height"}, corners, error))
        return false;
    corners[2] += corners[0];
    corners[3] += corners[1];
    const bool is_skipped = image->skipped_shapes & 1U << BE_SHAPE_MASK;
    for (const char *cursor = is_skipped ? NULL : be_xml_get_attribute(attributes, "rle"); cursor;) {
        const size_t length = strcspn(cursor, ",");
        double run_length;
        if (!be_parse_double(cursor, length, &run_length))
            run_length = NAN;
        if (!be_append_cvat_values(image, &run_length, 1, error))
            return false;
        cursor = cursor[length] ? cursor + length + 1 : NULL;
    }
    return true;
}

bool be_append_cvat_ellipse(be_cvat_image *image, const double numbers[4], double degrees, double corners[4],
                            boxeval_error *error) {
    const be_direction rotation = be_compute_direction(degrees, BE_ANGLE_DEGREES);
    /* For x and y: the components of both semi-axes */
    const double components[2][2] = {{numbers[2] * rotation.cosine, -numbers[3] * rotation.sine},
                                     {numbers[2] * rotation.sine, numbers[3] * rotation.cosine}};
    for (size_t axis = 0; axis < 2; axis++) {
        const double *pair = components[axis], radius = sqrt(pair[0] * pair[0] + pair[1] * pair[1]);
        corners[axis] = numbers[axis] - radius;
        corners[axis + 2] = numbers[axis] + radius;
    }
    for (int angle = 0; angle < 360; angle += ELLIPSE_STEP_DEGREES) {
        const be_direction unit = be_compute_direction(angle, BE_ANGLE_DEGREES);
        double vertex[2];
        for (size_t axis = 0; axis < 2; axis++)
            vertex[axis] =
                numbers[axis] + (components[axis][0] * unit.cosine + components[axis][1] * unit.sine);
        if (!be_append_cvat_values(image, vertex, 2, error))
            return false;
    }
    return true;
}

static bool read_ellipse(be_cvat_image *image, const char **attributes, double corners[4],
                         boxeval_error *error) {
    double numbers[4], degrees;
    return read_numbers(attributes, (const char *const[]){"cx", "cy", "rx", "ry"}, numbers, error) &&
           read_rotation(attributes, &degrees, error) &&
           be_append_cvat_ellipse(image, numbers, degrees, corners, error);
}

bool be_read_cvat_points(be_cvat_image *image, const char **attributes, boxeval_error *error) {
    const char *cursor = be_xml_get_attribute(attributes, "points");
    for (size_t axis = 0; cursor; axis ^= 1) {
        const size_t length = strcspn(cursor, axis ? ";" : ",");
        double value;
        if (!be_parse_double(cursor, length, &value))
            break;
        if (!be_append_cvat_values(image, &value, 1, error))
            return false;
        if (axis && !cursor[length])
            return true;
        cursor = cursor[length] ? cursor + length + 1 : NULL;
    }
    return be_fail(error, "`points` is not a list such as \"1,2;3,4;5,6\"; fix or remove the shape");
}

static bool read_polygon(be_cvat_image *image, const char **attributes, double corners[4],
                         boxeval_error *error) {
    const size_t first = image->value_count;
    if (!be_read_cvat_points(image, attributes, error))
        return false;
    const be_box bounds = be_compute_bounding_corners(image->values + first, image->value_count - first);
    memcpy(corners, &bounds, sizeof bounds);
    return true;
}

bool be_read_cvat_geometry(be_cvat_image *image, be_cvat_shape *shape, const char **attributes,
                           boxeval_error *error) {
    switch (shape->type) {
    case BE_CVAT_BOX:
        return read_box(&shape->object, attributes, error);
    case BE_CVAT_POLYGON:
        return read_polygon(image, attributes, shape->object.corners, error);
    case BE_CVAT_ELLIPSE:
        return read_ellipse(image, attributes, shape->object.corners, error);
    case BE_CVAT_MASK:
        return read_mask(image, attributes, shape->object.corners, error);
    default:
        return true;
    }
}
