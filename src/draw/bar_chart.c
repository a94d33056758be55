#include "draw/bar_chart.h"

#include <math.h>

#include "base/escape.h"
#include "base/logarithm.h"
#include "base/sort.h"
#include "draw/label.h"
#include "draw/number_format.h"
#include "draw/theme.h"

#define MIN_FONT_SIZE 0.65  /* of the canvas's em */
#define MAX_NAME_WIDTH 0.33 /* of the area */
/* In ems of the row font: */
#define MIN_ROW_HEIGHT 1.3
#define MAX_BAR_THICKNESS 5
#define GAP 0.7

typedef struct bar_row {
    const be_bar *bar; /* NULL in the placeholder row for omitted bars */
    const char *name;
    char value_label[112];
} bar_row;

typedef struct bar_layout {
    be_canvas *canvas;
    const be_bar_chart *chart;
    bar_row *rows;
    size_t count;
    be_frame frame;
    double font_size, name_width;
    size_t name_lines;
} bar_layout;

static bool has_interval(const be_bar_chart *chart, const be_bar *bar) {
    return chart->has_intervals && !isnan(bar->low) && !isnan(bar->high);
}

static be_decimal format_value(const be_bar_chart *chart, double value) {
    be_decimal label;
    const bool has_plus_sign = chart->shows_deltas && value * be_compute_power_of_ten(chart->decimals) > 0.5;
    be_format(label.text, sizeof label.text, "%s%s", has_plus_sign ? "+" : "",
              be_format_fixed(value, chart->decimals).text);
    return label;
}

static void add_row(bar_layout *layout, const be_bar *bar) {
    const be_bar_chart *chart = layout->chart;
    bar_row *row = &layout->rows[layout->count++];
    row->bar = bar;
    row->name = chart->has_fixed_names ? be_canvas_translate(layout->canvas, bar->name) : bar->name;
    const size_t length =
        be_format(row->value_label, sizeof row->value_label, "%.40s",
                  be_canvas_translate(layout->canvas, format_value(chart, bar->value).text));
    if (has_interval(chart, bar))
        be_format(row->value_label + length, sizeof row->value_label - length, " [%s, %s]",
                  format_value(chart, bar->low).text, format_value(chart, bar->high).text);
}

static bool is_insignificant(const be_bar_chart *chart, const be_bar *bar) {
    return chart->shows_deltas && chart->has_intervals && !(bar->low > 0 || bar->high < 0);
}

/* Selects significant changes first, then by descending magnitude. `order` is scratch space. */
static void choose_changes(bar_layout *layout, be_sort_item *order, size_t selected_count) {
    const be_bar_chart *chart = layout->chart;
    for (uint32_t i = 0; i < chart->count; i++) {
        const double magnitude = fabs(chart->bars[i].value);
        order[i] = (be_sort_item){.key = be_make_descending_key(
                                      is_insignificant(chart, &chart->bars[i]) ? -1 / magnitude : magnitude),
                                  .index = i};
    }
    be_sort(order, order + chart->count, chart->count);
    for (size_t i = 0; i < selected_count; i++)
        order[i].key = be_make_descending_key(chart->bars[order[i].index].value);
    be_sort(order, order + chart->count, selected_count);
    size_t i = 0;
    for (; i < selected_count && chart->bars[order[i].index].value >= 0; i++)
        add_row(layout, &chart->bars[order[i].index]);
    layout->count++;
    for (; i < selected_count; i++)
        add_row(layout, &chart->bars[order[i].index]);
}

/* Undefined bars come last, and are the first to be omitted. */
static bool choose_rows(bar_layout *layout, size_t max_rows) {
    const be_bar_chart *chart = layout->chart;
    be_sort_item *order = be_arena_alloc(&layout->canvas->arena, 2 * chart->count, sizeof *order);
    layout->rows = be_arena_alloc_zero(&layout->canvas->arena, max_rows, sizeof *layout->rows);
    if (!order || !layout->rows)
        return false;
    size_t defined_count = 0;
    for (uint32_t i = 0; i < chart->count; i++) {
        const double value = chart->bars[i].value;
        order[i] =
            (be_sort_item){.key = isnan(value) ? UINT64_MAX : be_make_descending_key(value), .index = i};
        defined_count += !isnan(value);
    }
    const bool is_truncated = chart->count > max_rows;
    if (is_truncated && chart->shows_deltas && defined_count == chart->count) {
        choose_changes(layout, order, max_rows - 1);
        return true;
    }
    if (is_truncated || chart->is_sorted)
        be_sort(order, order + chart->count, chart->count);
    const size_t head_count = !is_truncated              ? chart->count
                              : defined_count < max_rows ? defined_count
                                                         : max_rows / 2;
    const size_t tail_count = is_truncated && defined_count >= max_rows ? max_rows - 1 - head_count : 0;
    for (size_t i = 0; i < head_count; i++)
        add_row(layout, &chart->bars[order[i].index]);
    layout->count += is_truncated;
    for (size_t i = defined_count - tail_count; i < defined_count; i++)
        add_row(layout, &chart->bars[order[i].index]);
    return true;
}

static be_axis fit_axis(const bar_layout *layout) {
    const be_bar_chart *chart = layout->chart;
    be_extent extent = {.has_values = true};
    be_extent_add(&extent, &chart->axis, chart->reference_name ? chart->reference : 0);
    for (const bar_row *row = layout->rows; row < layout->rows + layout->count; row++) {
        be_extent_add(&extent, &chart->axis, row->bar ? row->bar->value : 0);
        if (row->bar && has_interval(chart, row->bar)) {
            be_extent_add(&extent, &chart->axis, row->bar->low);
            be_extent_add(&extent, &chart->axis, row->bar->high);
        }
    }
    return be_axis_fit(chart->axis, extent);
}

/* Reserves space for the names on the left and the value labels on the right. */
static void lay_out_columns(bar_layout *layout) {
    be_rect *area = &layout->frame.area;
    double name_ems = 0, value_ems = 1;
    for (const bar_row *row = layout->rows; row < layout->rows + layout->count; row++) {
        name_ems = fmax(name_ems, be_label_measure_width(layout->canvas, row->name));
        value_ems = fmax(value_ems, be_label_measure_width(layout->canvas, row->value_label));
    }
    const double max_width = MAX_NAME_WIDTH * be_rect_width(*area);
    layout->name_lines = be_rect_height(*area) > 2.5 * layout->font_size * (double)layout->count ? 2 : 1;
    if (layout->name_lines > 1 && name_ems * layout->font_size > max_width)
        name_ems *= 0.6; /* a little over half, since lines break between words */
    layout->font_size =
        fmin(layout->font_size, fmax(max_width / name_ems, MIN_FONT_SIZE * layout->canvas->em));
    layout->font_size = fmin(layout->font_size, max_width / (value_ems + GAP));
    layout->name_width = fmin(fmax(name_ems, 1) * layout->font_size, max_width);
    area->left += layout->name_width + GAP * layout->font_size;
    area->right -= (value_ems + GAP) * layout->font_size;
}

static double get_value_x(const bar_layout *layout, double value) {
    const be_axis *axis = &layout->frame.x;
    return be_frame_to_pixels(&layout->frame, fmin(fmax(value, axis->low), axis->high), 0).x;
}

static be_color get_bar_color(const be_bar_chart *chart, const be_bar *bar) {
    if (is_insignificant(chart, bar))
        return BE_LIGHT_GRAY;
    return chart->shows_deltas && bar->value < 0 ? BE_VERMILION : BE_MID_BLUE;
}

static void draw_bar(const bar_layout *layout, const be_bar *bar, double y, double half_height) {
    be_canvas *canvas = layout->canvas;
    if (!isnan(bar->value) && bar->value != 0)
        be_canvas_fill_rect(canvas,
                            (be_rect){get_value_x(layout, 0), y - half_height,
                                      get_value_x(layout, bar->value), y + half_height},
                            get_bar_color(layout->chart, bar));
    if (!has_interval(layout->chart, bar))
        return;
    const double ends[] = {get_value_x(layout, bar->low), get_value_x(layout, bar->high)},
                 width = 0.9 * canvas->point;
    be_canvas_draw_aligned_line(canvas, (be_point){ends[0], y}, (be_point){ends[1], y}, width, BE_TEXT_COLOR);
    for (size_t i = 0; i < BE_COUNT(ends); i++)
        be_canvas_draw_aligned_line(canvas, (be_point){ends[i], y - half_height / 2},
                                    (be_point){ends[i], y + half_height / 2}, width, BE_TEXT_COLOR);
}

static void draw_name(const bar_layout *layout, const char *name, double y) {
    const be_font_style style = {BE_TEXT_COLOR, layout->font_size, BE_ALIGN_END, 0, layout->name_width};
    const char *lines[2];
    const size_t count = be_label_wrap(layout->canvas, name, layout->name_width / layout->font_size, lines,
                                       layout->name_lines);
    for (size_t i = 0; i < count; i++) {
        const double y_offset = ((double)i - (double)(count - 1) / 2) * 1.15 * layout->font_size;
        be_canvas_draw_text(layout->canvas,
                            (be_point){layout->frame.area.left - GAP * layout->font_size, y + y_offset},
                            lines[i], &style);
    }
}

static void draw_rows(const bar_layout *layout, double right) {
    const be_rect area = layout->frame.area;
    const double row_height = be_rect_height(area) / (double)BE_MAX(layout->count, 1);
    for (size_t i = 0; i < layout->count; i++) {
        const bar_row *row = &layout->rows[i];
        const double y = area.top + ((double)i + 0.5) * row_height;
        if (row->bar) {
            draw_bar(layout, row->bar, y, fmin(0.7 * row_height, MAX_BAR_THICKNESS * layout->font_size) / 2);
            draw_name(layout, row->name, y);
            be_canvas_draw_text(
                layout->canvas, (be_point){right, y}, row->value_label,
                &(be_font_style){.color = BE_TEXT_COLOR, .size = layout->font_size, .align = BE_ALIGN_END});
        } else {
            char placeholder[64];
            be_format(placeholder, sizeof placeholder, "… %zu more …",
                      layout->chart->count - (layout->count - 1));
            be_canvas_draw_text(layout->canvas, (be_point){area.left + GAP * layout->font_size, y},
                                be_canvas_translate(layout->canvas, placeholder),
                                &(be_font_style){.color = BE_SECONDARY_COLOR, .size = layout->font_size});
        }
    }
}

static void draw_reference(const bar_layout *layout, double canvas_margin) {
    be_canvas *canvas = layout->canvas;
    const be_rect area = layout->frame.area;
    const double x = get_value_x(layout, layout->chart->reference), size = BE_SMALL_FONT_SCALE * canvas->em;
    be_pen pen = be_get_guide_pen(canvas);
    pen.color = BE_TEXT_COLOR;
    be_canvas_draw_line(canvas, (be_point){x, area.top}, (be_point){x, area.bottom}, &pen);
    char text[256];
    be_format(text, sizeof text, "%.200s %s", be_canvas_translate(canvas, layout->chart->reference_name),
              format_value(layout->chart, layout->chart->reference).text);
    const double width = fmin(be_label_measure_width(canvas, text) * size, canvas->width - 2 * canvas_margin);
    const double left = fmin(fmax(x - width / 2, canvas_margin), canvas->width - canvas_margin - width);
    be_canvas_draw_text(canvas, (be_point){left, area.top - 0.8 * size}, text,
                        &(be_font_style){.color = BE_TEXT_COLOR, .size = size, .max_width = width});
}

static void draw_bar_chart(be_canvas *canvas, be_rect area, const void *spec) {
    const be_bar_chart *chart = spec;
    const bool has_reference = chart->reference_name && !isnan(chart->reference);
    bar_layout layout = {.canvas = canvas, .chart = chart, .frame = {.area = area, .y = {.high = 1}}};
    layout.frame.area.top += has_reference ? canvas->em : 0;
    layout.frame.area.bottom -= be_get_x_axis_height(canvas);
    const double height = be_rect_height(layout.frame.area);
    if (!choose_rows(&layout, (size_t)fmax(height / (MIN_ROW_HEIGHT * MIN_FONT_SIZE * canvas->em), 3)))
        return;
    const double row_count = (double)BE_MAX(layout.count, 1);
    layout.font_size = fmin(BE_SMALL_FONT_SCALE * canvas->em, height / row_count / MIN_ROW_HEIGHT);
    layout.frame.x = fit_axis(&layout);
    lay_out_columns(&layout);

    be_draw_x_grid(canvas, &layout.frame);
    draw_rows(&layout, area.right);
    be_canvas_draw_aligned_line(canvas, (be_point){get_value_x(&layout, 0), layout.frame.area.top},
                                (be_point){get_value_x(&layout, 0), layout.frame.area.bottom},
                                BE_HAIRLINE_WIDTH * canvas->point, BE_SECONDARY_COLOR);
    be_draw_x_axis(canvas, &layout.frame);
    if (has_reference)
        draw_reference(&layout, area.left);
}

static void write_csv(be_string_buffer *csv, const void *spec) {
    const be_bar_chart *chart = spec;
    be_string_appendf(csv, "%s,%s%s\n", chart->name_column ? chart->name_column : "name",
                      chart->value_column ? chart->value_column : "value",
                      chart->has_intervals ? ",low,high" : "");
    for (const be_bar *bar = chart->bars; bar < chart->bars + chart->count; bar++) {
        be_string_append_csv(csv, bar->name);
        be_string_append_csv_number(csv, ',', bar->value);
        if (chart->has_intervals) {
            be_string_append_csv_number(csv, ',', bar->low);
            be_string_append_csv_number(csv, ',', bar->high);
        }
        be_string_append(csv, "\n");
    }
}

const be_chart_type be_bar_chart_type = {draw_bar_chart, write_csv};
