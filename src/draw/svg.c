/* The SVG backend. Text is written as <text> elements, so that it can be searched and edited. */
#include "base/escape.h"
#include "draw/backend.h"
#include "draw/number_format.h"

static void *open_svg(be_canvas *canvas) {
    return be_arena_alloc_zero(&canvas->arena, 1, sizeof(be_string_buffer));
}

static void append_length(be_string_buffer *svg, const char *prefix, double length) {
    be_string_append(svg, prefix);
    be_string_append_rounded(svg, length, 2);
}

static void append_rect(be_canvas *canvas, be_rect rect, be_color color) {
    be_string_appendf(canvas->surface,
                      "<rect x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\" fill=\"#%06x\" "
                      "shape-rendering=\"crispEdges\"/>\n",
                      rect.left, rect.top, be_rect_width(rect), be_rect_height(rect), color);
}

static void append_polyline(be_canvas *canvas, const be_point *points, size_t count, const be_pen *pen) {
    be_string_buffer *svg = canvas->surface;
    if (count == 1) {
        be_string_appendf(svg, "<circle cx=\"%.2f\" cy=\"%.2f\" r=\"%.2f\" fill=\"#%06x", points->x,
                          points->y, pen->width / 2, pen->color);
    } else {
        for (size_t i = 0; i < count; i++) {
            append_length(svg, i ? " " : "<polyline points=\"", points[i].x);
            append_length(svg, ",", points[i].y);
        }
        be_string_appendf(svg, "\" fill=\"none\" stroke=\"#%06x\" stroke-width=\"%.2f", pen->color,
                          pen->width);
        if (pen->gap > 0)
            be_string_appendf(svg, "\" stroke-dasharray=\"%.2f %.2f", pen->dash, pen->gap);
    }
    if (pen->transparency > 0)
        append_length(svg, "\" opacity=\"", 1 - pen->transparency);
    be_string_append(svg, "\"/>\n");
}

static void append_text(be_canvas *canvas, be_point position, const char *text, const be_font_style *style) {
    static const char *const anchors[] = {"start", "middle", "end"};
    be_string_buffer *svg = canvas->surface;
    be_string_appendf(svg, "<text x=\"%.1f\" y=\"%.1f\" font-size=\"%.2f\" fill=\"#%06x\" text-anchor=\"%s\"",
                      position.x, position.y, style->size, style->color, anchors[style->align]);
    if (style->angle != 0)
        be_string_appendf(svg, " transform=\"rotate(%g %.1f %.1f)\"", -style->angle, position.x, position.y);
    be_string_append(svg, ">");
    be_string_append_xml(svg, text);
    be_string_append(svg, "</text>\n");
}

static void finish_svg(be_canvas *canvas, be_string_buffer *file) {
    be_string_buffer *svg = canvas->surface;
    /* Verdana has nearly the widths of DejaVu Sans, with which the text was measured. */
    be_string_appendf(
        file,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
        "font-family=\"'DejaVu Sans', Verdana, sans-serif\" stroke-linecap=\"round\" "
        "stroke-linejoin=\"round\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n",
        canvas->width, canvas->height, canvas->width, canvas->height);
    be_string_append(file, be_string_get(svg));
    be_string_append(file, "</svg>\n");
    file->failed |= svg->failed;
    be_string_free(svg);
}

const be_backend be_svg_backend = {".svg",      open_svg,   append_rect, append_polyline,
                                   append_text, finish_svg, NULL};
