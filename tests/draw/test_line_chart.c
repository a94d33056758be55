#include <math.h>

#include "draw/decode.h"
#include "draw/line_chart.h"
#include "draw/theme.h"

#define BLUE "#0072b2"
#define POINT_COUNT 50000

TestSuite(line_chart, .fini = free_decoded_images);

static be_line_chart make_unit_chart(const be_series *series) {
    return (be_line_chart){.x = {.high = 1}, .y = {.high = 1}, .series = series, .series_count = 1};
}

static be_point get_frame_point(be_rect grid, double x, double y) {
    return (be_point){be_lerp(grid.left, grid.right, x), be_lerp(grid.bottom, grid.top, y)};
}

/* Checks the `skip`+1st polyline of the blue series against fractions of the frame. */
static void expect_line(const be_line_chart *chart, size_t skip, const be_point *expected, size_t count) {
    const be_rect grid = png_find_frame(png_render(&be_line_chart_type, chart, (boxeval_plot_options){}));
    be_point points[8];
    cr_assert_eq(
        svg_get_points(svg_find(svg_render(&be_line_chart_type, chart), "stroke", BLUE, skip), points, 8),
        count);
    for (size_t i = 0; i < count; i++) {
        const be_point position = get_frame_point(grid, expected[i].x, expected[i].y);
        cr_assert(hypot(points[i].x - position.x, points[i].y - position.y) < 2.5, "point %zu", i);
    }
}

Test(line_chart, the_line_and_its_marker_are_at_the_data_coordinates) {
    const be_series series = {.x = (double[]){0, 0.5, 1}, .y = (double[]){0.1, 0.9, 0.3}, .count = 3};
    be_line_chart chart = make_unit_chart(&series);
    chart.markers = (be_marker[]){{.x = 0.7, .y = 0.3}, {.x = 2, .y = 0.3}, {.x = NAN}};
    chart.marker_count = 3;
    const png_image png = png_render(&be_line_chart_type, &chart, (boxeval_plot_options){.title = ""});
    const be_rect grid = png_find_frame(png), ring = png_find_bounds(png, BE_TEXT_COLOR);
    const be_point on_line = get_frame_point(grid, 0.25, 0.5), off_line = get_frame_point(grid, 0.25, 0.52),
                   marker = get_frame_point(grid, 0.7, 0.3);
    cr_assert_eq(png_get_color(png, on_line.x, on_line.y), 0x0072b2);
    cr_assert_eq(png_get_color(png, off_line.x, off_line.y), BE_WHITE);
    cr_assert_float_eq((ring.left + ring.right) / 2, marker.x, 2);
    cr_assert_float_eq((ring.top + ring.bottom) / 2, marker.y, 2);
}

Test(line_chart, steps_turn_at_the_right_corner) {
    const be_series series = {.x = (double[]){0.2, 0.6}, .y = (double[]){0.9, 0.4}, .count = 2};
    be_line_chart chart = make_unit_chart(&series);
    chart.steps = BE_STEPS_AFTER;
    expect_line(&chart, 0, (be_point[]){{0.2, 0.9}, {0.6, 0.9}, {0.6, 0.4}}, 3);
    chart.steps = BE_STEPS_BEFORE;
    expect_line(&chart, 0, (be_point[]){{0.2, 0.9}, {0.2, 0.4}, {0.6, 0.4}}, 3);
}

Test(line_chart, a_line_breaks_at_nan_and_is_clipped_to_the_frame) {
    const be_series series = {
        .x = (double[]){-1, 0.5, 0.55, 0.6, 0.8}, .y = (double[]){0, 0.75, NAN, 0.5, 1.5}, .count = 5};
    const be_line_chart chart = make_unit_chart(&series);
    expect_line(&chart, 0, (be_point[]){{0, 0.5}, {0.5, 0.75}}, 2);
    expect_line(&chart, 1, (be_point[]){{0.6, 0.5}, {0.7, 1}}, 2);
}

Test(line_chart, zero_on_a_log_axis_lies_beyond_the_edge) {
    const be_series series = {.x = (double[]){0, 0.1}, .y = (double[]){0.1, 0}, .count = 2};
    be_line_chart chart = make_unit_chart(&series);
    chart.x = chart.y = (be_axis){.low = 0.01, .high = 1, .log = true};
    chart.steps = BE_STEPS_AFTER;
    expect_line(&chart, 0, (be_point[]){{0, 0.5}, {0.5, 0.5}, {0.5, 0}}, 3);
}

Test(line_chart, simplification_keeps_a_spike_of_one_point) {
    static double x[POINT_COUNT + 1], y[POINT_COUNT + 1];
    for (int i = 0; i <= POINT_COUNT; i++) {
        x[i] = (double)i / POINT_COUNT;
        y[i] = i == POINT_COUNT / 2 ? 0.875 : 0.5;
    }
    const be_series series = {.x = x, .y = y, .count = POINT_COUNT + 1};
    const be_line_chart chart = make_unit_chart(&series);
    expect_line(&chart, 0, (be_point[]){{0, 0.5}, {0.5, 0.5}, {0.5, 0.875}, {0.5, 0.5}, {1, 0.5}}, 5);

    const char *csv = csv_render(&be_line_chart_type, &chart);
    size_t rows = 0;
    for (const char *cursor = csv; *cursor; cursor++)
        rows += *cursor == '\n';
    cr_assert(rows > 1000 && rows <= BE_MAX_CSV_POINTS);
    cr_assert(strstr(csv, "\n,0,0.5\n") && strstr(csv, "\n,0.5,0.875\n") && strstr(csv, "\n,1,0.5\n"));
}

Test(line_chart, the_first_21_series_have_distinct_pens) {
    const be_canvas canvas = {.point = 1};
    for (size_t i = 0; i < 21; i++) {
        for (size_t j = 0; j < i; j++) {
            const be_pen one = be_get_series_pen(&canvas, i, 1), other = be_get_series_pen(&canvas, j, 1);
            cr_assert(one.color != other.color || one.dash != other.dash);
        }
    }
}

Test(line_chart, the_csv_file_has_exact_thresholds_and_safe_names) {
    const double x[] = {0.25, 1.0 / 3}, y[] = {1, NAN}, scores[] = {0.1 + 0.2, NAN};
    const be_line_chart chart = {
        .series = (be_series[]){{.name = "=1+1", .x = x, .y = y, .score = scores, .count = 2},
                                {.name = "a,b", .x = x, .y = y, .count = 1}},
        .series_count = 2,
        .x_column = "fppi"};
    cr_assert_str_eq(csv_render(&be_line_chart_type, &chart), "series,fppi,y,threshold\n"
                                                              "\"'=1+1\",0.25,1,0.30000000000000004\n"
                                                              "\"'=1+1\",0.333333,,\n"
                                                              "\"a,b\",0.25,1,\n");
}
