#include <math.h>
#include <unistd.h>

#include "base/limits.h"
#include "charts/reliability.h"
#include "draw/bar_chart.h"
#include "draw/decode.h"
#include "draw/heat_map.h"
#include "draw/line_chart.h"
#include "support/test_utils.h"

#define MAX_ROWS 60

static void tear_down(void) {
    free_decoded_images();
    remove_test_directory();
}

TestSuite(plots, .init = enter_test_directory, .fini = tear_down);

static void expect_rejected(boxeval_plot_options options, const char *option) {
    const be_runtime runtime = {.threads = 1};
    const be_plot plot = {"plot", "", NULL, &be_bar_chart_type, &(be_bar_chart){.count = 0}};
    boxeval_error error;
    cr_assert(!be_write_plots(&plot, 1, "out", &options, &runtime, &error));
    cr_assert(error.status == BOXEVAL_ERROR_USAGE && strstr(error.message, option), "%s", error.message);
    cr_assert_neq(access("out", F_OK), 0);
}

Test(plots, options_outside_their_limits_are_rejected) {
    static char title[BE_MAX_NAME_BYTES + 2];
    boxeval_error error;
    cr_assert(be_check_plot_options(NULL, &error));
    cr_assert(be_check_plot_options(&(boxeval_plot_options){.width = 200, .height = 10000, .font_size = 30},
                                    &error));
    expect_rejected((boxeval_plot_options){.width = 199}, "--plot-size");
    expect_rejected((boxeval_plot_options){.height = 10001}, "--plot-size");
    expect_rejected((boxeval_plot_options){.height = -1}, "--plot-size");
    expect_rejected((boxeval_plot_options){.font_size = 3.9}, "--plot-font-size");
    expect_rejected((boxeval_plot_options){.font_size = 31}, "--plot-font-size");
    expect_rejected((boxeval_plot_options){.font_size = NAN}, "--plot-font-size");
    expect_rejected((boxeval_plot_options){.format = 3}, "--plot-format");
    expect_rejected((boxeval_plot_options){.title = memset(title, 'a', sizeof title - 1)}, "--plot-title");
}

static svg_image write_and_decode(boxeval_plot_options options) {
    const be_plot plot = {"plot", "Own", "Below", &be_line_chart_type,
                          &(be_line_chart){.x = {.label = "Across"}}};
    boxeval_error error;
    options.format = BOXEVAL_PLOT_SVG;
    cr_assert(be_write_plots(&plot, 1, "new/directory", &options, &(be_runtime){.threads = 2}, &error));
    return svg_decode(file_bytes("new/directory/plot.svg"));
}

Test(plots, options_are_applied) {
    svg_image svg = write_and_decode((boxeval_plot_options){});
    cr_assert(svg_find_text(svg, "Own") && svg_find_text(svg, "Below"));
    cr_assert_str_eq(svg_get_attribute(svg.elements, "viewBox"), "0 0 2250 1500");
    cr_assert_float_eq(svg_get_number(svg_find_text(svg, "Across"), "font-size"), 11 * 250 / 72.0, 0.01);

    svg = write_and_decode(
        (boxeval_plot_options){.width = 900, .height = 700, .font_size = 18, .title = "A & B"});
    cr_assert(svg_find_text(svg, "A & B") && !svg_find_text(svg, "Own"));
    cr_assert_str_eq(svg_get_attribute(svg.elements, "viewBox"), "0 0 900 700");
    cr_assert_float_eq(svg_get_number(svg_find_text(svg, "Across"), "font-size"), 18 * 100 / 72.0, 0.01);

    svg = write_and_decode((boxeval_plot_options){.title = ""});
    cr_assert(!svg_find_text(svg, "Own") && !svg_find_text(svg, "Below"));
}

Test(plots, a_failed_write_names_the_file) {
    const be_plot plot = {"plot", "", NULL, &be_bar_chart_type, &(be_bar_chart){.count = 0}};
    boxeval_error error;
    cr_assert(!be_write_plots(&plot, 1, write_text_file("file", ""),
                              &(boxeval_plot_options){.width = 200, .height = 200},
                              &(be_runtime){.threads = 2}, &error));
    cr_assert(error.status == BOXEVAL_ERROR_SYSTEM && strstr(error.message, "file/plot.png"), "%s",
              error.message);
}

static bool has_white_border(png_image png) {
    for (int y = 0; y < png.height; y++)
        for (int x = 0; x < png.width; x += y && y < png.height - 1 ? png.width - 1 : 1)
            if (png_get_color(png, x, y) != 0xffffff)
                return false;
    return true;
}

Test(plots, nothing_overflows_the_image_at_any_shape_or_font_size) {
    static const char *const words[] = {
        "", "cat", "traffic light", "велосипед",
        "a very long name that somebody typed into the labelling tool, variant B"};
    uint64_t seed = 1;
    for (int iteration = 0; iteration < 40; iteration++) {
        const size_t count = iteration % 4 ? generate_random_index(&seed, MAX_ROWS) : (size_t)iteration / 4;
        const double scale = pow(10, iteration % 7 - 2);
        const char *names[MAX_ROWS];
        double values[MAX_ROWS];
        be_bar bars[MAX_ROWS];
        be_series series[MAX_ROWS];
        be_heat_cell cells[MAX_ROWS];
        for (uint32_t i = 0; i < count; i++) {
            names[i] = words[generate_random_index(&seed, BE_COUNT(words) - iteration % 2)];
            values[i] = (generate_random_fraction(&seed) - 0.3) * scale;
            bars[i] = (be_bar){names[i], values[i], values[i] - scale, values[i] + scale};
            series[i] =
                (be_series){.name = names[i], .value_label = "0.123", .x = values, .y = values, .count = i};
            cells[i] = (be_heat_cell){i, (uint32_t)generate_random_index(&seed, count), (size_t)(scale * i)};
        }
        const be_axis axis = {.label = "False positives per image", .log = iteration % 3 == 0};
        const struct {
            const be_chart_type *type;
            const void *spec;
        } charts[] = {
            {&be_line_chart_type,
             &(be_line_chart){.x = axis, .y = axis, .series = series, .series_count = count}},
            {&be_bar_chart_type, &(be_bar_chart){.axis = {.label = axis.label},
                                                 .bars = bars,
                                                 .count = count,
                                                 .has_intervals = iteration % 3,
                                                 .reference_name = "all classes"}},
            {&be_heat_map_type,
             &(be_heat_map){names, count, count && iteration % 3, cells, count, iteration % 2}},
            {&be_reliability_chart_type,
             &(be_reliability_chart){&(be_reliability_bin){0.9, 1, count, 1, 1}, 1}},
        };
        const boxeval_plot_options options = {.width = 200 + (int)generate_random_index(&seed, 400),
                                              .height = 200 + (int)generate_random_index(&seed, 200),
                                              .font_size = 4 + 26 * generate_random_fraction(&seed),
                                              .title = iteration % 5 ? NULL : words[4]};
        for (size_t i = 0; i < BE_COUNT(charts); i++)
            cr_expect(has_white_border(png_render(charts[i].type, charts[i].spec, options)),
                      "chart %zu in iteration %d: %dx%d at %g", i, iteration, options.width, options.height,
                      options.font_size);
    }
}
