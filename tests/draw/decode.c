#include "draw/decode.h"

#include <expat.h>
#include <math.h>

#include "base/source.h"
#include "draw/theme.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#pragma GCC diagnostic ignored "-Wunused-function"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif
#include <stb/stb_image.h>

#define MAX_ELEMENTS 20000

static be_arena arena;

void free_decoded_images(void) {
    be_arena_free(&arena);
}

static char *copy_bytes(const void *bytes, size_t length) {
    char *copy = be_arena_copy_string(&arena, bytes, length);
    cr_assert(copy);
    return copy;
}

static be_string_buffer render_plot(const be_chart_type *type, const void *spec,
                                    const boxeval_plot_options *options) {
    be_string_buffer file = {};
    boxeval_error error;
    cr_assert(be_render_plot(&(be_plot){"plot", "Title", "Subtitle", type, spec}, options, &file, &error));
    return file;
}

png_image png_decode(const be_string_buffer *file) {
    png_image png = {};
    uint8_t *pixels = stbi_load_from_memory((const uint8_t *)file->bytes, (int)file->length, &png.width,
                                            &png.height, NULL, 3);
    cr_assert(pixels);
    png.pixels = (const uint8_t *)copy_bytes(pixels, 3 * (size_t)png.width * (size_t)png.height);
    free(pixels);
    return png;
}

png_image png_render(const be_chart_type *type, const void *spec, boxeval_plot_options options) {
    be_string_buffer file = render_plot(type, spec, &options);
    const png_image png = png_decode(&file);
    be_string_free(&file);
    return png;
}

be_color png_get_color(png_image png, double x, double y) {
    const uint8_t *pixel = png.pixels + 3 * ((int)y * png.width + (int)x);
    return (be_color)(pixel[0] << 16 | pixel[1] << 8 | pixel[2]);
}

be_rect png_find_bounds(png_image png, be_color color) {
    be_rect box = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (int y = 0; y < png.height; y++)
        for (int x = 0; x < png.width; x++)
            if (png_get_color(png, x, y) == color)
                box = (be_rect){fmin(box.left, x), fmin(box.top, y), fmax(box.right, x + 1), y + 1};
    return box;
}

/* Text has the grid's color in isolated pixels, but never in a long run. */
be_rect png_find_frame(png_image png) {
    be_rect box = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (int y = 0; y < png.height; y++) {
        for (int x = 0, run = 0; x < png.width; x++) {
            run = png_get_color(png, x, y) == BE_GRID_COLOR ? run + 1 : 0;
            if (run > 50)
                box = (be_rect){fmin(box.left, x - run), fmin(box.top, y), fmax(box.right, x), y};
        }
    }
    /* The x axis covers the lowest grid line. */
    while (png_get_color(png, box.left + 10, box.bottom) != BE_SECONDARY_COLOR && box.bottom < png.height - 1)
        box.bottom++;
    return box;
}

static void start_element(void *user, const char *tag, const char **attributes) {
    svg_image *svg = user;
    size_t count = 0;
    while (attributes[count])
        count++;
    const char **copies = be_arena_alloc_zero(&arena, count + 1, sizeof *copies);
    if (!copies || svg->count == MAX_ELEMENTS)
        abort();
    for (size_t i = 0; i < count; i++)
        copies[i] = be_arena_copy_string(&arena, attributes[i], strlen(attributes[i]));
    svg->elements[svg->count++] = (svg_element){be_arena_copy_string(&arena, tag, strlen(tag)), "", copies};
}

static void add_characters(void *user, const char *characters, int length) {
    const svg_image *svg = user;
    svg_element *element = &svg->elements[svg->count - 1];
    char joined[8192];
    if (*characters != '\n')
        element->text =
            copy_bytes(joined, be_format(joined, sizeof joined, "%s%.*s", element->text, length, characters));
}

svg_image svg_decode(const be_string_buffer *file) {
    svg_image svg = {be_arena_alloc(&arena, MAX_ELEMENTS, sizeof *svg.elements), 0};
    XML_Parser parser = XML_ParserCreate("UTF-8");
    XML_SetUserData(parser, &svg);
    XML_SetStartElementHandler(parser, start_element);
    XML_SetCharacterDataHandler(parser, add_characters);
    cr_assert_eq(XML_Parse(parser, file->bytes, (int)file->length, true), XML_STATUS_OK);
    XML_ParserFree(parser);
    cr_assert(!strstr(file->bytes, "nan") && !strstr(file->bytes, "inf"));
    return svg;
}

svg_image svg_render(const be_chart_type *type, const void *spec) {
    be_string_buffer file = render_plot(type, spec, &(boxeval_plot_options){.format = BOXEVAL_PLOT_SVG});
    const svg_image svg = svg_decode(&file);
    be_string_free(&file);
    return svg;
}

const svg_element *svg_find_text(svg_image svg, const char *text) {
    for (size_t i = 0; i < svg.count; i++)
        if (strcmp(svg.elements[i].text, text) == 0)
            return &svg.elements[i];
    return NULL;
}

const svg_element *svg_find(svg_image svg, const char *attribute, const char *value, size_t skip) {
    for (size_t i = 0; i < svg.count; i++)
        if (strcmp(svg_get_attribute(&svg.elements[i], attribute), value) == 0 && !skip--)
            return &svg.elements[i];
    return NULL;
}

const char *svg_get_attribute(const svg_element *element, const char *name) {
    if (!element) {
        cr_assert_fail("no element to read %s from", name);
        return "";
    }
    for (const char **cursor = element->attributes; *cursor; cursor += 2)
        if (strcmp(*cursor, name) == 0)
            return cursor[1];
    return "";
}

double svg_get_number(const svg_element *element, const char *name) {
    const char *text = svg_get_attribute(element, name);
    cr_assert(*text, "no %s", name);
    return strtod(text, NULL);
}

be_rect svg_get_rect(const svg_element *element) {
    const double x = svg_get_number(element, "x"), y = svg_get_number(element, "y");
    return (be_rect){x, y, x + svg_get_number(element, "width"), y + svg_get_number(element, "height")};
}

size_t svg_get_points(const svg_element *element, be_point *points, size_t capacity) {
    size_t count = 0;
    for (char *cursor = (char *)svg_get_attribute(element, "points"); *cursor; count++) {
        const double x = strtod(cursor, &cursor), y = strtod(cursor + 1, &cursor);
        if (count < capacity)
            points[count] = (be_point){x, y};
    }
    return count;
}

const char *csv_render(const be_chart_type *type, const void *spec) {
    be_string_buffer csv = {};
    type->write_csv(&csv, spec);
    const char *copy = copy_bytes(csv.bytes, csv.length);
    be_string_free(&csv);
    return copy;
}

const be_string_buffer *file_bytes(const char *path) {
    be_window window = {};
    boxeval_error error;
    be_string_buffer *file = be_arena_alloc_zero(&arena, 1, sizeof *file);
    cr_assert(be_read_file(&window, path, &error), "%s", error.message);
    *file = (be_string_buffer){.bytes = copy_bytes(window.bytes, window.length), .length = window.length};
    be_window_free(&window);
    return file;
}
