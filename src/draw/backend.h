/* The drawing operations that each image format implements. */
#ifndef BE_DRAW_BACKEND_H
#define BE_DRAW_BACKEND_H

#include <math.h>

#include "draw/canvas.h"
#include "model/quad.h"

typedef struct be_backend {
    const char *extension;
    /* The surface, from the canvas's arena; NULL if memory runs out. */
    void *(*open)(be_canvas *canvas);
    /* The rectangle has integer coordinates inside the canvas. */
    void (*rect)(be_canvas *canvas, be_rect rect, be_color color);
    /* There is at least one point. */
    void (*polyline)(be_canvas *canvas, const be_point *points, size_t count, const be_pen *pen);
    /* The text is printable, and `at` is on its baseline. */
    void (*text)(be_canvas *canvas, be_point position, const char *text, const be_font_style *style);
    void (*finish)(be_canvas *canvas, be_string_buffer *file);
    /* Frees what the surface owns outside the arena. May be NULL. */
    void (*close)(be_canvas *canvas);
} be_backend;

extern const be_backend be_png_backend, be_svg_backend, be_pdf_backend;

/* Fails if the library that writes PDF is not installed. */
[[nodiscard]] bool be_check_pdf_support(boxeval_error *error);

/* NULL for an invalid `format`. */
const be_backend *be_get_backend(boxeval_plot_format format);

/* The unit vector along a line of text. */
static inline be_point be_get_text_direction(const be_font_style *style) {
    const be_direction direction = be_compute_direction(style->angle, BE_ANGLE_DEGREES);
    return (be_point){direction.cosine, -direction.sine};
}

#endif
