#include "draw/label.h"

#include <string.h>
#include <utf8proc.h>

#include "base/escape.h"
#include "draw/font.h"

#define ELLIPSIS "…"
#define WIDTH_TOLERANCE 1e-6 /* ems: text always fits a width computed from its own */

static const char *copy_string(be_canvas *canvas, const char *bytes, size_t length) {
    const char *copy = be_arena_copy_string(&canvas->arena, bytes, length);
    return copy ? copy : "";
}

static const char *sanitize_text(be_canvas *canvas, const char *text) {
    be_string_buffer printable = {};
    be_string_append_printable(&printable, text ? text : "");
    char *composed = (char *)utf8proc_NFC((const uint8_t *)be_string_get(&printable));
    canvas->arena.failed |= printable.failed || !composed;
    const char *copy = composed ? copy_string(canvas, composed, strlen(composed)) : "";
    free(composed);
    be_string_free(&printable);
    return copy;
}

double be_label_measure_width(be_canvas *canvas, const char *text) {
    return be_font_shape(canvas->font, sanitize_text(canvas, text)).width;
}

static size_t count_fitting_glyphs(be_glyph_run run, double ems) {
    size_t count = 0;
    while (count < run.count && run.glyphs[count + 1].x <= ems + WIDTH_TOLERANCE)
        count++;
    return count;
}

/* Both ends are kept, since long names often differ only in the last word. */
static const char *elide_middle(be_canvas *canvas, const char *text, double ems) {
    const double available = ems - be_font_shape(canvas->font, ELLIPSIS).width;
    const be_glyph_run run = be_font_shape(canvas->font, text);
    const be_glyph *head_end = &run.glyphs[count_fitting_glyphs(run, 0.55 * available)],
                   *tail = &run.glyphs[run.count];
    while (tail > head_end && head_end->x + run.width - tail[-1].x <= available)
        tail--;
    be_string_buffer joined = {};
    be_string_appendf(&joined, "%.*s" ELLIPSIS "%s", (int)head_end->offset, text, text + tail->offset);
    canvas->arena.failed |= joined.failed;
    const char *copy = copy_string(canvas, be_string_get(&joined), joined.length);
    be_string_free(&joined);
    return copy;
}

const char *be_label_fit(be_canvas *canvas, const char *text, const be_font_style *style) {
    const double ems = style->max_width / style->size;
    text = sanitize_text(canvas, text);
    const bool fits =
        style->max_width == 0 || be_font_shape(canvas->font, text).width <= ems + WIDTH_TOLERANCE;
    return fits ? text : elide_middle(canvas, text, ems);
}

/* The length of the first line, in bytes. */
static size_t get_line_length(be_canvas *canvas, const char *text, double ems) {
    const be_glyph_run run = be_font_shape(canvas->font, text);
    const size_t count = count_fitting_glyphs(run, ems), max_length = run.glyphs[count].offset;
    for (size_t end = max_length; count < run.count && end > max_length / 2; end--)
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): glyph offsets lie within `text`
        if (text[end] == ' ' || strchr("_-/,", text[end - 1]))
            return end;
    return max_length;
}

size_t be_label_wrap(be_canvas *canvas, const char *text, double ems, const char **lines, size_t max_lines) {
    size_t count = 0;
    text = sanitize_text(canvas, text);
    do {
        const size_t length = count + 1 < max_lines ? get_line_length(canvas, text, ems) : strlen(text);
        lines[count++] = copy_string(canvas, text, length);
        text += length + strspn(text + length, " ");
    } while (*text);
    return count;
}
