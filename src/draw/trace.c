#include "draw/trace.h"

#include <math.h>

#define TOLERANCE 0.2 /* pixels that a dropped point may deviate from the line */
#define MARGIN 1e-3   /* pixels: rounding must not clip a line that runs along an edge */

typedef struct trace {
    be_canvas *canvas;
    const be_pen *pen;
    be_rect bounds;
    be_point previous; /* before clipping; NaN after a break */
    be_point *points;  /* the current polyline */
    size_t count, capacity;
    be_point direction; /* the initial unit vector of its last segment */
} trace;

static void flush_polyline(trace *line) {
    be_canvas_draw_polyline(line->canvas, line->points, line->count, line->pen);
    line->count = 0;
}

/* Reumann-Witkam simplification: the last segment is extended while points stay within TOLERANCE of it. */
static void append_point(trace *line, be_point point) {
    if (line->count) {
        be_point *last = &line->points[line->count - 1];
        const be_point step = {point.x - last->x, point.y - last->y};
        if (line->count > 1 && step.x * line->direction.x + step.y * line->direction.y >= 0 &&
            fabs((point.x - last[-1].x) * line->direction.y - (point.y - last[-1].y) * line->direction.x) <
                TOLERANCE) {
            *last = point;
            return;
        }
        const double length = sqrt(step.x * step.x + step.y * step.y);
        if (length < 2 * TOLERANCE)
            return;
        line->direction = (be_point){step.x / length, step.y / length};
    }
    if (BE_RESERVE(line->points, line->capacity, line->count + 1))
        line->points[line->count++] = point;
    else
        line->canvas->arena.failed = true;
}

static bool is_inside(be_rect bounds, be_point point) {
    return point.x >= bounds.left && point.x <= bounds.right && point.y >= bounds.top &&
           point.y <= bounds.bottom;
}

/* Narrows the part of a segment, from `*enter` to `*leave`, to where one coordinate is within bounds. */
static void clip_segment(double from, double to, double low, double high, double *enter, double *leave) {
    const double low_fraction = (low - from) / (to - from), high_fraction = (high - from) / (to - from);
    *enter = fmax(*enter, fmin(low_fraction, high_fraction));
    *leave = fmin(*leave, fmax(low_fraction, high_fraction));
}

static void draw_line_to(trace *line, be_point to) {
    const be_point from = line->previous;
    const bool ends_inside = is_inside(line->bounds, to);
    line->previous = to;
    if (ends_inside && (line->count || isnan(from.x + from.y))) {
        append_point(line, to);
        return;
    }
    double enter = 0, leave = 1;
    clip_segment(from.x, to.x, line->bounds.left, line->bounds.right, &enter, &leave);
    clip_segment(from.y, to.y, line->bounds.top, line->bounds.bottom, &enter, &leave);
    if (enter <= leave && !isnan(from.x + from.y + to.x + to.y)) {
        if (!line->count)
            append_point(line, be_interpolate_point(from, to, enter));
        append_point(line, be_interpolate_point(from, to, leave));
    }
    if (!ends_inside)
        flush_polyline(line);
}

void be_draw_curve(be_canvas *canvas, const be_frame *frame, const double *x, const double *y, size_t count,
                   be_step_mode steps, const be_pen *pen) {
    const be_rect area = frame->area;
    trace line = {
        .canvas = canvas,
        .pen = pen,
        .bounds = {area.left - MARGIN, area.top - MARGIN, area.right + MARGIN, area.bottom + MARGIN},
        .previous = {NAN, NAN}};
    for (size_t i = 0; i < count; i++) {
        const be_point from = line.previous, to = be_frame_to_pixels(frame, x[i], y[i]);
        if (steps && !isnan(from.x + from.y + to.x + to.y))
            draw_line_to(&line,
                         steps == BE_STEPS_AFTER ? (be_point){to.x, from.y} : (be_point){from.x, to.y});
        draw_line_to(&line, to);
    }
    flush_polyline(&line);
    free(line.points);
}
