/* Measuring, eliding and wrapping user-supplied text. The canvas owns the results. */
#ifndef BE_DRAW_LABEL_H
#define BE_DRAW_LABEL_H

#include "draw/canvas.h"

/* The width in ems. Here and below, NULL is empty text. */
double be_label_measure_width(be_canvas *canvas, const char *text);

/* The text as it is drawn: printable, in NFC, and no wider than `style->max_width`. */
const char *be_label_fit(be_canvas *canvas, const char *text, const be_font_style *style);

/* Wraps text into at most `max_lines` lines of `ems`, between words if possible, and returns the line count.
 * The last line contains the remainder. */
size_t be_label_wrap(be_canvas *canvas, const char *text, double ems, const char **lines, size_t max_lines);

#endif
