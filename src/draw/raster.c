/* The PNG backend: anti-aliased drawing into pixels, through a display list. */
#include <math.h>
#include <string.h>

#include "draw/backend.h"
#include "draw/display_list.h"
#include "draw/png.h"
#include "draw/png_stream.h"

constexpr uint32_t SEGMENTS_PER_COMMAND = 16;
/* The kernel visits a segment's bounding box, so a diagonal is split until a side of that is this short. */
constexpr double MAX_DIAGONAL_PIXELS = 6;
constexpr int MAX_DIAGONAL_PARTS = 1 << 14;
/* Up to this size an image is compressed whole, which takes longer and makes the file a quarter smaller. */
constexpr size_t MAX_BUFFERED_PIXELS = 1 << 20;

static void *open_raster(be_canvas *canvas) {
    return be_arena_alloc_zero(&canvas->arena, 1, sizeof(be_display_list));
}

static void close_raster(be_canvas *canvas) {
    const be_display_list *list = canvas->surface;
    free(list->commands);
    free(list->segments);
}

static void add_command(be_canvas *canvas, be_command command) {
    be_display_list *list = canvas->surface;
    if (BE_RESERVE(list->commands, list->command_capacity, list->command_count + 1))
        list->commands[list->command_count++] = command;
    else
        canvas->arena.failed = true;
}

static void fill_rect(be_canvas *canvas, be_rect rect, be_color color) {
    add_command(canvas, (be_command){(int)rect.top, (int)rect.bottom, BE_COMMAND_RECT, color,
                                     .rect = {(int)rect.left, (int)rect.right}});
}

typedef struct polyline_stroke {
    be_canvas *canvas;
    be_command batch; /* the BE_COMMAND_COVER that is being filled */
    be_command paint;
} polyline_stroke;

static void flush_batch(polyline_stroke *stroke) {
    be_command *batch = &stroke->batch;
    if (batch->cover.count)
        add_command(stroke->canvas, *batch);
    stroke->paint.top = BE_MIN(stroke->paint.top, batch->top);
    stroke->paint.bottom = BE_MAX(stroke->paint.bottom, batch->bottom);
    batch->top = stroke->canvas->height;
    batch->bottom = 0;
    batch->cover.first += batch->cover.count;
    batch->cover.count = 0;
}

static void add_segment(polyline_stroke *stroke, be_segment segment) {
    be_canvas *canvas = stroke->canvas;
    be_display_list *list = canvas->surface;
    be_command *batch = &stroke->batch;
    const float end_y = segment.y + segment.dy, margin = batch->cover.max_distance;
    const int top = be_get_next_pixel(BE_MIN(segment.y, end_y) - margin, 0, canvas->height),
              bottom = be_get_next_pixel(BE_MAX(segment.y, end_y) + margin, 0, canvas->height);
    if (top >= bottom)
        return;
    if (list->segment_count == UINT32_MAX ||
        !BE_RESERVE(list->segments, list->segment_capacity, list->segment_count + 1)) {
        canvas->arena.failed = true;
        return;
    }
    list->segments[list->segment_count++] = segment;
    batch->top = BE_MIN(batch->top, top);
    batch->bottom = BE_MAX(batch->bottom, bottom);
    if (++batch->cover.count == SEGMENTS_PER_COMMAND)
        flush_batch(stroke);
}

static void add_line(polyline_stroke *stroke, be_point from, be_point to) {
    const double dx = to.x - from.x, dy = to.y - from.y;
    const double split_count = BE_MIN(fabs(dx), fabs(dy)) * (1 / MAX_DIAGONAL_PIXELS);
    if (!(split_count < MAX_DIAGONAL_PARTS))
        return;
    const int part_count = 1 + (int)split_count;
    const be_point step = {dx / part_count, dy / part_count};
    for (int i = 0; i < part_count; i++)
        add_segment(stroke, (be_segment){(float)(from.x + i * step.x), (float)(from.y + i * step.y),
                                         (float)step.x, (float)step.y});
}

static double clamp_to_unit(double value) {
    return value > 0 ? value < 1 ? value : 1 : 0;
}

/* Adds the dashes on one segment. `phase` is its offset in the dash pattern; returns the next segment's. */
static double add_dashes(polyline_stroke *stroke, be_point from, be_point to, const be_pen *pen,
                         double phase) {
    const double length = be_compute_distance(from, to), period = pen->dash + pen->gap;
    for (int dash = 0; length > 0 && dash * period - phase < length; dash++) {
        const double start = dash * period - phase, end = start + pen->dash;
        if (end >= 0)
            add_line(stroke, be_interpolate_point(from, to, clamp_to_unit(start / length)),
                     be_interpolate_point(from, to, clamp_to_unit(end / length)));
    }
    return fmod(phase + length, period);
}

static void stroke_polyline(be_canvas *canvas, const be_point *points, size_t count, const be_pen *pen) {
    const be_display_list *list = canvas->surface;
    const double width = fmax(pen->width, 1); /* a thinner line is drawn with lower opacity instead */
    const double radius = width / 2;
    polyline_stroke stroke = {
        canvas,
        {canvas->height, 0, BE_COMMAND_COVER,
         .cover = {(uint32_t)list->segment_count, 0, (float)radius, (float)sqrt(radius * radius + radius)}},
        {canvas->height, 0, BE_COMMAND_PAINT, pen->color,
         .opacity = (float)((1 - pen->transparency) * pen->width / width)}};
    double phase = 0;
    add_line(&stroke, points[0], points[0]);
    for (size_t i = 1; i < count; i++) {
        if (pen->gap > 0)
            phase = add_dashes(&stroke, points[i - 1], points[i], pen, phase);
        else
            add_line(&stroke, points[i - 1], points[i]);
    }
    flush_batch(&stroke);
    add_command(canvas, stroke.paint);
}

static void paint_text(be_canvas *canvas, be_point position, const char *text, const be_font_style *style) {
    const be_glyph_run run = be_font_shape(canvas->font, text);
    const be_point direction = be_get_text_direction(style);
    const be_point em = {direction.x * style->size, direction.y * style->size};
    const double align_offset = run.width * style->align / 2;
    /* A baseline on a pixel's edge keeps the letters sharp. */
    const be_point origin = {round(position.x - align_offset * em.x),
                             round(position.y - align_offset * em.y)};
    for (const be_glyph *glyph = run.glyphs; glyph < run.glyphs + run.count; glyph++) {
        const be_point start = {origin.x + glyph->x * em.x, origin.y + glyph->x * em.y},
                       pixel = {floor(start.x), floor(start.y)};
        const be_glyph_mask *mask =
            be_font_render_glyph(canvas->font, glyph, (be_point){start.x - pixel.x, start.y - pixel.y}, em);
        if (!mask)
            continue;
        const int top = (int)pixel.y + mask->top;
        add_command(canvas, (be_command){top, top + mask->height, BE_COMMAND_GLYPH, style->color,
                                         .glyph = {mask, (int)pixel.x + mask->left}});
    }
}

/* The strip is empty, and above the first row. Its `pixels` are preceded by a row of zeros, with padding. */
static bool open_strip(be_strip *strip, be_canvas *canvas) {
    const int pitch = ((canvas->width - 1) / BE_PIXEL_PADDING + 2) * BE_PIXEL_PADDING;
    const size_t area = (size_t)pitch * BE_STRIP_HEIGHT, alignment = BE_PIXEL_PADDING * sizeof(be_color);
    const size_t prefix_count = (size_t)pitch + BE_PIXEL_PADDING;
    char *block =
        be_arena_alloc_zero(&canvas->arena, (prefix_count + 2 * area) * sizeof(be_color) + alignment, 1);
    /* The narrowest vector has 4 pixels. */
    uint32_t *covered = be_arena_alloc(&canvas->arena, area / 4 + 1, sizeof *covered);
    if (canvas->arena.failed)
        return false;
    be_color *pixels = (be_color *)(block + -(uintptr_t)block % alignment) + prefix_count;
    *strip = (be_strip){0, 0, canvas->width, pitch, pixels, (float *)(pixels + area), covered};
    return true;
}

/* False after the last row. */
static bool advance_strip(be_strip *strip, const be_canvas *canvas) {
    strip->top = strip->bottom;
    strip->bottom = BE_MIN(strip->top + BE_STRIP_HEIGHT, canvas->height);
    return strip->top < strip->bottom;
}

static be_color *get_strip_row(const be_strip *strip, int y) {
    return strip->pixels + (ptrdiff_t)(y - strip->top) * strip->pitch;
}

void be_canvas_rasterize(be_canvas *canvas, uint8_t *pixels) {
    const size_t width = (size_t)canvas->width;
    be_strip strip;
    if (!open_strip(&strip, canvas))
        return;
    while (advance_strip(&strip, canvas)) {
        for (int y = strip.top; y < strip.bottom; y++) {
            const uint8_t *source = pixels + 3 * width * (size_t)y;
            be_color *row = get_strip_row(&strip, y);
            for (size_t x = 0; x < width; x++, source += 3)
                row[x] = (be_color)(source[0] << 16 | source[1] << 8 | source[2]);
        }
        BE_CHOOSE_KERNEL(be_rasterize_strip, canvas->isa)(canvas->surface, &strip);
        for (int y = strip.top; y < strip.bottom; y++) {
            uint8_t *target = pixels + 3 * width * (size_t)y;
            const be_color *row = get_strip_row(&strip, y);
            for (size_t x = 0; x < width; x++, target += 3) {
                const be_color color = row[x];
                target[0] = (uint8_t)(color >> 16);
                target[1] = (uint8_t)(color >> 8);
                target[2] = (uint8_t)color;
            }
        }
    }
}

static void encode_buffered(be_canvas *canvas, be_string_buffer *file) {
    const size_t size = 3 * (size_t)canvas->width * (size_t)canvas->height;
    uint8_t *pixels = be_arena_alloc(&canvas->arena, size, 1);
    if (!pixels)
        return;
    be_canvas_rasterize(canvas, memset(pixels, 0xff, size));
    be_string_append_png(file, pixels, canvas->width, canvas->height);
}

static void encode_strips(be_canvas *canvas, be_string_buffer *file) {
    be_strip strip;
    be_png_stream stream;
    if (!open_strip(&strip, canvas) ||
        !be_png_stream_open(&stream, file, canvas->width, canvas->height, &canvas->arena))
        return;
    const size_t row_size = (size_t)strip.pitch * sizeof(be_color);
    while (advance_strip(&strip, canvas)) {
        memset(strip.pixels, 0xff, BE_STRIP_HEIGHT * row_size);
        BE_CHOOSE_KERNEL(be_rasterize_strip, canvas->isa)(canvas->surface, &strip);
        for (int y = strip.top; y < strip.bottom; y++)
            BE_CHOOSE_KERNEL(be_png_stream_add_row, canvas->isa)
        (&stream, get_strip_row(&strip, y), get_strip_row(&strip, y - 1));
        memcpy(get_strip_row(&strip, strip.top - 1), get_strip_row(&strip, strip.bottom - 1), row_size);
    }
    be_png_stream_finish(&stream);
}

static void finish_raster(be_canvas *canvas, be_string_buffer *file) {
    const bool is_small = (size_t)canvas->width * (size_t)canvas->height <= MAX_BUFFERED_PIXELS;
    (is_small ? encode_buffered : encode_strips)(canvas, file);
}

const be_backend be_png_backend = {".png",     open_raster,   fill_rect,   stroke_polyline,
                                   paint_text, finish_raster, close_raster};
