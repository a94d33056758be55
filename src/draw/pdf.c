/* The PDF backend. cairo embeds a subset of each font, with the Unicode mapping that makes text searchable.
 */
#include <errno.h>

#include "draw/backend.h"
#include "draw/cairo_loader.h"
#include "draw/font.h"

/* A linked list of the faces that a page uses. */
typedef struct pdf_face {
    const void *glyph_face;
    cairo_font_face_t *face;
    struct pdf_face *next;
} pdf_face;

typedef struct pdf_page {
    be_cairo cairo;
    cairo_surface_t *surface;
    cairo_t *context;
    pdf_face *faces;
    be_string_buffer file;
} pdf_page;

bool be_check_pdf_support(boxeval_error *error) {
    return be_load_cairo(&(be_cairo){}, error);
}

static cairo_status_t append_bytes(void *file, const unsigned char *bytes, unsigned length) {
    be_string_append_bytes(file, bytes, length);
    return CAIRO_STATUS_SUCCESS;
}

static void close_font(void *font) {
    be_font_close(font);
}

/* cairo caches a face beyond the page's lifetime, so the face owns a font of its own. NULL if memory runs
 * out.
 */
static cairo_font_face_t *create_face(const be_cairo *cairo, const be_font *page_font,
                                      const void *glyph_face) {
    static const cairo_user_data_key_t owner_key = {};
    be_font *font = be_font_copy_face(page_font, glyph_face);
    if (!font)
        return NULL;
    cairo_font_face_t *face = cairo->ft_font_face_create_for_ft_face(be_font_get_default_face(font), 0);
    if (cairo->font_face_set_user_data(face, &owner_key, font, close_font) == CAIRO_STATUS_SUCCESS)
        return face;
    cairo->font_face_destroy(face);
    be_font_close(font);
    return NULL;
}

/* NULL if memory runs out. */
static cairo_font_face_t *get_face(be_canvas *canvas, const void *glyph_face) {
    pdf_page *page = canvas->surface;
    for (const pdf_face *entry = page->faces; entry; entry = entry->next)
        if (entry->glyph_face == glyph_face)
            return entry->face;
    pdf_face *entry = be_arena_alloc(&canvas->arena, 1, sizeof *entry);
    if (!entry)
        return NULL;
    *entry = (pdf_face){glyph_face, create_face(&page->cairo, canvas->font, glyph_face), page->faces};
    page->faces = entry;
    canvas->arena.failed |= !entry->face;
    return entry->face;
}

static void *open_page(be_canvas *canvas) {
    pdf_page *page = canvas->font ? be_arena_alloc_zero(&canvas->arena, 1, sizeof *page) : NULL;
    if (!page || !be_load_cairo(&page->cairo, &(boxeval_error){}))
        return NULL;
    const be_cairo *cairo = &page->cairo;
    errno = 0; /* for finish_page */
    const double scale = BE_FIGURE_WIDTH / canvas->width;
    page->surface = cairo->pdf_surface_create_for_stream(append_bytes, &page->file, BE_FIGURE_WIDTH,
                                                         scale * canvas->height);
    /* pdfTeX warns about a later version. An invalid date removes the current one, which varies by run. */
    cairo->pdf_surface_restrict_to_version(page->surface, CAIRO_PDF_VERSION_1_5);
    cairo->pdf_surface_set_metadata(page->surface, CAIRO_PDF_METADATA_CREATE_DATE, "none");
    page->context = cairo->create(page->surface);
    cairo->scale(page->context, scale, scale);
    cairo->set_line_cap(page->context, CAIRO_LINE_CAP_ROUND);
    cairo->set_line_join(page->context, CAIRO_LINE_JOIN_ROUND);
    return page;
}

static void set_color(const pdf_page *page, be_color color, double opacity) {
    page->cairo.set_source_rgba(page->context, (color >> 16) / 255.0, (color >> 8 & 0xff) / 255.0,
                                (color & 0xff) / 255.0, opacity);
}

static void fill_rect(be_canvas *canvas, be_rect rect, be_color color) {
    const pdf_page *page = canvas->surface;
    set_color(page, color, 1);
    page->cairo.rectangle(page->context, rect.left, rect.top, be_rect_width(rect), be_rect_height(rect));
    page->cairo.fill(page->context);
}

static void stroke_polyline(be_canvas *canvas, const be_point *points, size_t count, const be_pen *pen) {
    const pdf_page *page = canvas->surface;
    set_color(page, pen->color, 1 - pen->transparency);
    page->cairo.set_line_width(page->context, pen->width);
    page->cairo.set_dash(page->context, (const double[]){pen->dash, pen->gap}, pen->gap > 0 ? 2 : 0, 0);
    for (size_t i = 0; i < count; i++)
        page->cairo.line_to(page->context, points[i].x, points[i].y);
    if (count == 1) /* not every viewer draws the round caps of a line of length 0 */
        page->cairo.line_to(page->context, points->x + 0.02, points->y);
    page->cairo.stroke(page->context);
}

/* Shows consecutive glyphs of one face. `glyphs[count]` marks the end of their text. */
static void show_glyphs(be_canvas *canvas, const char *text, const be_glyph *glyphs, size_t count,
                        double size) {
    const pdf_page *page = canvas->surface;
    cairo_glyph_t *positions = be_arena_alloc(&canvas->arena, count, sizeof *positions);
    cairo_text_cluster_t *clusters = be_arena_alloc(&canvas->arena, count, sizeof *clusters);
    cairo_font_face_t *face = get_face(canvas, glyphs->face);
    if (!positions || !clusters || !face)
        return;
    for (size_t i = 0; i < count; i++) {
        positions[i] = (cairo_glyph_t){glyphs[i].index, glyphs[i].x * size, 0};
        clusters[i] = (cairo_text_cluster_t){(int)(glyphs[i + 1].offset - glyphs[i].offset), 1};
    }
    page->cairo.set_font_face(page->context, face);
    // NOLINTBEGIN(bugprone-invalid-enum-default-initialization): no flag is set
    page->cairo.show_text_glyphs(page->context, text + glyphs->offset,
                                 (int)(glyphs[count].offset - glyphs->offset), positions, (int)count,
                                 clusters, (int)count, (cairo_text_cluster_flags_t){});
    // NOLINTEND(bugprone-invalid-enum-default-initialization)
}

static void show_text(be_canvas *canvas, be_point position, const char *text, const be_font_style *style) {
    const pdf_page *page = canvas->surface;
    const be_glyph_run run = be_font_shape(canvas->font, text);
    page->cairo.save(page->context);
    set_color(page, style->color, 1);
    page->cairo.translate(page->context, position.x, position.y);
    page->cairo.rotate(page->context, -style->angle * M_PI / 180);
    page->cairo.translate(page->context, -run.width * style->size * style->align / 2, 0);
    page->cairo.set_font_size(page->context, style->size);
    for (size_t first = 0, end = 0; style->size > 0 && first < run.count; first = end) {
        while (end < run.count && run.glyphs[end].face == run.glyphs[first].face)
            end++;
        show_glyphs(canvas, text, run.glyphs + first, end - first, style->size);
    }
    page->cairo.restore(page->context);
}

static void finish_page(be_canvas *canvas, be_string_buffer *file) {
    pdf_page *page = canvas->surface;
    const be_cairo *cairo = &page->cairo;
    file->failed |= cairo->status(page->context) != CAIRO_STATUS_SUCCESS;
    cairo->destroy(page->context);
    cairo->surface_finish(page->surface);
    file->failed |= errno == ENOMEM; /* cairo can omit a font or other content and still report success */
    file->failed |= cairo->surface_status(page->surface) != CAIRO_STATUS_SUCCESS || page->file.failed;
    cairo->surface_destroy(page->surface);
    for (const pdf_face *entry = page->faces; entry; entry = entry->next)
        cairo->font_face_destroy(entry->face);
    be_string_append_bytes(file, be_string_get(&page->file), page->file.length);
    be_string_free(&page->file);
}

const be_backend be_pdf_backend = {".pdf",    open_page,   fill_rect, stroke_polyline,
                                   show_text, finish_page, NULL};
