#include "draw/axes.h"

#include <float.h>
#include <math.h>

#include "base/logarithm.h"
#include "draw/label.h"
#include "draw/number_format.h"
#include "draw/theme.h"

#define MAX_FRACTION 1e4      /* axis lengths: infinities are clamped to this */
#define TICK_LENGTH 0.3       /* ems, like those below */
#define TICK_LABEL_GAP 0.6    /* between the frame and a tick's label */
#define AXIS_LABEL_SPACE 1.65 /* for the axis's own label */
#define X_TICK_SPACING 4      /* at least */
#define Y_TICK_SPACING 2.2

double be_axis_normalize(const be_axis *axis, double value) {
    /* The operands are halved, so that no difference overflows. */
    const double fraction = axis->log ? (be_compute_log(value < 0 ? 0 : value) - be_compute_log(axis->low)) /
                                            (be_compute_log(axis->high) - be_compute_log(axis->low))
                                      : (value / 2 - axis->low / 2) / (axis->high / 2 - axis->low / 2);
    return fraction < -MAX_FRACTION ? -MAX_FRACTION : fraction > MAX_FRACTION ? MAX_FRACTION : fraction;
}

void be_extent_add(be_extent *extent, const be_axis *axis, double value) {
    if (!isfinite(value) || (axis->log && value <= 0))
        return;
    extent->low = extent->has_values ? BE_MIN(extent->low, value) : value;
    extent->high = extent->has_values ? BE_MAX(extent->high, value) : value;
    extent->has_values = true;
}

/* The smallest step of 1, 2 or 5 times a power of ten that gives at most `max_intervals` intervals. */
static double choose_tick_step(const be_axis *axis, double max_intervals) {
    const double min_step = (axis->high / max_intervals - axis->low / max_intervals) * (1 - 1e-9);
    const double power = be_compute_power_of_ten(be_floor_log10(min_step)), ratio = min_step / power;
    const double step = power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
    return axis->integer_ticks ? fmax(step, 1) : step;
}

be_axis be_axis_fit(be_axis axis, be_extent extent) {
    if (axis.low < axis.high)
        return axis;
    if (axis.log) {
        axis.high =
            extent.has_values ? fmin(be_compute_power_of_ten(be_ceil_log10(extent.high)), DBL_MAX) : 1;
        axis.low = extent.has_values
                       ? fmin(be_compute_power_of_ten(fmax(be_floor_log10(extent.low), -307)), axis.high / 10)
                       : 0.01;
        return axis;
    }
    const bool is_single_value = extent.low == extent.high;
    axis.low = is_single_value ? fmin(extent.low, 0) : extent.low;
    axis.high = is_single_value && extent.high <= 0 ? extent.high == 0 : extent.high;
    const double step = choose_tick_step(&axis, 10);
    const double low = floor(axis.low / step + 1e-9) * step, high = ceil(axis.high / step - 1e-9) * step;
    if (isfinite(low) && isfinite(high) && low < high) {
        axis.low = low;
        axis.high = high;
    }
    return axis;
}

static void add_tick(const be_axis *axis, be_ticks *ticks, double value, be_decimal label) {
    if (ticks->count == BE_MAX_TICKS || !(fabs(be_axis_normalize(axis, value) - 0.5) <= 0.5 + 1e-9))
        return;
    ticks->values[ticks->count] = value;
    ticks->labels[ticks->count++] = label;
}

static void add_linear_ticks(const be_axis *axis, double max_intervals, be_ticks *ticks) {
    const double step = choose_tick_step(axis, max_intervals), first = floor(axis->low / step);
    const int decimals = (int)fmin(fmax(-be_floor_log10(step * (1 + 1e-9)), 0), 99);
    for (int i = 0; i <= max_intervals + 1; i++)
        add_tick(axis, ticks, (first + i) * step, be_format_fixed((first + i) * step, decimals));
}

static be_decimal format_log_label(int multiple, int power) {
    be_decimal label = be_format_fixed(multiple * be_compute_power_of_ten(power), BE_MAX(-power, 0));
    if (abs(power) > 6)
        be_format(label.text, sizeof label.text, "%de%d", multiple, power);
    return label;
}

static void add_log_ticks(const be_axis *axis, double max_intervals, be_ticks *ticks) {
    const int first = (int)be_floor_log10(axis->low), last = (int)be_ceil_log10(axis->high);
    const double decades = (be_compute_log(axis->high) - be_compute_log(axis->low)) / be_compute_log(10);
    const int stride = (int)ceil(decades / max_intervals - 1e-9), multiples = decades <= 6 ? 9 : 1;
    const bool labels_multiples = 3 * decades <= max_intervals + 1;
    for (int power = first; power <= last; power++) {
        if (stride > 1 && power % stride)
            continue;
        for (int multiple = 1; multiple <= multiples; multiple++) {
            const double value = multiple * be_compute_power_of_ten(power);
            be_decimal label = {""};
            if (multiple == 1 || (labels_multiples && (multiple == 2 || multiple == 5)))
                label = format_log_label(multiple, power);
            add_tick(axis, ticks, value, label);
        }
    }
}

void be_axis_compute_ticks(const be_axis *axis, double max_intervals, be_ticks *ticks) {
    ticks->count = 0;
    (axis->log ? add_log_ticks : add_linear_ticks)(axis, fmin(fmax(max_intervals, 2), axis->log ? 10 : 9),
                                                   ticks);
}

double be_ticks_measure_width(be_canvas *canvas, const be_ticks *ticks) {
    double max_width = 0;
    for (size_t i = 0; i < ticks->count; i++)
        max_width = fmax(max_width, be_label_measure_width(canvas, ticks->labels[i].text));
    return max_width;
}

be_point be_frame_to_pixels(const be_frame *frame, double x, double y) {
    return (be_point){be_lerp(frame->area.left, frame->area.right, be_axis_normalize(&frame->x, x)),
                      be_lerp(frame->area.bottom, frame->area.top, be_axis_normalize(&frame->y, y))};
}

static void compute_x_ticks(be_canvas *canvas, const be_frame *frame, be_ticks *ticks) {
    const double ems = be_rect_width(frame->area) / canvas->em;
    be_axis_compute_ticks(&frame->x, ems / X_TICK_SPACING, ticks);
    be_axis_compute_ticks(&frame->x, ems / fmax(X_TICK_SPACING, be_ticks_measure_width(canvas, ticks) + 1),
                          ticks);
}

static void compute_y_ticks(const be_canvas *canvas, const be_axis *axis, double length, be_ticks *ticks) {
    be_axis_compute_ticks(axis, length / canvas->em / Y_TICK_SPACING, ticks);
}

double be_get_x_axis_height(const be_canvas *canvas) {
    return (TICK_LABEL_GAP + BE_SMALL_FONT_SCALE + AXIS_LABEL_SPACE) * canvas->em;
}

double be_measure_y_axis_width(be_canvas *canvas, const be_axis *axis, double length) {
    be_ticks ticks;
    compute_y_ticks(canvas, axis, length, &ticks);
    return (TICK_LABEL_GAP + BE_SMALL_FONT_SCALE * be_ticks_measure_width(canvas, &ticks) +
            AXIS_LABEL_SPACE) *
           canvas->em;
}

static void draw_hairline(be_canvas *canvas, be_point from, be_point to, be_color color) {
    be_canvas_draw_aligned_line(canvas, from, to, BE_HAIRLINE_WIDTH * canvas->point, color);
}

static be_color get_grid_color(const be_ticks *ticks, size_t index) {
    return ticks->labels[index].text[0] ? BE_GRID_COLOR : BE_MINOR_GRID_COLOR;
}

void be_draw_x_grid(be_canvas *canvas, const be_frame *frame) {
    be_ticks ticks;
    compute_x_ticks(canvas, frame, &ticks);
    for (size_t i = 0; i < ticks.count; i++) {
        const be_point base = be_frame_to_pixels(frame, ticks.values[i], frame->y.low);
        draw_hairline(canvas, base, (be_point){base.x, frame->area.top}, get_grid_color(&ticks, i));
    }
}

void be_draw_y_grid(be_canvas *canvas, const be_frame *frame) {
    be_ticks ticks;
    compute_y_ticks(canvas, &frame->y, be_rect_height(frame->area), &ticks);
    for (size_t i = 0; i < ticks.count; i++) {
        const be_point base = be_frame_to_pixels(frame, frame->x.low, ticks.values[i]);
        draw_hairline(canvas, base, (be_point){frame->area.right, base.y}, get_grid_color(&ticks, i));
    }
}

void be_draw_axis_label(be_canvas *canvas, be_point position, const char *label, double angle,
                        double max_width) {
    label = be_canvas_translate(canvas, label);
    const double size =
        fmax(fmin(canvas->em, max_width / be_label_measure_width(canvas, label)), 0.6 * canvas->em);
    be_canvas_draw_text(canvas, position, label,
                        &(be_font_style){BE_TEXT_COLOR, size, BE_ALIGN_MIDDLE, angle, max_width});
}

void be_draw_x_axis(be_canvas *canvas, const be_frame *frame) {
    const be_rect area = frame->area;
    const double em = canvas->em;
    const be_font_style tick_style = {
        .color = BE_SECONDARY_COLOR, .size = BE_SMALL_FONT_SCALE * em, .align = BE_ALIGN_MIDDLE};
    be_ticks ticks;
    compute_x_ticks(canvas, frame, &ticks);
    draw_hairline(canvas, (be_point){area.left, area.bottom}, (be_point){area.right, area.bottom},
                  BE_SECONDARY_COLOR);
    for (size_t i = 0; i < ticks.count; i++) {
        const be_point base = be_frame_to_pixels(frame, ticks.values[i], frame->y.low);
        const char *label = ticks.labels[i].text;
        draw_hairline(canvas, base, (be_point){base.x, base.y + TICK_LENGTH * em / (*label ? 1 : 2)},
                      BE_SECONDARY_COLOR);
        be_canvas_draw_text(canvas, (be_point){base.x, base.y + TICK_LABEL_GAP * em + tick_style.size / 2},
                            label, &tick_style);
    }
    const be_point position = {(area.left + area.right) / 2,
                               area.bottom + be_get_x_axis_height(canvas) - em / 2};
    be_draw_axis_label(canvas, position, frame->x.label, 0, be_rect_width(area) + 2 * em);
}

void be_draw_y_axis(be_canvas *canvas, const be_frame *frame, double left) {
    const be_rect area = frame->area;
    const double em = canvas->em;
    const be_font_style tick_style = {
        .color = BE_SECONDARY_COLOR, .size = BE_SMALL_FONT_SCALE * em, .align = BE_ALIGN_END};
    be_ticks ticks;
    compute_y_ticks(canvas, &frame->y, be_rect_height(area), &ticks);
    draw_hairline(canvas, (be_point){area.left, area.top}, (be_point){area.left, area.bottom},
                  BE_SECONDARY_COLOR);
    for (size_t i = 0; i < ticks.count; i++) {
        const be_point base = be_frame_to_pixels(frame, frame->x.low, ticks.values[i]);
        const char *label = ticks.labels[i].text;
        draw_hairline(canvas, base, (be_point){base.x - TICK_LENGTH * em / (*label ? 1 : 2), base.y},
                      BE_SECONDARY_COLOR);
        be_canvas_draw_text(canvas, (be_point){base.x - TICK_LABEL_GAP * em, base.y}, label, &tick_style);
    }
    const be_point position = {left + em / 2, (area.top + area.bottom) / 2};
    be_draw_axis_label(canvas, position, frame->y.label, 90, be_rect_height(area) + em);
}
