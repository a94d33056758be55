#include "geometry/region_mask.h"

#include <string.h>

#include "base/memory.h"

static int compare_edges(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Returns the count of distinct edges. */
static size_t sort_edges(double *edges, size_t count) {
    qsort(edges, count, sizeof *edges, compare_edges);
    size_t distinct_count = 1;
    for (size_t i = 1; i < count; i++)
        if (edges[i] != edges[distinct_count - 1])
            edges[distinct_count++] = edges[i];
    return distinct_count;
}

/* The index of the last edge at or below `value`, or 0. */
static size_t find_edge(const double *edges, size_t count, double value) {
    size_t first = 0;
    for (; count > 1; count -= count / 2)
        first += edges[first + count / 2] <= value ? count / 2 : 0;
    return first;
}

static void compute_prefix_sums(be_region_mask *mask) {
    for (size_t y = 1; y < mask->y_count; y++) {
        double *row = mask->areas + y * mask->x_count, sum = 0;
        for (size_t x = 1; x < mask->x_count; x++) {
            sum += row[x];
            row[x] = sum + (row - mask->x_count)[x];
        }
    }
}

/* Each cell is stored at its bottom right corner, so a corner on a last edge has no cell. */
static void add_corner(be_region_mask *mask, double x, double y, double sign) {
    const size_t column = find_edge(mask->x_edges, mask->x_count, x) + 1,
                 row = find_edge(mask->y_edges, mask->y_count, y) + 1;
    if (column < mask->x_count && row < mask->y_count)
        mask->areas[row * mask->x_count + column] += sign;
}

bool be_fill_region_mask(be_region_mask *mask, const be_pixel_bounds *regions, size_t count) {
    if (!BE_RESERVE(mask->x_edges, mask->x_capacity, 2 * count) ||
        !BE_RESERVE(mask->y_edges, mask->y_capacity, 2 * count))
        return false;
    for (size_t i = 0; i < count; i++) {
        mask->x_edges[i] = regions[i].left;
        mask->x_edges[count + i] = regions[i].right;
        mask->y_edges[i] = regions[i].top;
        mask->y_edges[count + i] = regions[i].bottom;
    }
    mask->x_count = sort_edges(mask->x_edges, 2 * count);
    mask->y_count = sort_edges(mask->y_edges, 2 * count);
    if (!BE_RESERVE(mask->areas, mask->area_capacity, mask->x_count * mask->y_count))
        return false;
    memset(mask->areas, 0, mask->x_count * mask->y_count * sizeof *mask->areas);
    for (const be_pixel_bounds *region = regions; region < regions + count; region++) {
        add_corner(mask, region->left, region->top, 1);
        add_corner(mask, region->right, region->top, -1);
        add_corner(mask, region->left, region->bottom, -1);
        add_corner(mask, region->right, region->bottom, 1);
    }
    compute_prefix_sums(mask); /* the count of regions over each cell */
    for (size_t y = 1; y < mask->y_count; y++)
        for (size_t x = 1; x < mask->x_count; x++) {
            double *cell = &mask->areas[y * mask->x_count + x];
            if (*cell > 0)
                *cell = (mask->x_edges[x] - mask->x_edges[x - 1]) * (mask->y_edges[y] - mask->y_edges[y - 1]);
        }
    compute_prefix_sums(mask);
    return true;
}

/* A coordinate as the cell that contains it, and its offset in that cell. */
typedef struct cell_position {
    size_t index;
    double offset, size;
} cell_position;

static cell_position locate_coordinate(const double *edges, size_t count, double value) {
    const size_t index = find_edge(edges, count - 1, value);
    const double size = edges[index + 1] - edges[index];
    return (cell_position){index, BE_MAX(0, BE_MIN(value - edges[index], size)), size};
}

/* The covered area left of `x` and above `y`. It is bilinear within a cell, and each division is exact. */
static double measure_corner(const be_region_mask *mask, cell_position x, cell_position y) {
    const double *top = mask->areas + y.index * mask->x_count + x.index, *bottom = top + mask->x_count;
    const double top_area = top[0] + (top[1] - top[0]) / x.size * x.offset,
                 bottom_area = bottom[0] + (bottom[1] - bottom[0]) / x.size * x.offset;
    return top_area + (bottom_area - top_area) / y.size * y.offset;
}

double be_measure_covered_area(const be_region_mask *mask, be_pixel_bounds rectangle) {
    if (mask->x_count < 2 || mask->y_count < 2)
        return 0;
    const cell_position left = locate_coordinate(mask->x_edges, mask->x_count, rectangle.left),
                        right = locate_coordinate(mask->x_edges, mask->x_count, rectangle.right),
                        top = locate_coordinate(mask->y_edges, mask->y_count, rectangle.top),
                        bottom = locate_coordinate(mask->y_edges, mask->y_count, rectangle.bottom);
    return measure_corner(mask, right, bottom) - measure_corner(mask, left, bottom) -
           measure_corner(mask, right, top) + measure_corner(mask, left, top);
}

void be_region_mask_free(be_region_mask *mask) {
    free(mask->x_edges);
    free(mask->y_edges);
    free(mask->areas);
    *mask = (be_region_mask){};
}
