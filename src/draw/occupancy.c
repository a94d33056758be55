#include "draw/occupancy.h"

#include <math.h>

constexpr double MARKER_WEIGHT = 20;    /* a hidden marker is lost entirely, unlike a partly hidden line */
constexpr double MIN_IMPROVEMENT = 0.1; /* for a position to replace a preferred one */

static int get_cell_index(double position, double low, double high) {
    return (int)fmin(fmax((position - low) / (high - low) * BE_OCCUPANCY_GRID_SIZE, 0),
                     BE_OCCUPANCY_GRID_SIZE - 1);
}

static int get_column(const be_occupancy *occupancy, double x) {
    return get_cell_index(x, occupancy->bounds.left, occupancy->bounds.right);
}

static int get_row(const be_occupancy *occupancy, double y) {
    return get_cell_index(y, occupancy->bounds.top, occupancy->bounds.bottom);
}

static void occupy_point(be_occupancy *occupancy, be_point point, double area) {
    occupancy->cells[get_row(occupancy, point.y)][get_column(occupancy, point.x)] += (float)area;
}

void be_occupy_rect(be_occupancy *occupancy, be_rect rect) {
    const int left = get_column(occupancy, rect.left), right = get_column(occupancy, rect.right),
              top = get_row(occupancy, rect.top), bottom = get_row(occupancy, rect.bottom);
    const double area = be_rect_width(rect) * be_rect_height(rect) / (right - left + 1) / (bottom - top + 1);
    for (int row = top; row <= bottom; row++)
        for (int column = left; column <= right; column++)
            occupancy->cells[row][column] += (float)area;
}

void be_occupy_polyline(be_occupancy *occupancy, const be_point *points, size_t count, const be_pen *pen) {
    const double step = fmax(be_rect_height(occupancy->bounds) / BE_OCCUPANCY_GRID_SIZE / 2, 1);
    if (count == 1)
        occupy_point(occupancy, *points, MARKER_WEIGHT * pen->width * pen->width);
    for (size_t i = 1; i < count; i++) {
        const double length = be_compute_distance(points[i - 1], points[i]);
        const int sample_count = (int)(length / step) + 1;
        for (int sample = 0; sample < sample_count; sample++)
            occupy_point(occupancy,
                         be_interpolate_point(points[i - 1], points[i], (sample + 0.5) / sample_count),
                         length / sample_count * pen->width * (1 - pen->transparency));
    }
}

static double sum_cells(const be_occupancy *occupancy, be_rect rect) {
    const int right = get_column(occupancy, rect.right), bottom = get_row(occupancy, rect.bottom);
    double sum = 0;
    for (int row = get_row(occupancy, rect.top); row <= bottom; row++)
        for (int column = get_column(occupancy, rect.left); column <= right; column++)
            sum += occupancy->cells[row][column];
    return sum;
}

be_placement be_find_emptiest_rect(const be_occupancy *occupancy, be_rect area, double width, double height) {
    static const double fractions[] = {0, 1, 0.5, 0.25, 0.75, 0.125, 0.375, 0.625, 0.875};
    static const size_t fraction_counts[] = {2, 3, BE_COUNT(fractions)}; /* corners, then edges, then all */
    be_placement best = {area, INFINITY};
    for (size_t pass = 0; pass < BE_COUNT(fraction_counts); pass++)
        for (size_t count = fraction_counts[pass], i = 0; i < count * count; i++) {
            const double left = be_lerp(area.right - width, area.left, fractions[i % count]),
                         top = be_lerp(area.top, area.bottom - height, fractions[i / count]);
            const be_rect rect = {left, top, left + width, top + height};
            const double sum = sum_cells(occupancy, rect);
            if (sum < (1 - MIN_IMPROVEMENT) * best.hidden_area)
                best = (be_placement){rect, sum};
        }
    return best;
}
