/* pycocotools rounds the vertices to a grid 5 times finer than the pixels, and samples each edge at every
 * step of its major axis. An edge crosses column c where two adjacent samples have X = 5c + 2 and 5c + 3, and
 * crossings toggle the mask. Only those two samples are computed here, with the same floating-point
 * operations, so the cost does not depend on an edge's length outside the image. */
#include "geometry/mask/polygon_kernel.h"

#include "base/bytes.h"

constexpr int32_t GRID_SCALE = 5;
constexpr int32_t BATCH_SIZE = 8; /* columns of an edge, for a loop that the compiler vectorizes */
constexpr uint32_t MAX_INSERTION_SORT_COUNT = 32;

/* An edge on the grid. Its origin is the end with the lower coordinate on its major axis. Only the ratio of
 * `dx` and `dy` is used. */
typedef struct grid_edge {
    int32_t x, y, dx, dy;
    int32_t first_column, last_column; /* of those that it crosses */
} grid_edge;

BE_INLINE int32_t round_to_grid(double coordinate) {
    return (int32_t)(GRID_SCALE * coordinate + 0.5);
}

/* The first pixel whose center is after a grid coordinate, clamped. */
BE_INLINE int32_t round_to_pixel(int32_t coordinate, int32_t low, int32_t high) {
    const int32_t shifted = coordinate + GRID_SCALE / 2, floor = BE_MAX(shifted, low * GRID_SCALE);
    return (int32_t)((uint32_t)BE_MIN(floor, high * GRID_SCALE) / GRID_SCALE);
}

BE_INLINE int32_t sample_edge(int32_t origin, double slope, int32_t step) {
    return (int32_t)(origin + slope * step + 0.5);
}

/* Writes the column and the grid y of each crossing, and then surplus ones up to a whole batch. */
BE_INLINE void cross_columns(grid_edge edge, bool is_steep, int32_t *restrict columns, int32_t *restrict ys) {
    const double slope = is_steep ? (double)edge.dx / edge.dy : (double)edge.dy / edge.dx,
                 steps_per_x = (double)edge.dy / edge.dx;
    const int32_t is_negative = (edge.dx ^ edge.dy) < 0;
    for (int32_t first = edge.first_column; first <= edge.last_column; first += BATCH_SIZE) {
#pragma GCC unroll 1
        for (int32_t i = 0; i < BATCH_SIZE; i++) {
            const int32_t column = columns[i] = BE_MIN(first + i, edge.last_column);
            const int32_t x = column * GRID_SCALE + GRID_SCALE / 2;
            if (is_steep) {
                /* Rounding can move the last step before the crossing by 1 from its estimate. */
                const int32_t step = (int32_t)((x - edge.x + 0.5) * steps_per_x);
                ys[i] = edge.y + step - 1 + ((sample_edge(edge.x, slope, step) <= x) ^ is_negative) +
                        ((sample_edge(edge.x, slope, step + 1) <= x) ^ is_negative);
            } else {
                ys[i] = sample_edge(edge.y, slope, x - edge.x + is_negative); /* the lower of two samples */
            }
        }
        columns += BATCH_SIZE;
        ys += BATCH_SIZE;
    }
}

/* A part's vertices on the grid, with the first repeated at the end. */
typedef struct grid_polygon {
    int32_t *restrict x, *restrict y, *restrict column;
    size_t vertex_count, crossing_count;
    int32_t left, right; /* the columns that it crosses */
} grid_polygon;

static grid_polygon round_vertices(be_rasterizer state, const double *vertices, size_t count,
                                   int32_t *buffer) {
    grid_polygon polygon = {buffer,      buffer + count + 1, buffer + 2 * (count + 1), count, 0,
                            state.right, state.left};
    for (size_t i = 0; i < count; i++) {
        polygon.x[i] = round_to_grid(vertices[2 * i] * state.x_scale);
        polygon.y[i] = round_to_grid(vertices[2 * i + 1] * state.y_scale);
        polygon.column[i] = round_to_pixel(polygon.x[i], state.left, state.right);
    }
    polygon.x[count] = polygon.x[0];
    polygon.y[count] = polygon.y[0];
    polygon.column[count] = polygon.column[0];
    for (size_t i = 0; i < count; i++) {
        polygon.crossing_count += (uint32_t)abs(polygon.column[i] - polygon.column[i + 1]);
        polygon.left = BE_MIN(polygon.left, polygon.column[i]);
        polygon.right = BE_MAX(polygon.right, polygon.column[i]);
    }
    return polygon;
}

/* Lists the crossings edge by edge. `count_changes` receives the differences between the numbers of crossings
 * of adjacent columns. */
static void list_crossings(grid_polygon polygon, int32_t *columns, int32_t *ys, uint32_t *count_changes) {
    for (size_t i = 0, offset = 0; i < polygon.vertex_count; i++) {
        if (polygon.column[i] == polygon.column[i + 1])
            continue;
        const int32_t first = BE_MIN(polygon.column[i], polygon.column[i + 1]),
                      end = BE_MAX(polygon.column[i], polygon.column[i + 1]);
        const int32_t dx = polygon.x[i + 1] - polygon.x[i], dy = polygon.y[i + 1] - polygon.y[i];
        const bool is_steep = abs(dx) < abs(dy);
        const size_t origin = i + ((is_steep ? dy : dx) < 0);
        const grid_edge edge = {polygon.x[origin], polygon.y[origin], dx, dy, first, end - 1};
        if (is_steep)
            cross_columns(edge, true, columns + offset, ys + offset);
        else
            cross_columns(edge, false, columns + offset, ys + offset);
        offset += (size_t)(end - first);
        count_changes[first - polygon.left]++;
        count_changes[end - polygon.left]--;
    }
}

/* All loads of a batch precede its stores, since some processors hold a load until the address of every
 * earlier store is known. */
static void scatter_crossings(uint32_t *indices, uint32_t *offsets, const int32_t *columns,
                              const uint32_t *unsorted, size_t count, int32_t left) {
    size_t first = 0;
    for (; first + 4 <= count; first += 4) {
        uint32_t slots[4], values[4];
        memcpy(slots, columns + first, sizeof slots);
        memcpy(values, unsorted + first, sizeof values);
        for (size_t i = 0; i < 4; i++)
            slots[i] = offsets[slots[i] - (uint32_t)left]++;
        for (size_t i = 0; i < 4; i++)
            indices[slots[i]] = values[i];
    }
    for (; first < count; first++)
        indices[offsets[columns[first] - left]++] = unsorted[first];
}

static int compare_indices(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Inserts `index` among `count` ascending transitions, or removes an equal one. Returns the new count. */
BE_INLINE size_t toggle_transition(uint32_t *transitions, size_t count, uint32_t index) {
    size_t i = count;
    for (; i > 0 && transitions[i - 1] > index; i--)
        transitions[i] = transitions[i - 1];
    if (BE_UNLIKELY(i > 0 && transitions[i - 1] == index)) {
        memmove(transitions + i - 1, transitions + i + 1, (count - i) * sizeof *transitions);
        return count - 1;
    }
    transitions[i] = index;
    return count + 1;
}

/* Sorts pixel indices that are grouped by column, an even number in each, and cancels equal pairs. */
static size_t sort_crossings(uint32_t *indices, size_t count) {
    size_t sorted_count = 0;
    for (size_t i = 0; i < count; i += 2) {
        const uint32_t low = BE_MIN(indices[i], indices[i + 1]), high = BE_MAX(indices[i], indices[i + 1]);
        if (low == high)
            continue;
        if (BE_LIKELY(!sorted_count || indices[sorted_count - 1] < low)) {
            indices[sorted_count++] = low;
            indices[sorted_count++] = high;
        } else {
            sorted_count = toggle_transition(indices, toggle_transition(indices, sorted_count, low), high);
        }
    }
    return sorted_count;
}

bool BE_KERNEL(be_append_polygon_part)(be_rasterizer *state, const double *vertices, size_t vertex_count) {
    be_runs *runs = state->runs;
    int32_t *buffer = be_reserve_scratch(runs, 3 * (vertex_count + 1) * sizeof *buffer);
    if (!buffer)
        return false;
    const grid_polygon polygon = round_vertices(*state, vertices, vertex_count, buffer);
    const size_t count = polygon.crossing_count, column_count = (size_t)(polygon.right - polygon.left);
    if ((state->crossing_count += count) > BE_MAX_MASK_RUNS ||
        !BE_RESERVE(runs->transitions, runs->capacity, runs->count + 3 * (count + BATCH_SIZE) + column_count))
        return false;
    /* A counting sort by column, whose arrays are in the unused capacity. */
    uint32_t *indices = runs->transitions + runs->count, *offsets = indices + count;
    int32_t *columns = (int32_t *)offsets + column_count + 1, *ys = columns + count + BATCH_SIZE;
    memset(offsets, 0, (column_count + 1) * sizeof *offsets);
    list_crossings(polygon, columns, ys, offsets);
    uint32_t max_count = 0;
    for (uint32_t i = 0, column_size = 0, offset = 0; i < column_count; i++, offset += column_size) {
        column_size += offsets[i];
        offsets[i] = offset;
        max_count = BE_MAX(max_count, column_size);
    }
    const uint32_t height = runs->size.height;
    uint32_t *unsorted = (uint32_t *)ys;
    for (size_t i = 0; i < count; i++)
        unsorted[i] = (uint32_t)columns[i] * height + (uint32_t)round_to_pixel(ys[i], 0, (int32_t)height);
    scatter_crossings(indices, offsets, columns, unsorted, count, polygon.left);
    if (max_count > MAX_INSERTION_SORT_COUNT)
        qsort(indices, count, sizeof *indices, compare_indices);
    runs->count += sort_crossings(indices, count);
    return true;
}
