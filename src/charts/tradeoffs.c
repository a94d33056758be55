#include "charts/tradeoffs.h"

#include "base/logarithm.h"
#include "base/sort.h"
#include "draw/line_chart.h"
#include "draw/number_format.h"

#define MAX_NAMED_CURVES 20
#define WORST_CLASS_COUNT 6 /* classes named above MAX_NAMED_CURVES */
#define MAX_GRAY_CURVES 300 /* more would only clutter the plot */

// clang-format off
static const struct view {
    be_metric_id x, y, summary_metric;
    be_line_chart chart;
} views[] = {
    [BE_VIEW_ROC] = {BE_METRIC_FPR, BE_METRIC_RECALL, BE_METRIC_ROC_AUC,
        {.x = {.label = "False positive rate", .high = 1}, .y = {.label = "Recall (true positive rate)", .high = 1},
         .value_heading = "AUC", .diagonal = "chance", .x_column = "fpr", .y_column = "recall"}},
    [BE_VIEW_PRECISION_RECALL] = {BE_METRIC_RECALL, BE_METRIC_PRECISION, BE_METRIC_AVERAGE_PRECISION,
        {.x = {.label = "Recall", .high = 1}, .y = {.label = "Precision", .high = 1}, .steps = BE_STEPS_BEFORE,
         .value_heading = "AP", .x_column = "recall", .y_column = "precision"}},
    [BE_VIEW_MISS_RATE] = {BE_METRIC_FPPI, BE_METRIC_FNR, BE_METRIC_LOG_AVERAGE_MISS_RATE,
        {.x = {.label = "False positives per image", .log = true}, .y = {.label = "Miss rate", .log = true},
         .steps = BE_STEPS_AFTER, .value_heading = "Log-average", .x_column = "fppi", .y_column = "miss_rate"}},
    [BE_VIEW_FROC] = {BE_METRIC_FPPI, BE_METRIC_RECALL, BE_METRIC_LOG_AVERAGE_MISS_RATE,
        {.x = {.label = "False positives per image", .log = true}, .y = {.label = "Recall", .high = 1},
         .steps = BE_STEPS_AFTER, .value_heading = "Log-average miss rate", .x_column = "fppi", .y_column = "recall"}},
};
// clang-format on

typedef struct point_buffer {
    const struct view *view;
    const be_threshold_curve *curve;
    double *x, *y, *score;
    size_t count;
} point_buffer;

static void add_point(point_buffer *points, double tp, double fp, double score) {
    const be_threshold_curve *curve = points->curve;
    const be_counts counts = {tp, fp, curve->positive_count - tp, curve->negative_count - fp};
    points->x[points->count] =
        be_metric_infos[points->view->x].compute(counts, curve->image_count, &BE_NO_COST_PARAMS);
    points->y[points->count] =
        be_metric_infos[points->view->y].compute(counts, curve->image_count, &BE_NO_COST_PARAMS);
    points->score[points->count++] = score;
}

/* An ROC curve is linear across tied scores, so it also needs the corner before each step. */
static void compute_points(point_buffer *points, be_tradeoff_view view) {
    const be_threshold_curve *curve = points->curve;
    be_threshold_step previous = {};
    add_point(points, 0, 0, NAN);
    for (const be_threshold_step *step = curve->steps; step < curve->steps + curve->step_count;
         previous = *step++) {
        if (view == BE_VIEW_ROC && step->fp_above > previous.fp)
            add_point(points, previous.tp, step->fp_above, NAN);
        add_point(points, step->tp, step->fp, step->score);
    }
    if (curve->last.fp > previous.fp)
        add_point(points, curve->last.tp, curve->last.fp, curve->last.score);
    if (view == BE_VIEW_ROC &&
        curve->last.tp + (double)curve->last.fp < curve->positive_count + curve->negative_count)
        add_point(points, curve->positive_count, curve->negative_count, NAN);
    if (view == BE_VIEW_PRECISION_RECALL && points->count > 1)
        points->y[0] = points->y[1];
}

static double compute_summary_metric(const be_tradeoff_chart *spec, size_t index) {
    const be_threshold_curve *curve = spec->curves[index].curve;
    return be_compute_curve_metrics(curve, (be_counts){}, &BE_NO_COST_PARAMS)
        .values[views[spec->view].summary_metric];
}

static be_series make_series(const be_tradeoff_chart *spec, size_t index, be_arena *arena) {
    const be_threshold_curve *curve = spec->curves[index].curve;
    const size_t capacity = 2 * curve->step_count + 3;
    double *values = be_arena_alloc(arena, 3 * capacity, sizeof *values);
    const be_decimal legend_value = be_format_fixed(compute_summary_metric(spec, index), 3);
    if (!values)
        return (be_series){};
    point_buffer points = {&views[spec->view], curve, values, values + capacity, values + 2 * capacity, 0};
    compute_points(&points, spec->view);
    return (be_series){.name = spec->curves[index].name,
                       .has_user_name = index > 0,
                       .value_label =
                           be_arena_copy_string(arena, legend_value.text, strlen(legend_value.text)),
                       .x = points.x,
                       .y = points.y,
                       .score = points.score,
                       .count = points.count,
                       .weight = index || spec->curve_count == 1 ? BE_WEIGHT_NORMAL : BE_WEIGHT_BOLD};
}

/* Lists the classes with a defined curve, worst first above MAX_NAMED_CURVES. Returns the count. */
static size_t list_classes(const be_tradeoff_chart *spec, be_sort_item *classes) {
    const double sign = be_metric_infos[views[spec->view].summary_metric].higher_is_better ? -1 : 1;
    size_t count = 0;
    for (uint32_t index = 1; index < spec->curve_count; index++)
        if (!isnan(compute_summary_metric(spec, index)))
            classes[count++] = (be_sort_item){
                .key = be_make_descending_key(sign * compute_summary_metric(spec, index)), .index = index};
    if (count > MAX_NAMED_CURVES)
        be_sort(classes, classes + count, count);
    return count;
}

static void add_gray_curves(const be_tradeoff_chart *spec, const be_sort_item *others, size_t count,
                            be_series *series, be_arena *arena) {
    const size_t gray_count = BE_MIN(count, MAX_GRAY_CURVES);
    char name[64];
    const size_t length = gray_count < count
                              ? be_format(name, sizeof name, "%zu of %zu others", gray_count, count)
                              : be_format(name, sizeof name, "%zu others", count);
    for (size_t i = 0; i < gray_count; i++) {
        series[i] = make_series(spec, others[i * count / gray_count].index, arena);
        series[i].weight = BE_WEIGHT_LIGHT;
        series[i].name = i ? NULL : be_arena_copy_string(arena, name, length);
        series[i].has_user_name = false;
        series[i].value_label = NULL;
    }
}

/* The FPPI axis spans one false positive to all, and at least the range of the log-average. */
static void set_log_axes(be_line_chart *chart, const be_threshold_curve *overall) {
    if (chart->x.log) {
        chart->x.low =
            be_compute_power_of_ten(fmax(be_floor_log10(fmin(1 / overall->image_count, 0.01)), -4));
        chart->x.high =
            be_compute_power_of_ten(be_ceil_log10(fmax(overall->last.fp / overall->image_count, 1)));
    }
    if (chart->y.log) {
        double min_y = 0.3;
        for (const be_series *series = chart->series; series < chart->series + chart->series_count; series++)
            for (size_t i = 0; series->name && i < series->count; i++)
                min_y = series->y[i] > 0 ? fmin(min_y, series->y[i]) : min_y;
        const double decade = be_compute_power_of_ten(be_floor_log10(min_y));
        chart->y.low = decade * (min_y > 5 * decade ? 5 : min_y > 2 * decade ? 2 : 1);
        chart->y.high = 1;
    }
}

static be_line_chart make_chart(const be_tradeoff_chart *spec, bool includes_all_classes, be_arena *arena) {
    be_line_chart chart = views[spec->view].chart;
    be_series *series = be_arena_alloc(arena, spec->curve_count, sizeof *series);
    be_sort_item *classes = be_arena_alloc(arena, 2 * spec->curve_count, sizeof *classes);
    if (!series || !classes)
        return chart;
    const size_t count = list_classes(spec, classes),
                 named_count = includes_all_classes || count <= MAX_NAMED_CURVES ? count : WORST_CLASS_COUNT;
    series[0] = make_series(spec, 0, arena);
    for (size_t i = 0; i < named_count; i++)
        series[1 + i] = make_series(spec, classes[i].index, arena);
    if (named_count < count) {
        series[1].heading = "Weakest";
        add_gray_curves(spec, classes + named_count, count - named_count, series + 1 + named_count, arena);
    }
    chart.series = series;
    chart.series_count = 1 + named_count + BE_MIN(count - named_count, MAX_GRAY_CURVES);
    set_log_axes(&chart, spec->curves[0].curve);
    return chart;
}

static void draw_chart(be_canvas *canvas, be_rect area, const void *context) {
    const be_tradeoff_chart *spec = context;
    be_line_chart chart = make_chart(spec, false, &canvas->arena);
    const struct view *view = &views[spec->view];
    /* A log axis cannot show 0, so such a point is clamped to the lower limit. */
    const double x = spec->marker_metrics->values[view->x], y = spec->marker_metrics->values[view->y];
    const be_marker marker = {.x = x < chart.x.low ? chart.x.low : x,
                              .y = y < chart.y.low ? chart.y.low : y,
                              .name = spec->marker_name};
    chart.markers = &marker;
    chart.marker_count = spec->marker_name != NULL;
    if (!canvas->arena.failed)
        be_line_chart_type.draw(canvas, area, &chart);
}

static void write_csv(be_string_buffer *csv, const void *spec) {
    be_arena arena = {};
    const be_line_chart chart = make_chart(spec, true, &arena);
    csv->failed |= arena.failed;
    if (!arena.failed)
        be_line_chart_type.write_csv(csv, &chart);
    be_arena_free(&arena);
}

const be_chart_type be_tradeoff_chart_type = {draw_chart, write_csv};
