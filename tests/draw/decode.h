/* Decoding plots with independent decoders: stb_image for PNG, expat for SVG. Results stay valid until the
 * test ends; set free_decoded_images as the suite's .fini. */
#ifndef BE_TESTS_DRAW_DECODE_H
#define BE_TESTS_DRAW_DECODE_H

#include <criterion/criterion.h>

#include "draw/plots.h"

void free_decoded_images(void);

typedef struct png_image {
    int width, height;
    const uint8_t *pixels;
} png_image;

png_image png_decode(const be_string_buffer *file);
png_image png_render(const be_chart_type *type, const void *spec, boxeval_plot_options options);
be_color png_get_color(png_image png, double x, double y);
/* The box around all pixels of exactly this color. */
be_rect png_find_bounds(png_image png, be_color color);

/* The rectangle that a chart's grid spans. */
be_rect png_find_frame(png_image png);

typedef struct svg_element {
    const char *tag, *text;
    const char **attributes; /* name, value, ..., NULL */
} svg_element;

typedef struct svg_image {
    svg_element *elements;
    size_t count;
} svg_image;

/* Fails the test unless the file is well-formed. */
svg_image svg_decode(const be_string_buffer *file);
svg_image svg_render(const be_chart_type *type, const void *spec);
/* The first element with exactly this text, or NULL. */
const svg_element *svg_find_text(svg_image svg, const char *text);
/* The `skip`+1st element whose attribute has this value, or NULL. */
const svg_element *svg_find(svg_image svg, const char *attribute, const char *value, size_t skip);
const char *svg_get_attribute(const svg_element *element, const char *name);
double svg_get_number(const svg_element *element, const char *name);
be_rect svg_get_rect(const svg_element *element);
/* Reads up to `capacity` points of a polyline, and returns its point count. */
size_t svg_get_points(const svg_element *element, be_point *points, size_t capacity);

const char *csv_render(const be_chart_type *type, const void *spec);
const be_string_buffer *file_bytes(const char *path);

#endif
