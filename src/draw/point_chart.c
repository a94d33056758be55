#include "draw/point_chart.h"

#include <math.h>

#include "base/escape.h"
#include "draw/label.h"
#include "draw/legend.h"
#include "draw/number_format.h"
#include "draw/occupancy.h"
#include "draw/theme.h"

#define MAX_RADIUS 4.2      /* points */
#define MIN_RADIUS 1.2      /* points */
#define MAX_NAME_HEIGHT 0.3 /* of the area */
#define VALUE_MARGIN 0.1    /* of the values' range, above and below them */
/* In ems of the names: */
#define GAP 0.6
#define SLANTED_NAME_SPACING 1.9

typedef struct point_layout {
    be_canvas *canvas;
    const be_point_chart *chart;
    be_frame frame;
    be_font_style name_style;
    size_t highlighted_index, name_stride;
    double spacing, radius;
} point_layout;

static be_color get_point_color(be_point_emphasis emphasis) {
    return emphasis == BE_POINT_HIGHLIGHTED ? BE_VERMILION
           : emphasis == BE_POINT_WEAK      ? BE_GRAY
           : emphasis == BE_POINT_HOLLOW    ? BE_TEXT_COLOR
                                            : BE_MID_BLUE;
}

static be_axis fit_value_axis(const be_point_chart *chart) {
    be_extent extent = {};
    for (size_t i = 0; i < chart->count; i++)
        be_extent_add(&extent, &chart->y, chart->points[i].value);
    const double margin = VALUE_MARGIN * (extent.high - extent.low);
    extent.low = fmax(extent.low - margin, fmin(extent.low, 0));
    extent.high += margin;
    return be_axis_fit(chart->y, extent);
}

/* Returns the row count, which is 0 if all points are alike. */
static size_t build_legend_rows(const be_canvas *canvas, const be_point_chart *chart, be_legend_row *rows) {
    size_t counts[BE_POINT_EMPHASIS_COUNT] = {}, row_count = 0;
    for (size_t i = 0; i < chart->count; i++)
        counts[chart->points[i].emphasis]++;
    for (be_point_emphasis emphasis = 0; emphasis < BE_POINT_EMPHASIS_COUNT; emphasis++)
        if (counts[emphasis] && chart->captions[emphasis])
            rows[row_count++] = (be_legend_row){
                emphasis == BE_POINT_HIGHLIGHTED || emphasis == BE_POINT_HOLLOW ? BE_SWATCH_MARKER
                                                                                : BE_SWATCH_DOT,
                .pen = {.color = get_point_color(emphasis), .width = 2 * MAX_RADIUS * canvas->point},
                .name = chart->captions[emphasis]};
    return row_count > 1 ? row_count : 0;
}

/* Names are horizontal if all fit, and otherwise slanted. */
static void lay_out_names(point_layout *layout, double left) {
    be_canvas *canvas = layout->canvas;
    const be_point_chart *chart = layout->chart;
    be_rect *area = &layout->frame.area;
    const double size = BE_SMALL_FONT_SCALE * canvas->em;
    double name_width = 0;
    for (size_t i = 0; i < chart->count; i++)
        name_width = fmax(name_width, be_label_measure_width(canvas, chart->points[i].name) * size);
    layout->name_style = (be_font_style){BE_SECONDARY_COLOR, size, .align = BE_ALIGN_MIDDLE};
    const bool is_slanted = name_width + GAP * size > be_rect_width(*area) / (double)chart->count;
    const double extent =
        is_slanted ? fmin(name_width * M_SQRT1_2, MAX_NAME_HEIGHT * be_rect_height(*area)) : 0;
    area->bottom -= (GAP + 1) * size + extent;
    area->left =
        fmax(left + be_measure_y_axis_width(canvas, &layout->frame.y, be_rect_height(*area)), left + extent);
    layout->spacing = be_rect_width(*area) / (double)chart->count;
    layout->name_stride =
        is_slanted ? (size_t)fmax(1, ceil(SLANTED_NAME_SPACING * size / fmax(layout->spacing, 1e-3))) : 1;
    if (is_slanted)
        layout->name_style =
            (be_font_style){BE_SECONDARY_COLOR, size, BE_ALIGN_END, 45, extent / M_SQRT1_2 + 1};
}

static be_point get_position(const point_layout *layout, size_t index) {
    return be_frame_to_pixels(&layout->frame, (double)index, layout->chart->points[index].value);
}

static void draw_names(const point_layout *layout) {
    be_canvas *canvas = layout->canvas;
    const be_rect area = layout->frame.area;
    const double width = BE_HAIRLINE_WIDTH * canvas->point, size = layout->name_style.size;
    be_canvas_draw_aligned_line(canvas, (be_point){area.left, area.bottom},
                                (be_point){area.right, area.bottom}, width, BE_SECONDARY_COLOR);
    for (size_t i = layout->highlighted_index % layout->name_stride; i < layout->chart->count;
         i += layout->name_stride) {
        const double x = get_position(layout, i).x;
        be_font_style style = layout->name_style;
        style.color = i == layout->highlighted_index ? BE_VERMILION : BE_TEXT_COLOR;
        be_canvas_draw_aligned_line(canvas, (be_point){x, area.bottom},
                                    (be_point){x, area.bottom + GAP * size / 2}, width, BE_SECONDARY_COLOR);
        be_canvas_draw_text(canvas, (be_point){x, area.bottom + (GAP + (style.angle > 0 ? 0.2 : 0.5)) * size},
                            layout->chart->points[i].name, &style);
    }
}

static void draw_point(const point_layout *layout, size_t index) {
    be_canvas *canvas = layout->canvas;
    const be_named_point *point = &layout->chart->points[index];
    const be_point position = get_position(layout, index);
    const bool is_highlighted = index == layout->highlighted_index;
    const double radius = is_highlighted ? 1.25 * MAX_RADIUS * canvas->point : layout->radius,
                 size = layout->name_style.size;
    if (is_highlighted || point->emphasis == BE_POINT_HOLLOW)
        be_draw_marker(canvas, position, radius, get_point_color(point->emphasis));
    else
        be_canvas_draw_circle(canvas, position, radius, get_point_color(point->emphasis));
    const be_decimal label = be_format_fixed(point->value, layout->chart->decimals);
    const double label_width = be_label_measure_width(canvas, label.text) * size;
    if (!is_highlighted && label_width + 3 * GAP * size > layout->spacing)
        return;
    /* The label goes on the side that the line leaves free. */
    const be_named_point *points = layout->chart->points;
    const double neighbor_mean = (points[index ? index - 1 : index].value +
                                  points[BE_MIN(index + 1, layout->chart->count - 1)].value) /
                                 2;
    const double offset = radius + 0.8 * size;
    const bool is_below =
        neighbor_mean > point->value && position.y + offset + size < layout->frame.area.bottom;
    const be_point center = {fmin(position.x, layout->frame.area.right - label_width / 2),
                             position.y + (is_below ? offset : -offset)};
    if (canvas->occupancy)
        be_occupy_rect(canvas->occupancy, (be_rect){center.x - label_width / 2, center.y - size / 2,
                                                    center.x + label_width / 2, center.y + size / 2});
    be_canvas_draw_text(
        canvas, center, label.text,
        &(be_font_style){is_highlighted ? BE_VERMILION : BE_TEXT_COLOR, size, .align = BE_ALIGN_MIDDLE});
}

static void draw_points(const point_layout *layout) {
    be_canvas *canvas = layout->canvas;
    const be_point_chart *chart = layout->chart;
    const be_pen guide = be_get_guide_pen(canvas),
                 pen = {.color = BE_LIGHT_GRAY, .width = 1.3 * canvas->point};
    if (layout->highlighted_index < chart->count) {
        const double y = get_position(layout, layout->highlighted_index).y;
        be_canvas_draw_line(canvas, (be_point){layout->frame.area.left, y},
                            (be_point){layout->frame.area.right, y}, &guide);
    }
    for (size_t i = 1; i < chart->count; i++)
        if (!isnan(chart->points[i - 1].value + chart->points[i].value))
            be_canvas_draw_line(canvas, get_position(layout, i - 1), get_position(layout, i), &pen);
    for (be_point_emphasis emphasis = BE_POINT_EMPHASIS_COUNT; emphasis--;)
        for (size_t i = 0; i < chart->count; i++)
            if (chart->points[i].emphasis == emphasis && !isnan(chart->points[i].value))
                draw_point(layout, i);
}

static void draw_point_chart(be_canvas *canvas, be_rect area, const void *spec) {
    const be_point_chart *chart = spec;
    be_legend_row rows[BE_POINT_EMPHASIS_COUNT];
    const size_t row_count = build_legend_rows(canvas, chart, rows);
    point_layout layout = {.canvas = canvas,
                           .chart = chart,
                           .frame = {be_draw_outside_legend(canvas, area, rows, row_count),
                                     {.low = -0.5, .high = (double)chart->count - 0.5},
                                     fit_value_axis(chart)}};
    while (layout.highlighted_index < chart->count &&
           chart->points[layout.highlighted_index].emphasis != BE_POINT_HIGHLIGHTED)
        layout.highlighted_index++;
    layout.frame.area.left += be_measure_y_axis_width(canvas, &layout.frame.y, be_rect_height(area));
    lay_out_names(&layout, area.left);
    layout.radius = fmin(MAX_RADIUS * canvas->point, fmax(MIN_RADIUS * canvas->point, 0.48 * layout.spacing));
    be_draw_y_grid(canvas, &layout.frame);
    be_draw_y_axis(canvas, &layout.frame, area.left);
    draw_names(&layout);
    be_start_legend_placement(canvas);
    draw_points(&layout);
    be_draw_inside_legend(canvas, layout.frame.area, rows, row_count);
}

static void write_csv(be_string_buffer *csv, const void *spec) {
    const be_point_chart *chart = spec;
    be_string_appendf(csv, "%s,%s,%s\n", chart->name_column, chart->value_column, chart->caption_column);
    for (const be_named_point *point = chart->points; point < chart->points + chart->count; point++) {
        const char *caption = chart->captions[point->emphasis];
        be_string_append_csv(csv, point->name);
        be_string_append_csv_number(csv, ',', point->value);
        be_string_appendf(csv, ",%s\n", caption ? caption : "");
    }
}

const be_chart_type be_point_chart_type = {draw_point_chart, write_csv};
