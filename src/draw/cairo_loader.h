/* The functions of cairo that the PDF backend calls. Linking cairo would load it and the X11 libraries at
 * every start, so only a static executable does; otherwise it is loaded for the first PDF. */
#ifndef BE_DRAW_CAIRO_LOADER_H
#define BE_DRAW_CAIRO_LOADER_H

#include <boxeval/common.h>
#include <cairo-ft.h>
#include <cairo-pdf.h>

// clang-format off
#define BE_CAIRO_FUNCTIONS(X) \
    X(create) X(destroy) X(fill) X(font_face_destroy) X(font_face_set_user_data) \
    X(ft_font_face_create_for_ft_face) X(line_to) \
    X(pdf_surface_create_for_stream) X(pdf_surface_restrict_to_version) X(pdf_surface_set_metadata) \
    X(rectangle) X(restore) X(rotate) X(save) X(scale) X(set_dash) X(set_font_face) X(set_font_size) \
    X(set_line_cap) X(set_line_join) X(set_line_width) X(set_source_rgba) X(show_text_glyphs) X(status) \
    X(stroke) X(surface_destroy) X(surface_finish) X(surface_status) X(translate)
// clang-format on

typedef struct be_cairo {
#define BE_DECLARE_CAIRO_FUNCTION(name) typeof(cairo_##name) *name; // NOLINT(bugprone-macro-parentheses)
    BE_CAIRO_FUNCTIONS(BE_DECLARE_CAIRO_FUNCTION)
} be_cairo;

[[nodiscard]] bool be_load_cairo(be_cairo *cairo, boxeval_error *error);

#endif
