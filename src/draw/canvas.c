#include "draw/canvas.h"

#include <math.h>

#include "base/error.h"
#include "draw/backend.h"
#include "draw/font.h"
#include "draw/label.h"
#include "draw/occupancy.h"
#include "draw/settings.h"

#define MIN_FIGURE_HEIGHT (4 * 72.0) /* limits the scale of a wide image, or text would fill it */
#define HALF_CAP_HEIGHT 0.365        /* ems */

const be_backend *be_get_backend(boxeval_plot_format format) {
    static const be_backend *const backends[] = {[BOXEVAL_PLOT_PNG] = &be_png_backend,
                                                 [BOXEVAL_PLOT_SVG] = &be_svg_backend,
                                                 [BOXEVAL_PLOT_PDF] = &be_pdf_backend};
    return (size_t)format < BE_COUNT(backends) ? backends[format] : NULL;
}

static void free_canvas(be_canvas *canvas) {
    if (canvas->surface && canvas->backend->close)
        canvas->backend->close(canvas);
    be_font_close(canvas->font);
    be_arena_free(&canvas->arena);
}

bool be_canvas_open(be_canvas *canvas, const boxeval_plot_options *options, boxeval_error *error) {
    const double point = fmin(options->width / BE_FIGURE_WIDTH, options->height / MIN_FIGURE_HEIGHT);
    *canvas = (be_canvas){.width = options->width,
                          .height = options->height,
                          .isa = be_detect_isa(),
                          .point = point * sqrt(fmax(options->font_size / BE_DEFAULT_FONT_SIZE, 1)),
                          .em = options->font_size * point,
                          .style = be_get_plot_style(NULL),
                          .font = be_font_open(),
                          .backend = be_get_backend(options->format)};
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): be_check_plot_options accepted the format
    canvas->surface = canvas->backend->open(canvas);
    if (canvas->font && canvas->surface)
        return true;
    free_canvas(canvas);
    return be_fail_memory(error);
}

bool be_canvas_close(be_canvas *canvas, boxeval_error *error) {
    const bool failed = canvas->arena.failed || be_font_has_failed(canvas->font);
    free_canvas(canvas);
    return !failed || be_fail_memory(error);
}

bool be_canvas_finish(be_canvas *canvas, be_string_buffer *file, boxeval_error *error) {
    canvas->backend->finish(canvas, file);
    return be_canvas_close(canvas, error) && (!file->failed || be_fail_memory(error));
}

static be_color apply_theme(const be_canvas *canvas, be_color color) {
    return canvas->style->is_dark ? be_get_dark_theme_color(color) : color;
}

const char *be_canvas_translate(be_canvas *canvas, const char *text) {
    return be_translate(&canvas->style->translations, text, &canvas->arena);
}

static void snap_to_pixels(double *low, double *high, int limit) {
    const double first = round(fmin(*low, *high)), last = fmax(round(fmax(*low, *high)), first + 1);
    *low = fmax(first, 0);
    *high = fmin(last, limit);
}

void be_canvas_fill_rect(be_canvas *canvas, be_rect rect, be_color color) {
    snap_to_pixels(&rect.left, &rect.right, canvas->width);
    snap_to_pixels(&rect.top, &rect.bottom, canvas->height);
    if (!(rect.left < rect.right && rect.top < rect.bottom))
        return;
    if (canvas->occupancy)
        be_occupy_rect(canvas->occupancy, rect);
    canvas->backend->rect(canvas, rect, apply_theme(canvas, color));
}

void be_canvas_draw_aligned_line(be_canvas *canvas, be_point from, be_point to, double width,
                                 be_color color) {
    const double half_width = fmax(round(width), 1) / 2;
    const be_rect rect = {fmin(from.x, to.x) - half_width, fmin(from.y, to.y) - half_width,
                          fmax(from.x, to.x) + half_width, fmax(from.y, to.y) + half_width};
    be_canvas_fill_rect(canvas, rect, color);
}

void be_canvas_draw_polyline(be_canvas *canvas, const be_point *points, size_t count, const be_pen *pen) {
    be_pen themed_pen = *pen;
    themed_pen.color = apply_theme(canvas, pen->color);
    if (canvas->occupancy)
        be_occupy_polyline(canvas->occupancy, points, count, pen);
    if (count)
        canvas->backend->polyline(canvas, points, count, &themed_pen);
}

void be_canvas_draw_line(be_canvas *canvas, be_point from, be_point to, const be_pen *pen) {
    be_canvas_draw_polyline(canvas, (be_point[]){from, to}, 2, pen);
}

void be_canvas_draw_circle(be_canvas *canvas, be_point center, double radius, be_color color) {
    be_canvas_draw_polyline(canvas, &center, 1, &(be_pen){.color = color, .width = 2 * radius});
}

void be_canvas_draw_text(be_canvas *canvas, be_point position, const char *text, const be_font_style *style) {
    const char *fitted = be_label_fit(canvas, text, style);
    const be_point direction = be_get_text_direction(style);
    const double baseline_offset = HALF_CAP_HEIGHT * style->size;
    be_font_style themed_style = *style;
    themed_style.color = apply_theme(canvas, style->color);
    if (*fitted)
        canvas->backend->text(canvas,
                              (be_point){position.x - direction.y * baseline_offset,
                                         position.y + direction.x * baseline_offset},
                              fitted, &themed_style);
}
