#include "draw/line_chart.h"

#include <math.h>

#include "base/escape.h"
#include "base/exponential.h"
#include "base/logarithm.h"
#include "draw/legend.h"
#include "draw/number_format.h"
#include "draw/theme.h"

#define DIAGONAL_SEGMENTS 200 /* it is curved if one axis is logarithmic */
#define MARKER_RADIUS 4.4     /* points */

static be_frame fit_axes(const be_line_chart *chart) {
    be_extent x = {}, y = {};
    const bool has_limits = chart->x.low < chart->x.high && chart->y.low < chart->y.high;
    for (size_t s = 0; !has_limits && s < chart->series_count; s++) {
        for (size_t i = 0; i < chart->series[s].count; i++) {
            be_extent_add(&x, &chart->x, chart->series[s].x[i]);
            be_extent_add(&y, &chart->y, chart->series[s].y[i]);
        }
    }
    return (be_frame){.x = be_axis_fit(chart->x, x), .y = be_axis_fit(chart->y, y)};
}

static void choose_pens(const be_canvas *canvas, const be_line_chart *chart, be_pen *pens) {
    size_t counts[BE_WEIGHT_LIGHT + 1] = {}, next_style = 0;
    for (size_t s = 0; s < chart->series_count; s++)
        counts[chart->series[s].weight]++;
    const double normal_width = counts[BE_WEIGHT_BOLD] || counts[BE_WEIGHT_NORMAL] > 7 ? 1.25 : 1.9;
    const be_pen bold = {.color = BE_TEXT_COLOR, .width = 2.8 * canvas->point};
    const be_pen faint = {.color = BE_GRAY,
                          .width = 0.6 * canvas->point,
                          .transparency = counts[BE_WEIGHT_LIGHT] > 100 ? 0.7 : 0.5};
    for (size_t s = 0; s < chart->series_count; s++) {
        const be_series *series = &chart->series[s];
        if (series->weight == BE_WEIGHT_NORMAL)
            pens[s] =
                be_get_series_pen(canvas, series->style ? series->style - 1 : next_style++, normal_width);
        else
            pens[s] = series->weight == BE_WEIGHT_BOLD ? bold : faint;
    }
}

static be_color get_marker_color(const be_line_chart *chart, const be_pen *pens, const be_marker *marker) {
    return marker->series ? pens[marker->series - chart->series].color : BE_TEXT_COLOR;
}

static size_t build_legend_rows(const be_canvas *canvas, const be_line_chart *chart, const be_pen *pens,
                                be_legend_row *rows) {
    size_t count = 0;
    if (chart->value_heading)
        rows[count++] = (be_legend_row){.value_label = chart->value_heading};
    for (size_t s = 0; s < chart->series_count; s++) {
        const be_series *series = &chart->series[s];
        const bool weight_differs = s && !series->heading && series->weight != series[-1].weight;
        be_pen pen = pens[s];
        pen.transparency = 0;
        if (series->heading)
            rows[count++] = (be_legend_row){.name = series->heading, .starts_group = s > 0};
        if (series->name)
            rows[count++] = (be_legend_row){BE_SWATCH_LINE, weight_differs,      pen,
                                            series->name,   series->value_label, series->has_user_name};
    }
    const size_t first_extra = count;
    if (chart->diagonal)
        rows[count++] =
            (be_legend_row){BE_SWATCH_LINE, true, be_get_guide_pen(canvas), .name = chart->diagonal};
    for (size_t m = 0; m < chart->marker_count; m++) {
        const be_marker *marker = &chart->markers[m];
        const be_pen pen = {.color = get_marker_color(chart, pens, marker),
                            .width = 2 * MARKER_RADIUS * canvas->point};
        const bool is_first = count == first_extra;
        if (marker->name)
            rows[count++] = (be_legend_row){BE_SWATCH_MARKER, is_first, pen, marker->name,
                                            .value_label = marker->value_label};
    }
    return count;
}

static void draw_diagonal(be_canvas *canvas, const be_frame *frame) {
    double values[DIAGONAL_SEGMENTS + 1];
    for (size_t i = 0; i < BE_COUNT(values); i++) {
        const double fraction = (double)i / DIAGONAL_SEGMENTS;
        values[i] = frame->x.log
                        ? frame->x.high * be_compute_exp((1 - fraction) * (be_compute_log(frame->x.low) -
                                                                           be_compute_log(frame->x.high)))
                        : be_lerp(frame->x.low, frame->x.high, fraction);
    }
    const be_pen pen = be_get_guide_pen(canvas);
    be_draw_curve(canvas, frame, values, values, BE_COUNT(values), BE_STEPS_NONE, &pen);
}

static void draw_marker(be_canvas *canvas, const be_frame *frame, const be_marker *marker, be_color color) {
    if (!(marker->x >= frame->x.low && marker->x <= frame->x.high && marker->y >= frame->y.low &&
          marker->y <= frame->y.high))
        return;
    const be_point position = be_frame_to_pixels(frame, marker->x, marker->y);
    const be_pen guide = be_get_guide_pen(canvas);
    if (marker->has_guide_line)
        be_canvas_draw_line(canvas, (be_point){position.x, frame->area.bottom}, position, &guide);
    be_draw_marker(canvas, position, MARKER_RADIUS * canvas->point, color);
}

static void draw_data(be_canvas *canvas, const be_frame *frame, const be_line_chart *chart,
                      const be_pen *pens) {
    static const be_line_weight layers[] = {BE_WEIGHT_LIGHT, BE_WEIGHT_NORMAL, BE_WEIGHT_BOLD};
    if (chart->diagonal)
        draw_diagonal(canvas, frame);
    for (size_t layer = 0; layer < BE_COUNT(layers); layer++) {
        for (size_t s = 0; s < chart->series_count; s++) {
            const be_series *series = &chart->series[s];
            if (series->weight == layers[layer])
                be_draw_curve(canvas, frame, series->x, series->y, series->count, chart->steps, &pens[s]);
        }
    }
    for (size_t m = 0; m < chart->marker_count; m++)
        draw_marker(canvas, frame, &chart->markers[m], get_marker_color(chart, pens, &chart->markers[m]));
}

static void draw_line_chart(be_canvas *canvas, be_rect area, const void *spec) {
    const be_line_chart *chart = spec;
    be_pen *pens = be_arena_alloc(&canvas->arena, chart->series_count, sizeof *pens);
    be_legend_row *rows =
        be_arena_alloc(&canvas->arena, 2 * chart->series_count + chart->marker_count + 2, sizeof *rows);
    if (!pens || !rows)
        return;
    choose_pens(canvas, chart, pens);
    be_frame frame = fit_axes(chart);
    const size_t row_count = build_legend_rows(canvas, chart, pens, rows);
    frame.area = be_draw_outside_legend(canvas, area, rows, row_count);
    frame.area.bottom -= be_get_x_axis_height(canvas);
    frame.area.left += be_measure_y_axis_width(canvas, &frame.y, be_rect_height(frame.area));
    be_draw_x_grid(canvas, &frame);
    be_draw_y_grid(canvas, &frame);
    be_draw_x_axis(canvas, &frame);
    be_draw_y_axis(canvas, &frame, area.left);
    be_start_legend_placement(canvas);
    draw_data(canvas, &frame, chart, pens);
    be_draw_inside_legend(canvas, frame.area, rows, row_count);
}

static void write_series_csv(be_string_buffer *csv, const be_frame *frame, const be_series *series,
                             bool with_scores) {
    /* A monotonic curve has an L1 length of at most 2 in the unit square. */
    const double min_distance = series->count > BE_MAX_CSV_POINTS ? 2.0 / BE_MAX_CSV_POINTS : 0;
    be_point previous = {NAN, NAN};
    for (size_t i = 0; i < series->count; i++) {
        const be_point position = {be_axis_normalize(&frame->x, series->x[i]),
                                   be_axis_normalize(&frame->y, series->y[i])};
        if (fabs(position.x - previous.x) + fabs(position.y - previous.y) < min_distance &&
            i + 1 < series->count)
            continue;
        previous = position;
        be_string_append_csv(csv, series->name ? series->name : "");
        be_string_append_csv_number(csv, ',', series->x[i]);
        be_string_append_csv_number(csv, ',', series->y[i]);
        be_string_append(csv, with_scores ? "," : "");
        if (series->score && !isnan(series->score[i]))
            be_string_append(csv, be_format_double(series->score[i])
                                      .text); /* a rounded threshold would select other predictions */
        be_string_append(csv, "\n");
    }
}

static void write_csv(be_string_buffer *csv, const void *spec) {
    const be_line_chart *chart = spec;
    const be_frame frame = fit_axes(chart);
    bool with_scores = false;
    for (size_t s = 0; s < chart->series_count; s++)
        with_scores |= chart->series[s].score != NULL;
    be_string_appendf(csv, "series,%s,%s%s\n", chart->x_column ? chart->x_column : "x",
                      chart->y_column ? chart->y_column : "y", with_scores ? ",threshold" : "");
    for (size_t s = 0; s < chart->series_count; s++)
        write_series_csv(csv, &frame, &chart->series[s], with_scores);
}

const be_chart_type be_line_chart_type = {draw_line_chart, write_csv};
