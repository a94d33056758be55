#include <math.h>

#include "draw/decode.h"
#include "support/test_utils.h"

TestSuite(canvas, .fini = free_decoded_images);

static be_canvas open_canvas(boxeval_plot_format format) {
    be_canvas canvas;
    boxeval_error error;
    cr_assert(be_canvas_open(&canvas, &(boxeval_plot_options){format, 203, 200, 11, NULL}, &error));
    return canvas;
}

static png_image finish_png(be_canvas *canvas) {
    be_string_buffer file = {};
    boxeval_error error;
    cr_assert(be_canvas_finish(canvas, &file, &error));
    const png_image png = png_decode(&file);
    be_string_free(&file);
    return png;
}

/* The total black coverage, in pixels. */
static double measure_coverage(png_image png) {
    double sum = 0;
    for (int i = 0; i < png.width * png.height; i++)
        sum += 1 - png.pixels[3 * i] / 255.0;
    return sum;
}

static png_image render_text(const char *text, be_align align, double angle) {
    be_canvas canvas = open_canvas(BOXEVAL_PLOT_PNG);
    be_canvas_draw_text(&canvas, (be_point){100, 100}, text, &(be_font_style){0, 40, align, angle, 0});
    return finish_png(&canvas);
}

Test(canvas, a_rectangle_fills_whole_pixels) {
    be_canvas canvas = open_canvas(BOXEVAL_PLOT_PNG);
    be_canvas_fill_rect(&canvas, (be_rect){10.4, 20.6, 30.4, 40}, 0x123456);
    const png_image png = finish_png(&canvas);
    const be_rect box = png_find_bounds(png, 0x123456);
    cr_assert(png.width == 203 && png.height == 200);
    cr_assert(box.left == 10 && box.top == 21 && box.right == 30 && box.bottom == 40);
    cr_assert_eq(png_get_color(png, 9, 30), 0xffffff);
}

Test(canvas, a_line_has_the_area_of_its_capsule_at_any_angle) {
    uint64_t seed = 1;
    for (int i = 0; i < 24; i++) {
        const double angle = i * M_PI / 12, width = 3 + 9 * generate_random_fraction(&seed);
        const be_point from = {100 + generate_random_fraction(&seed), 100 + generate_random_fraction(&seed)};
        be_canvas canvas = open_canvas(BOXEVAL_PLOT_PNG);
        be_canvas_draw_line(&canvas, from, (be_point){from.x + 80 * cos(angle), from.y + 80 * sin(angle)},
                            &(be_pen){.width = width});
        const png_image png = finish_png(&canvas);
        cr_assert_float_eq(measure_coverage(png) / (80 * width + M_PI * width * width / 4), 1, 0.06);
        cr_assert_eq(png_get_color(png, from.x + 40 * cos(angle), from.y + 40 * sin(angle)), 0);
    }
}

Test(canvas, an_edge_through_a_pixel_half_covers_it) {
    be_canvas canvas = open_canvas(BOXEVAL_PLOT_PNG);
    be_canvas_draw_line(&canvas, (be_point){10, 50.5}, (be_point){90, 50.5}, &(be_pen){.width = 4});
    const png_image png = finish_png(&canvas);
    cr_assert_float_eq(png_get_color(png, 50, 48) & 0xff, 127.5, 2);
}

Test(canvas, a_transparent_line_is_no_darker_at_its_joins) {
    be_canvas canvas = open_canvas(BOXEVAL_PLOT_PNG);
    be_canvas_draw_polyline(&canvas, (be_point[]){{10, 50}, {50, 50}, {50, 90}}, 3,
                            &(be_pen){.width = 6, .transparency = 0.5});
    const png_image png = finish_png(&canvas);
    cr_assert(png_get_color(png, 30, 50) == 0x808080 && png_get_color(png, 50, 50) == 0x808080);
}

Test(canvas, dashes_keep_their_phase_across_joins) {
    be_canvas canvas = open_canvas(BOXEVAL_PLOT_PNG);
    be_canvas_draw_polyline(&canvas, (be_point[]){{0, 50}, {33, 50}, {47, 50}, {200, 50}}, 4,
                            &(be_pen){.width = 4, .dash = 10, .gap = 10});
    const png_image png = finish_png(&canvas);
    for (int x = 5; x < 200; x += 10)
        cr_assert_eq(png_get_color(png, x, 50), x % 20 == 5 ? 0 : 0xffffff, "at %d", x);
}

Test(canvas, drawing_past_the_right_edge_does_not_wrap_around) {
    be_canvas canvas = open_canvas(BOXEVAL_PLOT_PNG);
    be_canvas_draw_line(&canvas, (be_point){200, -500}, (be_point){204, 900}, &(be_pen){.width = 9});
    be_canvas_fill_rect(&canvas, (be_rect){190, -5, 400, 400}, 0);
    be_canvas_draw_text(&canvas, (be_point){190, 199}, "WWW", &(be_font_style){.size = 40});
    cr_assert_eq(png_find_bounds(finish_png(&canvas), 0).left, 190);
}

/* DejaVu Sans has capitals 1493 units high in an em of 2048: 29 pixels here. */
Test(canvas, text_is_aligned_to_its_anchor) {
    const be_rect middle = png_find_bounds(render_text("HIH", BE_ALIGN_MIDDLE, 0), 0);
    cr_assert_float_eq((middle.left + middle.right) / 2, 100, 1);
    cr_assert_float_eq((middle.top + middle.bottom) / 2, 100, 1);
    cr_assert_float_eq(be_rect_height(middle), 29, 1);
    cr_assert_float_eq(png_find_bounds(render_text("HIH", BE_ALIGN_END, 0), 0).right, 96, 1);
    const be_rect vertical = png_find_bounds(render_text("HIH", BE_ALIGN_START, 90), 0);
    cr_assert_float_eq(vertical.bottom, 96, 1);
    cr_assert_float_eq(be_rect_width(vertical), 29, 1);
}

/* Missing glyphs would all be the same .notdef glyph. The Chinese ones need fonts-wqy-microhei. */
Test(canvas, other_scripts_have_distinct_glyphs) {
    const char *const texts[] = {"\xf4\x8f\xbf\xbd", "é", "ж", "я", "猫", "狗"};
    double areas[BE_COUNT(texts)];
    for (size_t i = 0; i < BE_COUNT(texts); i++) {
        areas[i] = measure_coverage(render_text(texts[i], BE_ALIGN_START, 0));
        cr_assert_gt(areas[i], 50);
        for (size_t j = 0; j < i; j++)
            cr_assert_neq(areas[i], areas[j], "%s looks like %s", texts[i], texts[j]);
    }
}

Test(canvas, svg_escapes_markup_and_invalid_bytes) {
    be_canvas canvas = open_canvas(BOXEVAL_PLOT_SVG);
    be_canvas_draw_text(&canvas, (be_point){0, 0}, "</text><b a=\"'\">&\x01\xff",
                        &(be_font_style){.size = 9});
    be_string_buffer file = {};
    boxeval_error error;
    cr_assert(be_canvas_finish(&canvas, &file, &error));
    cr_assert(svg_find_text(svg_decode(&file), "</text><b a=\"'\">&??"));
    be_string_free(&file);
}
