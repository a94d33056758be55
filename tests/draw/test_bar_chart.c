#include <math.h>

#include "draw/bar_chart.h"
#include "draw/decode.h"

#define BLUE "#3d8fc6"

TestSuite(bar_chart, .fini = free_decoded_images);

static const be_bar changes[] = {{"loss", -0.2, -0.3, -0.1},
                                 {"unknown", NAN, NAN, NAN},
                                 {"gain", 0.4, 0.3, 0.5},
                                 {"noise", 0.1, -0.1, 0.3}};
static const be_bar_chart change_chart = {.bars = changes,
                                          .count = 4,
                                          .is_sorted = true,
                                          .has_intervals = true,
                                          .shows_deltas = true,
                                          .decimals = 1};

Test(bar_chart, bars_end_at_their_ticks_and_are_colored_by_significance) {
    const svg_image svg = svg_render(&be_bar_chart_type, &change_chart);
    const be_rect gain = svg_get_rect(svg_find(svg, "fill", BLUE, 0));
    const be_rect noise = svg_get_rect(svg_find(svg, "fill", "#c3c8d0", 0));
    const be_rect loss = svg_get_rect(svg_find(svg, "fill", "#d55e00", 0));
    cr_assert_float_eq(gain.left, svg_get_number(svg_find_text(svg, "0.0"), "x"), 1);
    cr_assert_float_eq(gain.right, svg_get_number(svg_find_text(svg, "0.4"), "x"), 1);
    cr_assert_float_eq(loss.left, svg_get_number(svg_find_text(svg, "−0.2"), "x"), 1);
    cr_assert(loss.right == gain.left && gain.bottom < noise.top && noise.bottom < loss.top);
    cr_assert_gt(svg_get_number(svg_find_text(svg, "n/a"), "y"), loss.bottom);
    cr_assert(svg_find_text(svg, "+0.1 [−0.1, +0.3]"));
}

Test(bar_chart, a_change_without_an_interval_is_gray) {
    be_bar_chart chart = change_chart;
    chart.bars = &(be_bar){"rare", 0.4, NAN, NAN};
    chart.count = 1;
    const svg_image svg = svg_render(&be_bar_chart_type, &chart);
    cr_assert(svg_find(svg, "fill", "#c3c8d0", 0) && !svg_find(svg, "fill", BLUE, 0));
}

Test(bar_chart, many_bars_are_truncated_to_the_highest_and_lowest) {
    static be_bar bars[1000];
    static char names[1000][16];
    for (int i = 0; i < 1000; i++) {
        be_format(names[i], sizeof names[i], "class %d", i * 7 % 1000);
        bars[i] = (be_bar){.name = names[i], .value = i == 1 ? NAN : (double)(i * 7 % 1000 + 1)};
    }
    const svg_image svg = svg_render(&be_bar_chart_type, &(be_bar_chart){.bars = bars, .count = 1000});
    cr_assert(svg_find_text(svg, "class 999") && svg_find_text(svg, "class 0"));
    cr_assert(!svg_find_text(svg, "class 500") && !svg_find_text(svg, "class 7"));
    size_t drawn_count = 0;
    while (svg_find(svg, "fill", BLUE, drawn_count))
        drawn_count++;
    char placeholder[32];
    be_format(placeholder, sizeof placeholder, "… %zu more …", 1000 - drawn_count);
    cr_assert(drawn_count >= 20 && svg_find_text(svg, placeholder));
}

Test(bar_chart, the_csv_file_keeps_the_input_order) {
    cr_assert_str_eq(
        csv_render(&be_bar_chart_type, &change_chart),
        "name,value,low,high\nloss,-0.2,-0.3,-0.1\nunknown,,,\ngain,0.4,0.3,0.5\nnoise,0.1,-0.1,0.3\n");
}
