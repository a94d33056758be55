#include "geometry/mask/polygon.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "geometry/mask/polygon_kernel.h"

bool be_check_polygons(const be_polygon_list *polygons, boxeval_error *error) {
    const double *values = polygons->values, scale = BE_MAX(polygons->x_scale, polygons->y_scale);
    size_t vertex_count = 0;
    for (size_t offset = 0; offset < polygons->value_count; offset = be_skip_polygon_part(values, offset))
        vertex_count += BE_MAX((size_t)values[offset], 1);
    if (vertex_count > BE_MAX_MASK_VERTICES)
        return be_fail(error,
                       "the mask has %zu polygon vertices, and the limit is %d; simplify it, or write RLE",
                       vertex_count, BE_MAX_MASK_VERTICES);
    for (size_t offset = 0; offset < polygons->value_count;)
        for (const size_t end = be_skip_polygon_part(values, offset++); offset < end; offset++)
            if (!(fabs(values[offset]) * scale <= BE_MAX_MASK_COORDINATE))
                return be_fail(
                    error,
                    "a polygon has the coordinate %g, and the limit is %g pixels; fix the program that wrote "
                    "it, or remove the record",
                    values[offset] * scale, BE_MAX_MASK_COORDINATE);
    return true;
}

be_box be_compute_polygon_bounds(const be_polygon_list *polygons) {
    const double *values = polygons->values;
    double left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY;
    for (size_t offset = 0; offset < polygons->value_count;)
        for (const size_t end = be_skip_polygon_part(values, offset++); offset < end; offset += 2) {
            left = BE_MIN(left, values[offset]);
            right = BE_MAX(right, values[offset]);
            top = BE_MIN(top, values[offset + 1]);
            bottom = BE_MAX(bottom, values[offset + 1]);
        }
    return left > right ? (be_box){}
                        : (be_box){left * polygons->x_scale, top * polygons->y_scale,
                                   (right - left) * polygons->x_scale, (bottom - top) * polygons->y_scale};
}

static bool append_part(be_rasterizer *state, const double *part, boxeval_error *error) {
    if (!part[0] ||
        BE_CHOOSE_KERNEL(be_append_polygon_part, state->runs->isa)(state, part + 1, (size_t)part[0]))
        return true;
    if (state->crossing_count <= BE_MAX_MASK_RUNS)
        return be_fail_memory(error);
    return be_fail(error,
                   "the polygons cross the image's columns more than %d times, which is the limit on the "
                   "runs of a mask; simplify them",
                   BE_MAX_MASK_RUNS);
}

/* Replaces the last two lists of transitions, which start at `first` and `second`, with their union. */
static bool merge_last_lists(be_runs *runs, size_t first, size_t second) {
    if (first == second || second == runs->count)
        return true;
    if (!BE_RESERVE(runs->transitions, runs->capacity, 2 * runs->count - first))
        return false;
    const be_runs a = {.transitions = runs->transitions + first, .count = second - first},
                  b = {.transitions = runs->transitions + second, .count = runs->count - second};
    const size_t count = be_merge_transitions(&a, &b, BE_MASK_UNION, runs->transitions + runs->count);
    memmove(a.transitions, runs->transitions + runs->count, count * sizeof *runs->transitions);
    runs->count = first + count;
    return true;
}

bool be_rasterize_polygon_columns(be_runs *runs, be_mask_size size, const be_polygon_list *polygons,
                                  uint32_t left, uint32_t right, boxeval_error *error) {
    be_rasterizer state = {runs, polygons->x_scale, polygons->y_scale, (int32_t)left, (int32_t)right, 0};
    const double *values = polygons->values;
    runs->size = size;
    runs->count = 0;
    /* Parts merge as a binary counter carries, so that n parts take log n passes. */
    size_t list_starts[64], list_count = 0;
    for (size_t offset = 0, part_count = 1; offset < polygons->value_count; part_count++) {
        list_starts[list_count++] = runs->count;
        if (!append_part(&state, values + offset, error))
            return false;
        offset = be_skip_polygon_part(values, offset);
        const size_t target_count =
            offset < polygons->value_count ? (size_t)__builtin_popcountll(part_count) : 1;
        for (; list_count > target_count; list_count--)
            if (!merge_last_lists(runs, list_starts[list_count - 2], list_starts[list_count - 1]))
                return be_fail_memory(error);
    }
    return true;
}

bool be_rasterize_polygons(be_runs *runs, be_mask_size size, const be_polygon_list *polygons,
                           boxeval_error *error) {
    return be_rasterize_polygon_columns(runs, size, polygons, 0, size.width, error);
}
