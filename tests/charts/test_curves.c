#include <math.h>

#include "base/limits.h"
#include "charts/curves.h"
#include "draw/decode.h"
#include "draw/theme.h"
#include "support/test_utils.h"

#define POINT_COUNT 3

static be_arena arena;

static void tear_down(void) {
    be_arena_free(&arena);
    free_decoded_images();
    remove_test_directory();
}

TestSuite(curve_plots, .init = enter_test_directory, .fini = tear_down);

/* Class k has an AP of k / count. Each kind of curve has its own values, the same in all rows. */
static boxeval_curves make_curves(size_t count) {
    static double axis[POINT_COUNT] = {0, 0.5, 1};
    static const double shapes[][POINT_COUNT] = {
        {0.25, 0.75, NAN}, {0.9, 0.5, 0}, {0.1, 0.6, 0}, {1, 0.7, 0.1}};
    double *rows[BE_COUNT(shapes)];
    for (size_t kind = 0; kind < BE_COUNT(shapes); kind++) {
        rows[kind] = be_arena_alloc(&arena, count + 1, sizeof shapes[kind]);
        for (size_t row = 0; row <= count; row++)
            memcpy(rows[kind] + row * POINT_COUNT, shapes[kind], sizeof shapes[kind]);
    }
    const char **names = be_arena_alloc(&arena, count, sizeof *names);
    double *ap = be_arena_alloc(&arena, count + 1, sizeof *ap);
    for (size_t row = 0; row < count; row++) {
        char name[32];
        names[row] = be_arena_copy_string(&arena, name, be_format(name, sizeof name, "class %zu", row));
        ap[row] = (double)row / (double)count;
    }
    ap[count] = 0.123;
    return (boxeval_curves){.class_count = count,
                            .points = POINT_COUNT,
                            .names = names,
                            .ap = ap,
                            .iou = 0.5,
                            .confidence = axis,
                            .precision = rows[0],
                            .recall = rows[1],
                            .f1 = rows[2],
                            .recall_axis = axis,
                            .precision_at_recall = rows[3],
                            .operating = {.confidence = 0.5, .precision = 0.75, .recall = 0.5, .f1 = 0.6}};
}

static void write_plots(const boxeval_curves *curves, const char *directory,
                        const boxeval_plot_options *options, unsigned threads) {
    boxeval_error error;
    const be_evaluation evaluation = {
        .eval_set = &(be_eval_set){},
        .params = {.iou_type = &be_bbox_iou_type, .geometry.similarity = "IoU"}};
    const be_curves sampled = {
        .arrays = *curves, .row_offsets = be_arena_alloc(&arena, curves->class_count + 1, sizeof(size_t))};
    for (size_t row = 0; row <= curves->class_count; row++)
        sampled.row_offsets[row] = row * curves->points;
    cr_assert(
        be_plot_curves(&sampled, &evaluation, directory, options, &(be_runtime){.threads = threads}, &error),
        "%s", error.message);
}

static svg_image plot_svg(const boxeval_curves *curves, const char *path) {
    write_plots(curves, ".", &(boxeval_plot_options){.format = BOXEVAL_PLOT_SVG}, 2);
    return svg_decode(file_bytes(path));
}

Test(curve_plots, each_plot_draws_its_own_mean) {
    const boxeval_curves curves = make_curves(2);
    const struct {
        const char *path;
        double expected_y; /* halfway between the first two points */
    } cases[] = {{"BoxP_curve.png", 0.5},
                 {"BoxR_curve.png", 0.7},
                 {"BoxF1_curve.png", 0.35},
                 {"BoxPR_curve.png", 0.85}};
    write_plots(&curves, ".", NULL, 2);
    for (size_t i = 0; i < BE_COUNT(cases); i++) {
        const png_image png = png_decode(file_bytes(cases[i].path));
        cr_assert(png.width == 2250 && png.height == 1500);
        const be_rect frame = png_find_frame(png);
        const double x = be_lerp(frame.left, frame.right, 0.25);
        cr_assert_eq(png_get_color(png, x, be_lerp(frame.bottom, frame.top, cases[i].expected_y)),
                     BE_TEXT_COLOR);
        cr_assert_eq(png_get_color(png, x, be_lerp(frame.bottom, frame.top, cases[i].expected_y + 0.03)),
                     BE_WHITE);
    }
}

Test(curve_plots, the_csv_files_contain_every_class) {
    boxeval_curves curves = make_curves(2);
    curves.names[1] = "=1+1";
    curves.f1[POINT_COUNT + 1] = 1.0 / 3;
    curves.f1[2 * POINT_COUNT] = 0.125;
    plot_svg(&curves, "BoxP_curve.svg");
    cr_assert_str_eq(
        file_bytes("BoxF1_curve.csv")->bytes,
        "confidence,all classes,class 0,\"'=1+1\"\n0,0.125,0.1,0.1\n0.5,0.6,0.6,0.333333\n1,0,0,0\n");
    cr_assert(strstr(file_bytes("BoxP_curve.csv")->bytes, "\n0.5,0.75,0.75,0.75\n1,,,\n"));
    cr_assert(strstr(file_bytes("BoxR_curve.csv")->bytes, "\n0,0.9,0.9,0.9\n"));
    cr_assert(strstr(file_bytes("BoxPR_curve.csv")->bytes, "recall,all classes,"));
}

Test(curve_plots, twenty_classes_are_all_named_with_their_ap) {
    boxeval_curves curves = make_curves(20);
    curves.names[3] = "</script><b>=1+1";
    const svg_image svg = plot_svg(&curves, "BoxPR_curve.svg");
    for (size_t row = 0; row < 20; row++)
        cr_assert(svg_find_text(svg, curves.names[row]));
    cr_assert_str_eq(svg_find_text(svg, "class 7")[1].text, "0.350");
    cr_assert_str_eq(svg_find_text(svg, "all classes")[1].text, "0.123");
}

Test(curve_plots, above_twenty_classes_only_the_best_and_worst_are_named) {
    boxeval_curves curves = make_curves(21);
    svg_image svg = plot_svg(&curves, "BoxF1_curve.svg");
    cr_assert_str_eq(svg_find_text(svg, "Highest AP")[2].text, "class 20");
    cr_assert_str_eq(svg_find_text(svg, "Lowest AP")[2].text, "class 2");
    cr_assert(svg_find_text(svg, "class 0") && !svg_find_text(svg, "class 3") &&
              svg_find_text(svg, "15 others"));

    curves = make_curves(BE_MAX_CLASSES);
    svg = plot_svg(&curves, "BoxF1_curve.svg");
    cr_assert(svg_find_text(svg, "class 99999") && svg_find_text(svg, "300 of 99994 others"));
    cr_assert_lt(svg.count, 500);
    const char *csv = file_bytes("BoxF1_curve.csv")->bytes;
    cr_assert(
        strstr(csv, "all classes,class 99999,class 99998,class 99997,class 2,class 1,class 0,class 99996,"));
    cr_assert_lt(strlen(csv), 10000);
}

Test(curve_plots, one_class_is_drawn_once) {
    const boxeval_curves curves = make_curves(1);
    const svg_image svg = plot_svg(&curves, "BoxF1_curve.svg");
    cr_assert(svg_find_text(svg, "class 0") && !svg_find_text(svg, "all classes") &&
              !svg_find(svg, "stroke", "#0072b2", 0));
}

Test(curve_plots, a_class_has_a_legend_value_only_if_the_operating_point_was_sampled) {
    boxeval_curves curves = make_curves(2);
    cr_assert_str_eq(svg_find_text(plot_svg(&curves, "BoxR_curve.svg"), "class 1")[1].text, "0.500");
    curves.operating.confidence = 0.4;
    cr_assert_str_eq(svg_find_text(plot_svg(&curves, "BoxR_curve.svg"), "class 1")[1].text, "");
}

Test(curve_plots, no_marker_is_drawn_without_predictions) {
    boxeval_curves curves = make_curves(2);
    curves.operating.confidence = curves.operating.precision = curves.operating.recall = curves.operating.f1 =
        NAN;
    const svg_image svg = plot_svg(&curves, "BoxF1_curve.svg");
    cr_assert(svg_find_text(svg, "2 classes at IoU 0.5. No predictions."));
    for (size_t i = 0; i < svg.count; i++)
        cr_assert_str_neq(svg.elements[i].tag, "circle");
}

Test(curve_plots, the_output_does_not_depend_on_the_thread_count) {
    boxeval_curves curves = make_curves(30);
    curves.names[0] = "交通灯";
    const boxeval_plot_options options = {.width = 600, .height = 400};
    write_plots(&curves, "1", &options, 1);
    write_plots(&curves, "8", &options, 8);
    const char *const files[] = {"BoxP_curve.png", "BoxR_curve.png", "BoxF1_curve.png", "BoxPR_curve.png",
                                 "BoxP_curve.csv"};
    for (size_t i = 0; i < BE_COUNT(files); i++) {
        char path[64];
        be_format(path, sizeof path, "1/%s", files[i]);
        const be_string_buffer *serial = file_bytes(path);
        path[0] = '8';
        const be_string_buffer *parallel = file_bytes(path);
        cr_assert(serial->length == parallel->length &&
                      !memcmp(serial->bytes, parallel->bytes, serial->length),
                  "%s", files[i]);
    }
}
