/* Erosion by a square is separable: shrink each column's intervals by the radius, then intersect each window
 * of 2 * radius + 1 columns. A window is a suffix of one block of that many columns and a prefix of the next,
 * so a column takes three intersections for any radius (van Herk, 1992; Gil and Werman, 1993). */
#include "geometry/mask/erosion.h"

#include <math.h>

#include "base/bytes.h"

constexpr double DIAGONAL_RATIO = 0.02;

/* The rows from `top` up to but excluding `bottom`, minus the gaps, which most columns do not have. */
typedef struct be_eroded_column {
    uint32_t top, bottom;
    uint32_t gap_offset, gap_count; /* transitions in the buffers' `gaps`; they may lie outside those rows */
} eroded_column;

typedef struct boundary_writer {
    uint32_t *output;
    const uint32_t *next_transition; /* of the mask */
    uint32_t eroded_area;
} boundary_writer;

uint32_t be_compute_boundary_radius(be_mask_size size) {
    const double diagonal = sqrt((double)size.height * size.height + (double)size.width * size.width);
    return (uint32_t)fmax(1, nearbyint(DIAGONAL_RATIO * diagonal));
}

/* A column's intervals arrive in order, and before those of the next column. */
static void append_interval(eroded_column *column, uint32_t top, uint32_t bottom,
                            be_erosion_buffers *buffers) {
    if (!column->bottom) {
        *column = (eroded_column){top, bottom, (uint32_t)buffers->gap_count, 0};
    } else if (BE_RESERVE(buffers->gaps, buffers->gap_capacity, buffers->gap_count + 2)) {
        buffers->gaps[buffers->gap_count++] = column->bottom;
        buffers->gaps[buffers->gap_count++] = top;
        column->gap_count += 2;
        column->bottom = bottom;
    } else {
        buffers->failed = true;
    }
}

static void erode_vertically(const be_runs *mask, uint32_t left, uint32_t radius,
                             be_erosion_buffers *buffers) {
    const uint32_t height = mask->size.height, *end = mask->transitions + mask->count;
    eroded_column *column = buffers->columns;
    uint32_t origin = left * height; /* the index of the column's first pixel */
    for (const uint32_t *run = mask->transitions; run < end; run += 2)
        for (uint32_t start = run[0]; run[1] - start > 2 * radius;) {
            for (; start - origin >= height; origin += height)
                column++;
            const uint32_t top = start - origin, bottom = BE_MIN(run[1] - origin, height);
            if (bottom - top > 2 * radius)
                append_interval(column, top + radius, bottom - radius, buffers);
            start = origin + bottom;
        }
}

/* Appends the union of both columns' gaps to the buffer, and returns its count of transitions. */
static uint32_t unite_gaps(eroded_column a, eroded_column b, be_erosion_buffers *buffers) {
    if (!BE_RESERVE(buffers->gaps, buffers->gap_capacity, buffers->gap_count + a.gap_count + b.gap_count)) {
        buffers->failed = true;
        return 0;
    }
    const size_t count =
        be_merge_transitions(&(be_runs){.transitions = buffers->gaps + a.gap_offset, .count = a.gap_count},
                             &(be_runs){.transitions = buffers->gaps + b.gap_offset, .count = b.gap_count},
                             BE_MASK_UNION, buffers->gaps + buffers->gap_count);
    buffers->gap_count += count;
    return (uint32_t)count;
}

BE_INLINE eroded_column intersect_columns(eroded_column a, eroded_column b, be_erosion_buffers *buffers) {
    eroded_column result = {BE_MAX(a.top, b.top), BE_MIN(a.bottom, b.bottom),
                            a.gap_count ? a.gap_offset : b.gap_offset,
                            a.gap_count ? a.gap_count : b.gap_count};
    if (BE_UNLIKELY(a.gap_count && b.gap_count && result.top < result.bottom)) {
        result.gap_offset = (uint32_t)buffers->gap_count;
        result.gap_count = unite_gaps(a, b, buffers);
    }
    return result;
}

/* An eroded interval lies strictly inside a run of the mask, and splits it in two. */
BE_INLINE void subtract_interval(boundary_writer *writer, uint32_t start, uint32_t end) {
    while (*writer->next_transition < start)
        *writer->output++ = *writer->next_transition++;
    *writer->output++ = start;
    *writer->output++ = end;
    writer->eroded_area += end - start;
}

BE_INLINE void subtract_column(boundary_writer *writer, eroded_column column, uint32_t origin,
                               const uint32_t *gaps) {
    for (uint32_t i = column.gap_offset; i < column.gap_offset + column.gap_count; i += 2) {
        const uint32_t bottom = BE_MIN(gaps[i], column.bottom);
        if (column.top < bottom)
            subtract_interval(writer, origin + column.top, origin + bottom);
        column.top = BE_MAX(column.top, gaps[i + 1]);
    }
    if (column.top < column.bottom)
        subtract_interval(writer, origin + column.top, origin + column.bottom);
}

static void erode_horizontally(boundary_writer *writer, const be_mask_extent *extent, uint32_t height,
                               uint32_t radius, be_erosion_buffers *buffers) {
    const uint32_t width = extent->right - extent->left, window = 2 * radius + 1;
    eroded_column *columns = buffers->columns;
    for (uint32_t block = 0; block + window <= width; block += window) {
        eroded_column suffix = {.bottom = height}, prefix = suffix;
        for (uint32_t x = block + window; x-- > block;)
            columns[x] = suffix = intersect_columns(suffix, columns[x], buffers);
        for (uint32_t x = block; x < block + window && x + window <= width; x++) {
            const eroded_column eroded = intersect_columns(prefix, columns[x], buffers);
            if (buffers->failed)
                return;
            subtract_column(writer, eroded, (extent->left + x + radius) * height, buffers->gaps);
            prefix = intersect_columns(prefix, columns[x + window], buffers);
        }
    }
}

bool be_compute_boundary(be_runs *boundary, uint32_t *area, const be_runs *mask, const be_mask_extent *extent,
                         uint32_t radius, be_erosion_buffers *buffers) {
    const size_t width = extent->right - extent->left;
    /* The eroded intervals of a column are more than 2 * radius rows apart. */
    const size_t max_interval_count = width * ((extent->bottom - extent->top) / (2 * radius + 1));
    if (!BE_RESERVE(buffers->columns, buffers->column_capacity, width + 1) ||
        !BE_RESERVE(boundary->transitions, boundary->capacity, mask->count + 2 * max_interval_count))
        return false;
    memset(buffers->columns, 0, (width + 1) * sizeof *buffers->columns);
    buffers->gap_count = boundary->count = 0;
    buffers->failed = false;
    boundary->size = mask->size;
    boundary->isa = mask->isa;
    *area = 0;
    if (!mask->count)
        return true;
    boundary_writer writer = {boundary->transitions, mask->transitions, 0};
    erode_vertically(mask, extent->left, radius, buffers);
    erode_horizontally(&writer, extent, mask->size.height, radius, buffers);
    const size_t remaining_count = (size_t)(mask->transitions + mask->count - writer.next_transition);
    memcpy(writer.output, writer.next_transition, remaining_count * sizeof *mask->transitions);
    boundary->count = (size_t)(writer.output - boundary->transitions) + remaining_count;
    *area = extent->area - writer.eroded_area;
    return !buffers->failed;
}

void be_erosion_buffers_free(be_erosion_buffers *buffers) {
    free(buffers->columns);
    free(buffers->gaps);
}
