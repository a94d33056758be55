#include "draw/stacked_bar_chart.h"

#include <math.h>

#include "base/escape.h"
#include "base/sort.h"
#include "draw/axes.h"
#include "draw/label.h"
#include "draw/number_format.h"
#include "draw/theme.h"

constexpr double MIN_FONT_SIZE = 0.55;  /* of the canvas's em */
constexpr double MAX_NAME_WIDTH = 0.42; /* of the area, for all panels together */
/* In ems of the row font: */
constexpr double MIN_ROW_HEIGHT = 1.2;
constexpr double MAX_BAR_THICKNESS = 3;
constexpr double GAP = 0.7;
constexpr double PANEL_GAP = 1.5;
constexpr double MIN_PANEL_WIDTH = 22;

typedef struct panel_layout {
    be_canvas *canvas;
    const be_stacked_bar_chart *chart;
    be_font_style font;
    double row_height, value_ems[BE_BAR_VALUE_COUNT];
} panel_layout;

static double sum_counts(const be_stacked_bar *bar) {
    double sum = 0;
    for (size_t i = 0; i < BE_MAX_BAR_SEGMENTS; i++)
        sum += bar->counts[i];
    return sum;
}

/* The first `count` items of the result index the bars to draw, in input order. NULL if memory runs out. */
static const be_sort_item *select_bars(be_canvas *canvas, const be_stacked_bar_chart *chart, size_t count) {
    be_sort_item *order = be_arena_alloc(&canvas->arena, 2 * chart->count, sizeof *order);
    if (!order)
        return NULL;
    for (uint32_t i = 0; i < chart->count; i++) {
        const double total = sum_counts(&chart->bars[i]);
        const double fraction = total ? chart->bars[i].counts[chart->segment_count - 1] / total : 2;
        order[i] = (be_sort_item){.key = be_make_descending_key(-fraction), .index = i};
    }
    be_sort(order, order + chart->count, chart->count);
    for (size_t i = 0; i < count; i++)
        order[i].key = order[i].index;
    be_sort(order, order + chart->count, count);
    return order;
}

/* One line, which leaves the whole width to the panels. Each entry has its percentage of all counts. */
static void draw_legend(be_canvas *canvas, const be_stacked_bar_chart *chart, be_rect area) {
    be_stacked_bar totals = {};
    for (size_t i = 0; i < chart->count; i++)
        for (size_t segment = 0; segment < chart->segment_count; segment++)
            totals.counts[segment] += chart->bars[i].counts[segment];
    constexpr double SWATCH_EMS = 1.3;
    constexpr double SPACING_EMS = 1.4;
    char labels[BE_MAX_BAR_SEGMENTS][96];
    double ems = 0;
    for (size_t i = 0; i < chart->segment_count; i++) {
        be_format(labels[i], sizeof labels[i], "%.80s %.1f%%",
                  be_canvas_translate(canvas, chart->segments[i].name),
                  100 * totals.counts[i] / fmax(sum_counts(&totals), 1));
        ems += SWATCH_EMS + be_label_measure_width(canvas, labels[i]) + SPACING_EMS;
    }
    const double size = fmin(BE_SMALL_FONT_SCALE * canvas->em, be_rect_width(area) / ems),
                 y = area.top + size / 2;
    double x = area.left;
    for (size_t i = 0; i < chart->segment_count; i++) {
        be_canvas_fill_rect(canvas, (be_rect){x, y - 0.45 * size, x + 0.9 * size, y + 0.45 * size},
                            chart->segments[i].color);
        be_canvas_draw_text(canvas, (be_point){x + SWATCH_EMS * size, y}, labels[i],
                            &(be_font_style){.color = BE_TEXT_COLOR, .size = size});
        x += (SWATCH_EMS + be_label_measure_width(canvas, labels[i]) + SPACING_EMS) * size;
    }
}

static double measure_name_width(const panel_layout *layout, const be_sort_item *rows, size_t count) {
    double ems = 1;
    for (size_t i = 0; i < count; i++)
        ems = fmax(ems, be_label_measure_width(layout->canvas, layout->chart->bars[rows[i].index].name));
    return ceil(ems * layout->font.size);
}

static void measure_values(panel_layout *layout, const be_sort_item *rows, size_t count) {
    const be_stacked_bar_chart *chart = layout->chart;
    for (size_t v = 0; v < BE_BAR_VALUE_COUNT; v++)
        layout->value_ems[v] =
            GAP + be_label_measure_width(layout->canvas,
                                         be_canvas_translate(layout->canvas, chart->values[v].title));
    for (size_t i = 0; i < count; i++) {
        const be_stacked_bar *bar = &chart->bars[rows[i].index];
        for (size_t v = 0; v < BE_BAR_VALUE_COUNT; v++) {
            const be_decimal label = be_format_fixed(bar->values[v], chart->values[v].decimals);
            layout->value_ems[v] =
                fmax(layout->value_ems[v],
                     GAP + be_label_measure_width(layout->canvas,
                                                  be_canvas_translate(layout->canvas, label.text)));
        }
    }
}

/* Draws the titles if `bar` is NULL. */
static void draw_values(const panel_layout *layout, const be_stacked_bar *bar, be_point position) {
    be_font_style font = layout->font;
    font.color = bar ? BE_TEXT_COLOR : BE_SECONDARY_COLOR;
    for (size_t v = 0; v < BE_BAR_VALUE_COUNT; v++) {
        const struct be_bar_value *column = &layout->chart->values[v];
        const be_decimal label = be_format_fixed(bar ? bar->values[v] : 0, column->decimals);
        position.x += layout->value_ems[v] * font.size;
        be_canvas_draw_text(layout->canvas, position,
                            be_canvas_translate(layout->canvas, bar ? label.text : column->title), &font);
    }
}

static void draw_bar(const panel_layout *layout, const be_stacked_bar *bar, be_rect area, double y) {
    const double half_height = fmin(0.75 * layout->row_height, MAX_BAR_THICKNESS * layout->font.size) / 2;
    double left = area.left;
    for (size_t i = 0; i < layout->chart->segment_count; i++) {
        if (!bar->counts[i])
            continue;
        const double right = left + be_rect_width(area) * bar->counts[i] / sum_counts(bar);
        be_canvas_fill_rect(layout->canvas, (be_rect){left, y - half_height, right, y + half_height},
                            layout->chart->segments[i].color);
        left = right;
    }
}

/* `area` is that of the bars. */
static void draw_panel(const panel_layout *layout, be_rect area, double name_width, const be_sort_item *rows,
                       size_t count) {
    const double size = layout->font.size;
    be_font_style name_font = layout->font;
    name_font.max_width = name_width;
    const be_frame frame = {area, {.high = 100}, {.high = 1}};
    be_draw_x_grid(layout->canvas, &frame);
    draw_values(layout, NULL, (be_point){area.right, area.top - 0.6 * size});
    for (size_t i = 0; i < count; i++) {
        const be_stacked_bar *bar = &layout->chart->bars[rows[i].index];
        const double y = area.top + ((double)i + 0.5) * layout->row_height;
        be_canvas_draw_text(layout->canvas, (be_point){area.left - GAP * size, y}, bar->name, &name_font);
        draw_bar(layout, bar, area, y);
        draw_values(layout, bar, (be_point){area.right, y});
    }
    be_draw_x_axis(layout->canvas, &frame);
}

/* Each panel's names take the width that they need, and the bars share the rest equally. */
static void draw_panels(const panel_layout *layout, be_rect area, const be_sort_item *rows, size_t count,
                        size_t row_count) {
    const double size = layout->font.size, panel_count = ceil((double)count / (double)row_count);
    double total_name_width = 0, spacing = (GAP + PANEL_GAP) * size;
    for (size_t first = 0; first < count; first += row_count)
        total_name_width += measure_name_width(layout, rows + first, BE_MIN(row_count, count - first));
    for (size_t v = 0; v < BE_BAR_VALUE_COUNT; v++)
        spacing += layout->value_ems[v] * size;
    const double name_scale = fmin(MAX_NAME_WIDTH * be_rect_width(area) / total_name_width, 1);
    const double free_width = be_rect_width(area) + PANEL_GAP * size - name_scale * total_name_width;
    const double bar_width = fmax(free_width / panel_count - spacing, size);
    for (size_t first = 0; first < count; first += row_count) {
        const size_t panel_row_count = BE_MIN(row_count, count - first);
        const double name_width = name_scale * measure_name_width(layout, rows + first, panel_row_count);
        const double left = area.left + name_width + GAP * size;
        draw_panel(layout, (be_rect){left, area.top, left + bar_width, area.bottom}, name_width, rows + first,
                   panel_row_count);
        area.left += name_width + bar_width + spacing;
    }
}

static void draw_stacked_bar_chart(be_canvas *canvas, be_rect area, const void *spec) {
    const be_stacked_bar_chart *chart = spec;
    draw_legend(canvas, chart, area);
    const double label_y = area.bottom - canvas->em / 2, min_size = MIN_FONT_SIZE * canvas->em;
    area.top += 2.4 * canvas->em;
    area.bottom -= be_get_x_axis_height(canvas);
    const size_t max_rows = (size_t)fmax(be_rect_height(area) / (MIN_ROW_HEIGHT * min_size), 1),
                 max_panels = (size_t)fmax(be_rect_width(area) / (MIN_PANEL_WIDTH * min_size), 1),
                 count = BE_MIN(chart->count, max_rows * max_panels);
    const be_sort_item *rows = count ? select_bars(canvas, chart, count) : NULL;
    if (!rows)
        return;
    const size_t panel_count = (count + max_rows - 1) / max_rows,
                 row_count = (count + panel_count - 1) / panel_count;
    panel_layout layout = {canvas,
                           chart,
                           {.color = BE_TEXT_COLOR, .align = BE_ALIGN_END},
                           .row_height = be_rect_height(area) / (double)row_count};
    layout.font.size = fmin(fmin(BE_SMALL_FONT_SCALE * canvas->em, layout.row_height / MIN_ROW_HEIGHT),
                            be_rect_width(area) / (double)panel_count / MIN_PANEL_WIDTH);
    measure_values(&layout, rows, count);
    draw_panels(&layout, area, rows, count, row_count);
    char label[192];
    const size_t length = be_format(label, sizeof label, "%s", chart->axis_label);
    if (count < chart->count)
        be_format(label + length, sizeof label - length, "; the worst %zu of %zu", count, chart->count);
    be_draw_axis_label(canvas, (be_point){be_lerp(area.left, area.right, 0.5), label_y}, label, 0,
                       be_rect_width(area));
}

static void write_csv(be_string_buffer *csv, const void *spec) {
    const be_stacked_bar_chart *chart = spec;
    be_string_append(csv, chart->name_column);
    for (size_t i = 0; i < BE_BAR_VALUE_COUNT; i++)
        be_string_appendf(csv, ",%s", chart->values[i].key);
    for (size_t i = 0; i < chart->segment_count; i++)
        be_string_appendf(csv, ",%s", chart->segments[i].name);
    be_string_append(csv, "\n");
    for (const be_stacked_bar *bar = chart->bars; bar < chart->bars + chart->count; bar++) {
        be_string_append_csv(csv, bar->name);
        for (size_t i = 0; i < BE_BAR_VALUE_COUNT; i++)
            be_string_append_csv_number(csv, ',', bar->values[i]);
        for (size_t i = 0; i < chart->segment_count; i++)
            be_string_append_csv_number(csv, ',', bar->counts[i]);
        be_string_append(csv, "\n");
    }
}

const be_chart_type be_stacked_bar_chart_type = {draw_stacked_bar_chart, write_csv};
