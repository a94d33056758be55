/* The legend beside or inside a chart: a swatch, a name and a value on each row. */
#ifndef BE_DRAW_LEGEND_H
#define BE_DRAW_LEGEND_H

#include "draw/canvas.h"

typedef enum be_swatch {
    BE_SWATCH_NONE, /* the row is a heading */
    BE_SWATCH_LINE,
    BE_SWATCH_MARKER,
    BE_SWATCH_DOT,
    BE_SWATCH_PATCH,
} be_swatch;

typedef struct be_legend_row {
    be_swatch swatch;
    bool starts_group; /* a gap precedes the row */
    be_pen pen;
    const char *name, *value_label; /* either may be NULL */
    bool has_user_name;             /* which is not translated */
} be_legend_row;

typedef void be_chart_drawer(be_canvas *canvas, be_rect area, const void *spec);
/* Calls `draw`. An inside legend needs a dry run first: if it would hide data, it goes above the axes. */
void be_draw_chart(be_canvas *canvas, be_rect area, be_chart_drawer *draw, const void *spec);

/* A chart calls these three in order, and draws its data between the last two. */

/* Translates the rows, draws a legend beside or above the axes, and returns the rest of `area`. */
be_rect be_draw_outside_legend(be_canvas *canvas, be_rect area, be_legend_row *rows, size_t count);
/* Starts recording what an inside legend should not hide. */
void be_start_legend_placement(be_canvas *canvas);
/* Draws an inside legend on an empty part of `frame`. */
void be_draw_inside_legend(be_canvas *canvas, be_rect frame, const be_legend_row *rows, size_t count);

#endif
