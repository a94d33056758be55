#include "formats/xml/cvat_masks.h"

#include <math.h>

#include "base/error.h"
#include "geometry/mask/mask.h"
#include "geometry/mask/row_major.h"

static bool is_integer_in_range(double number, double maximum) {
    return number >= 0 && number <= maximum && number == floor(number);
}

/* `rle` is row-major within the mask's box, and starts with background. */
static bool decode_region(be_runs *transposed, const be_cvat_shape *mask, const double *lengths,
                          be_mask_size size, boxeval_error *error) {
    const double *corners = mask->object.corners;
    const double width = corners[2] - corners[0], height = corners[3] - corners[1];
    if (!is_integer_in_range(corners[2], size.width) || !is_integer_in_range(corners[0], corners[2]) ||
        !is_integer_in_range(corners[3], size.height) || !is_integer_in_range(corners[1], corners[3]))
        return be_fail(
            error,
            "the mask's `left`, `top`, `width` and `height` are %g, %g, %g and %g, which are not "
            "whole pixels within the image's `width` %u and `height` %u; fix the mask or the image",
            corners[0], corners[1], width, height, size.width, size.height);
    double sum = 0;
    for (size_t i = 0; i < mask->value_count; i++) {
        if (!is_integer_in_range(lengths[i], BE_MAX_MASK_PIXELS))
            return be_fail(error, "run %zu of `rle` is not a non-negative integer; export the mask again",
                           i + 1);
        sum += lengths[i];
    }
    if (sum != width * height)
        return be_fail(error,
                       "the runs of `rle` sum to %.15g pixels, but `width` times `height` is %.15g; export "
                       "the mask again",
                       sum, width * height);
    be_run_decoder decoder = be_begin_runs(transposed, (be_mask_size){(uint32_t)width, (uint32_t)height});
    for (size_t i = 0; i < mask->value_count; i++)
        if (!be_append_run(&decoder, (int64_t)lengths[i], error))
            return false;
    return be_end_runs(&decoder, error);
}

/* Halving `masks` keeps the cost of many parts near linear. */
static bool unite_masks(be_runs *runs, be_mask_size size, const be_cvat_shape *masks, size_t count,
                        const double *values, boxeval_error *error) {
    be_runs first = {}, second = {};
    const bool ok =
        count == 1 ? decode_region(&first, masks, values + masks->first_value, size, error) &&
                         be_transpose_runs(runs, size, &first, (uint32_t)masks->object.corners[0],
                                           (uint32_t)masks->object.corners[1], error)
                   : unite_masks(&first, size, masks, count / 2, values, error) &&
                         unite_masks(&second, size, masks + count / 2, count - count / 2, values, error) &&
                         (be_merge_runs(runs, &first, &second, BE_MASK_UNION) || be_fail_memory(error));
    be_runs_free(&first);
    be_runs_free(&second);
    return ok;
}

static const be_shape *add_union(be_instances *instances, const be_image *image,
                                 const be_polygon_list *polygons, const be_cvat_shape *masks,
                                 size_t mask_count, const double *values) {
    be_runs mask_runs = {}, polygon_runs = {}, runs = {};
    be_mask_size size;
    boxeval_error error;
    const bool ok =
        be_make_mask_size(image->height, image->width, &size, &error) &&
        unite_masks(&mask_runs, size, masks, mask_count, values, &error) &&
        be_check_polygons(polygons, &error) && be_rasterize_polygons(&polygon_runs, size, polygons, &error) &&
        (be_merge_runs(&runs, &mask_runs, &polygon_runs, BE_MASK_UNION) || be_fail_memory(&error));
    const be_shape *shape = ok ? be_add_rle(instances, instances->count, &runs, 0)
                               : be_add_invalid_mask(instances, instances->count, &error);
    be_runs_free(&mask_runs);
    be_runs_free(&polygon_runs);
    be_runs_free(&runs);
    return shape;
}

bool be_add_cvat_mask(be_instances *instances, const be_image *image, const be_cvat_shape *parts,
                      size_t part_count, const double *values, boxeval_error *error) {
    size_t polygon_count = 0, value_count = 0;
    for (; polygon_count < part_count && parts[polygon_count].type != BE_CVAT_MASK; polygon_count++)
        value_count += 1 + parts[polygon_count].value_count;
    double *polygons = be_alloc(value_count, sizeof *polygons), *cursor = polygons;
    if (!polygons)
        return be_fail_memory(error);
    for (const be_cvat_shape *part = parts; part < parts + polygon_count; part++) {
        *cursor++ = (double)part->value_count / 2;
        memcpy(cursor, values + part->first_value, part->value_count * sizeof *values);
        cursor += part->value_count;
    }
    const be_shape *shape =
        polygon_count == part_count
            ? be_add_polygons(instances, instances->count, BE_MASK_POLYGONS, polygons, value_count, 0)
            : add_union(instances, image, &(be_polygon_list){polygons, value_count, 1, 1},
                        parts + polygon_count, part_count - polygon_count, values);
    free(polygons);
    return shape || be_fail_memory(error);
}
