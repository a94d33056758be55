#include "charts/reliability.h"

#include <math.h>

#include "draw/axes.h"
#include "draw/legend.h"
#include "draw/number_format.h"
#include "draw/theme.h"

#define HISTOGRAM_FRACTION 0.24 /* of the height */
#define GAP_COLOR 0xf0b48a

/* Draws a bar across the bin, with a margin on each side. */
static void draw_bar(be_canvas *canvas, const be_frame *frame, const be_reliability_bin *bin, double from,
                     double to, be_color color) {
    const double margin = 0.04 * (bin->high - bin->low);
    const be_point start = be_frame_to_pixels(frame, bin->low + margin, from);
    const be_point stop = be_frame_to_pixels(frame, bin->high - margin, to);
    be_canvas_fill_rect(canvas, (be_rect){start.x, stop.y, stop.x, start.y}, color);
}

/* The gap ends where the diagonal passes the bin's mean score. */
static void draw_bin(be_canvas *canvas, const be_frame *frame, const be_reliability_bin *bin) {
    const double score = fmin(fmax(bin->mean_score, 0), 1);
    draw_bar(canvas, frame, bin, 0, bin->precision, BE_MID_BLUE);
    draw_bar(canvas, frame, bin, bin->precision, score,
             score > bin->precision ? GAP_COLOR : be_get_heat_color(canvas, 0.9));
}

static void draw_panels(be_canvas *canvas, const be_reliability_chart *chart, const be_frame *upper,
                        const be_frame *lower) {
    const be_reliability_bin *const end = chart->bins + chart->count;
    for (const be_reliability_bin *bin = chart->bins; bin < end; bin++) {
        if (bin->count) {
            draw_bin(canvas, upper, bin);
            draw_bar(canvas, lower, bin, lower->y.low, (double)bin->count, BE_GRAY);
        }
    }
    const be_pen guide = be_get_guide_pen(canvas);
    be_canvas_draw_line(canvas, be_frame_to_pixels(upper, 0, 0), be_frame_to_pixels(upper, 1, 1), &guide);
    be_canvas_draw_aligned_line(canvas, be_frame_to_pixels(upper, 0, 0), be_frame_to_pixels(upper, 1, 0),
                                BE_HAIRLINE_WIDTH * canvas->point, BE_SECONDARY_COLOR);
}

static void draw_chart(be_canvas *canvas, be_rect area, const void *spec) {
    const be_reliability_chart *chart = spec;
    be_legend_row rows[] = {
        {.swatch = BE_SWATCH_PATCH, .pen = {.color = BE_MID_BLUE}, .name = "precision"},
        {.swatch = BE_SWATCH_PATCH, .pen = {.color = GAP_COLOR}, .name = "overconfident"},
        {.swatch = BE_SWATCH_PATCH,
         .pen = {.color = be_get_heat_color(canvas, 0.9)},
         .name = "underconfident"},
        {.swatch = BE_SWATCH_MARKER,
         .pen = {.color = BE_TEXT_COLOR, .width = 7 * canvas->point},
         .name = "at mean score"},
        {.swatch = BE_SWATCH_LINE, .pen = be_get_guide_pen(canvas), .name = "calibrated"},
    };
    be_frame upper = {be_draw_outside_legend(canvas, area, rows, BE_COUNT(rows)),
                      {.label = "Confidence", .high = 1},
                      {.label = "Precision", .high = 1}};
    upper.area.bottom -= be_get_x_axis_height(canvas);

    /* Low scores far outnumber the others, so counts use a log axis, on which 1 still has a bar. */
    be_frame lower = {upper.area, upper.x, {.label = "Predictions", .low = 0.5, .high = 10, .log = true}};
    for (size_t i = 0; i < chart->count; i++)
        while (lower.y.high < (double)chart->bins[i].count)
            lower.y.high *= 10;
    lower.area.top = be_lerp(upper.area.bottom, upper.area.top, HISTOGRAM_FRACTION);
    upper.area.bottom = lower.area.top - fmin(1.5 * canvas->em, be_rect_height(lower.area));
    lower.area.left = upper.area.left +=
        fmax(be_measure_y_axis_width(canvas, &upper.y, be_rect_height(upper.area)),
             be_measure_y_axis_width(canvas, &lower.y, be_rect_height(lower.area)));

    be_draw_y_grid(canvas, &upper);
    be_draw_y_grid(canvas, &lower);
    be_start_legend_placement(canvas);
    draw_panels(canvas, chart, &upper, &lower);
    be_draw_y_axis(canvas, &upper, area.left);
    be_draw_y_axis(canvas, &lower, area.left);
    be_draw_x_axis(canvas, &lower);
    for (const be_reliability_bin *bin = chart->bins; bin < chart->bins + chart->count; bin++)
        if (bin->count)
            be_draw_marker(canvas, be_frame_to_pixels(&upper, bin->mean_score, bin->precision),
                           3.5 * canvas->point, BE_TEXT_COLOR);
    be_draw_inside_legend(canvas, upper.area, rows, BE_COUNT(rows));
}

static void write_csv(be_string_buffer *csv, const void *spec) {
    const be_reliability_chart *chart = spec;
    be_string_append(csv, "low,high,predictions,mean_score,precision");
    for (const be_reliability_bin *bin = chart->bins; bin < chart->bins + chart->count; bin++) {
        be_string_append_csv_number(csv, '\n', bin->low);
        be_string_append_csv_number(csv, ',', bin->high);
        be_string_append_csv_number(csv, ',', (double)bin->count);
        be_string_append_csv_number(csv, ',', bin->count ? bin->mean_score : NAN);
        be_string_append_csv_number(csv, ',', bin->count ? bin->precision : NAN);
    }
    be_string_append(csv, "\n");
}

const be_chart_type be_reliability_chart_type = {draw_chart, write_csv};
