/* The pens and sizes that all charts share. */
#ifndef BE_DRAW_THEME_H
#define BE_DRAW_THEME_H

#include "draw/canvas.h"

#define BE_SMALL_FONT_SCALE 0.9 /* of the canvas's em: ticks and legends */
#define BE_HAIRLINE_WIDTH 0.6   /* points */

/* The pen of series `index`, `points` wide. Even indices below 6 are cool colors and odd ones warm; from
 * index 7, the colors repeat with dashes, then dots. */
be_pen be_get_series_pen(const be_canvas *canvas, size_t index, double points);
/* For diagonals and other reference lines. */
be_pen be_get_guide_pen(const be_canvas *canvas);
/* A ringed dot, visible on a line of any color. */
void be_draw_marker(be_canvas *canvas, be_point position, double radius, be_color color);
/* From nearly the background at 0 to the blue with the most contrast at 1. */
be_color be_get_heat_color(const be_canvas *canvas, double fraction);

#endif
