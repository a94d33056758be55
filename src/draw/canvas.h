/* A surface to draw on, which is encoded as PNG, SVG or PDF. Lengths are in pixels, and y points down. */
#ifndef BE_DRAW_CANVAS_H
#define BE_DRAW_CANVAS_H

#include "base/memory.h"
#include "base/point.h"
#include "base/runtime.h"
#include "base/string_buffer.h"
#include "draw/palette.h"

#include <math.h>

#define BE_DEFAULT_FONT_SIZE 11    /* points */
#define BE_FIGURE_WIDTH (9 * 72.0) /* points */

typedef struct be_rect {
    double left, top, right, bottom;
} be_rect;

/* Lines have round ends and joins. */
typedef struct be_pen {
    be_color color;
    double width;
    double dash, gap;    /* a gap of 0 makes a solid line */
    double transparency; /* 0 to 1 */
} be_pen;

typedef enum be_align {
    BE_ALIGN_START,
    BE_ALIGN_MIDDLE,
    BE_ALIGN_END,
} be_align;

typedef struct be_font_style {
    be_color color;
    double size; /* of an em */
    be_align align;
    double angle;     /* degrees, counterclockwise */
    double max_width; /* wider text is elided in the middle; 0 for no limit */
} be_font_style;

/* After an allocation failure drawing remains safe, and be_canvas_finish reports the failure. */
typedef struct be_canvas {
    bool is_legend_above; /* an inside legend would hide data */
    int width, height;
    be_isa isa;
    double
        point; /* unit of line widths and margins; grows with a large font, which is meant for small prints */
    double em; /* the base font size */
    const struct be_plot_style *style;
    struct be_occupancy *occupancy; /* records the rectangles and lines drawn while it is set */
    struct be_font *font;
    const struct be_backend *backend;
    void *surface;  /* private to the backend */
    be_arena arena; /* freed with the canvas; `arena.failed` records any failure */
} be_canvas;

/* `options` must be validated, with defaults applied. After a failure, do not call be_canvas_finish. */
[[nodiscard]] bool be_canvas_open(be_canvas *canvas, const boxeval_plot_options *options,
                                  boxeval_error *error);
/* Appends the encoded image to `file`, and frees the canvas. */
[[nodiscard]] bool be_canvas_finish(be_canvas *canvas, be_string_buffer *file, boxeval_error *error);
/* Frees the canvas without encoding it. */
[[nodiscard]] bool be_canvas_close(be_canvas *canvas, boxeval_error *error);
/* Of a PNG canvas: draws everything so far over `pixels`, an 8-bit RGB image of the same size. */
void be_canvas_rasterize(be_canvas *canvas, uint8_t *pixels);

/* Edges are snapped to the pixel grid, so that they are sharp; each side is at least 1 pixel. */
void be_canvas_fill_rect(be_canvas *canvas, be_rect rect, be_color color);
/* A sharp horizontal or vertical line. */
void be_canvas_draw_aligned_line(be_canvas *canvas, be_point from, be_point to, double width, be_color color);
void be_canvas_draw_polyline(be_canvas *canvas, const be_point *points, size_t count, const be_pen *pen);
void be_canvas_draw_line(be_canvas *canvas, be_point from, be_point to, const be_pen *pen);
void be_canvas_draw_circle(be_canvas *canvas, be_point center, double radius, be_color color);
/* Draws one line of arbitrary text. `position` is at half the cap height. */
void be_canvas_draw_text(be_canvas *canvas, be_point position, const char *text, const be_font_style *style);

/* The user's replacement for a chart's fixed text, or else `text`, which may be NULL. */
const char *be_canvas_translate(be_canvas *canvas, const char *text);

/* Without hypot, whose last bit varies by platform. */
static inline double be_compute_distance(be_point a, be_point b) {
    return sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y));
}

static inline double be_rect_width(be_rect rect) {
    return rect.right - rect.left;
}

static inline double be_rect_height(be_rect rect) {
    return rect.bottom - rect.top;
}

static inline double be_lerp(double from, double to, double fraction) {
    return from + (to - from) * fraction;
}

static inline be_point be_interpolate_point(be_point from, be_point to, double fraction) {
    return (be_point){be_lerp(from.x, to.x, fraction), be_lerp(from.y, to.y, fraction)};
}

#endif
