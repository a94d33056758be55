/* Drawing a curve of any length inside a frame, dropping points that make no visible difference. */
#ifndef BE_DRAW_TRACE_H
#define BE_DRAW_TRACE_H

#include "draw/axes.h"

typedef enum be_step_mode {
    BE_STEPS_NONE,   /* straight from point to point */
    BE_STEPS_AFTER,  /* y is constant until the next x: miss rate over FPPI */
    BE_STEPS_BEFORE, /* y is constant from the previous x: precision over recall */
} be_step_mode;

/* NaN breaks the line. The line is clipped to the axes. */
void be_draw_curve(be_canvas *canvas, const be_frame *frame, const double *x, const double *y, size_t count,
                   be_step_mode steps, const be_pen *pen);

#endif
