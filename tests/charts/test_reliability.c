#include "charts/reliability.h"
#include "draw/decode.h"

TestSuite(reliability, .fini = free_decoded_images);

static const be_reliability_bin bins[] = {{0, 0.5, 0, 0, 0}, {0.5, 1, 30, 0.8, 0.4}};
static const be_reliability_chart chart = {bins, 2};

Test(reliability, the_gap_runs_from_the_precision_to_the_mean_score) {
    const svg_image svg = svg_render(&be_reliability_chart_type, &chart);
    /* The first of each color is in the legend. */
    const be_rect bar = svg_get_rect(svg_find(svg, "fill", "#3d8fc6", 1)),
                  gap = svg_get_rect(svg_find(svg, "fill", "#f0b48a", 1));
    const double unit =
        (svg_get_number(svg_find_text(svg, "0.0"), "y") - svg_get_number(svg_find_text(svg, "1.0"), "y"));
    cr_assert_float_eq(be_rect_height(bar), 0.4 * unit, 1.5);
    cr_assert_float_eq(bar.bottom - gap.top, 0.8 * unit, 1.5);
    cr_assert_eq(gap.bottom, bar.top);
    cr_assert(!svg_find(svg, "fill", "#3d8fc6", 2), "an empty bin has no bar");
}

Test(reliability, an_empty_bin_has_no_metrics_in_the_csv_file) {
    cr_assert_str_eq(csv_render(&be_reliability_chart_type, &chart),
                     "low,high,predictions,mean_score,precision\n0,0.5,0,,\n0.5,1,30,0.8,0.4\n");
}
