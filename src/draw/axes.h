/* Scales, ticks and the grid. */
#ifndef BE_DRAW_AXES_H
#define BE_DRAW_AXES_H

#include "draw/canvas.h"

typedef struct be_axis {
    const char *label; /* may be NULL */
    double low, high;  /* in a chart's spec, leave both 0 to fit the data */
    bool log;
    bool integer_ticks; /* ticks at integers only */
} be_axis;

/* The normalized position of `value`: 0 at `low`, 1 at `high`. Finite unless the value is NaN, even for 0 on
 * a log axis. */
double be_axis_normalize(const be_axis *axis, double value);

/* The range of a set of values. Initialize with {}. */
typedef struct be_extent {
    double low, high;
    bool has_values;
} be_extent;

/* Skips a value that the axis cannot represent. */
void be_extent_add(be_extent *extent, const be_axis *axis, double value);
/* Returns `axis` unchanged if it has a range, else with rounded limits that contain `extent`. */
be_axis be_axis_fit(be_axis axis, be_extent extent);

#define BE_MAX_TICKS 64

typedef struct be_ticks {
    size_t count;
    double values[BE_MAX_TICKS];
    be_decimal labels[BE_MAX_TICKS]; /* empty for a minor tick */
} be_ticks;

/* Computes ticks at round values, with at most about `max_intervals` intervals between labels. */
void be_axis_compute_ticks(const be_axis *axis, double max_intervals, be_ticks *ticks);
/* The width of the widest label, in ems. */
double be_ticks_measure_width(be_canvas *canvas, const be_ticks *ticks);

/* The rectangle that data is drawn in, with its scales. */
typedef struct be_frame {
    be_rect area;
    be_axis x, y;
} be_frame;

be_point be_frame_to_pixels(const be_frame *frame, double x, double y);

/* The space that an axis needs outside the frame. The last label of an x axis overhangs on the right. */
double be_get_x_axis_height(const be_canvas *canvas);
double be_measure_y_axis_width(be_canvas *canvas, const be_axis *axis, double length);

/* Centered on `position`, with a smaller font if it is wider than `max_width`. */
void be_draw_axis_label(be_canvas *canvas, be_point position, const char *label, double angle,
                        double max_width);

/* Draw the grid first, so that it covers neither axis. */
void be_draw_x_grid(be_canvas *canvas, const be_frame *frame);
void be_draw_y_grid(be_canvas *canvas, const be_frame *frame);
void be_draw_x_axis(be_canvas *canvas, const be_frame *frame);
/* `left` is the left edge of the space reserved for the axis. */
void be_draw_y_axis(be_canvas *canvas, const be_frame *frame, double left);

#endif
