#include "charts/comparison.h"

#include "base/error.h"
#include "base/unicode.h"
#include "charts/iou_type_label.h"
#include "draw/bar_chart.h"
#include "draw/line_chart.h"
#include "draw/number_format.h"
#include "metrics/curves.h"

enum overlay {
    OVERLAY_PR,
    OVERLAY_F1,
    OVERLAY_COUNT
};

/* One chart's class-mean curves, one per model. */
typedef struct overlay_chart {
    be_line_chart chart;
    be_series series[BE_MAX_MODELS];
    be_marker markers[BE_MAX_MODELS];
    be_decimal legend_values[BE_MAX_MODELS];
    char heading[48], subtitle[128];
} overlay_chart;

typedef struct change_chart {
    be_bar_chart chart;
    char name[32], title[256], subtitle[128];
} change_chart;

static const double *copy_values(be_arena *arena, const double *values, size_t count) {
    double *copy = be_arena_alloc(arena, count, sizeof *copy);
    return copy ? memcpy(copy, values, count * sizeof *copy) : NULL;
}

static void add_curve(overlay_chart *overlay, be_series series, double x, double y, double legend_value) {
    const size_t model = overlay->chart.series_count++;
    overlay->legend_values[model] = be_format_fixed(legend_value, 3);
    series.value_label = overlay->legend_values[model].text;
    overlay->series[model] = series;
    overlay->markers[overlay->chart.marker_count++] =
        (be_marker){.x = x, .y = y, .series = &overlay->series[model]};
    overlay->chart.x.low = fmin(overlay->chart.x.low, series.x[0]);
    overlay->chart.x.high = fmax(overlay->chart.x.high, series.x[series.count - 1]);
}

static bool add_mean_curves(overlay_chart *overlays, const boxeval_curves *curves, const char *label,
                            be_arena *arena) {
    const size_t point_count = curves->points;
    const be_series precision = {.name = label,
                                 .has_user_name = true,
                                 .x = copy_values(arena, curves->recall_axis, point_count),
                                 .y = copy_values(arena, curves->precision_at_recall, point_count),
                                 .count = point_count};
    const be_series f1 = {.name = label,
                          .x = copy_values(arena, curves->confidence, point_count),
                          .y = copy_values(arena, curves->f1, point_count),
                          .count = point_count};
    if (!precision.x || !precision.y || !f1.x || !f1.y)
        return false;
    /* The mean precision and recall at one confidence do not lie on the mean curve, so it has no marker. */
    add_curve(&overlays[OVERLAY_PR], precision, NAN, NAN, curves->ap[curves->class_count]);
    add_curve(&overlays[OVERLAY_F1], f1, curves->operating.confidence, curves->operating.f1,
              curves->operating.f1);
    return true;
}

static void init_overlay(overlay_chart *overlay, const char *x_label, const char *y_label,
                         const char *x_column, const char *y_column) {
    overlay->chart = (be_line_chart){.x = {.label = x_label, .high = 1},
                                     .y = {.label = y_label, .high = 1},
                                     .series = overlay->series,
                                     .markers = overlay->markers,
                                     .value_heading = overlay->heading,
                                     .x_column = x_column,
                                     .y_column = y_column};
}

static bool build_overlay_plots(be_plot *plots, const be_comparison *comparison, be_arena *arena,
                                boxeval_error *error) {
    overlay_chart *overlays = be_arena_alloc_zero(arena, OVERLAY_COUNT, sizeof *overlays);
    if (!overlays)
        return be_fail_memory(error);
    overlay_chart *pr = &overlays[OVERLAY_PR], *f1 = &overlays[OVERLAY_F1];
    init_overlay(pr, "Recall", "Precision", "recall", "precision");
    init_overlay(f1, "Confidence", "F1", "confidence", "f1");
    be_curves curves = {};
    bool ok = true;
    for (size_t model = 0; ok && model < comparison->model_count; model++) {
        be_arena scratch = {};
        ok = be_init_curves(&curves, comparison->evaluations[model], &scratch, error) &&
             be_sample_curves(&curves, NULL, 0, true, &scratch, error) &&
             (add_mean_curves(overlays, &curves.arrays, comparison->labels[model], arena) ||
              be_fail_memory(error));
        be_arena_free(&scratch);
    }
    const char *similarity = comparison->evaluations[0]->params.geometry.similarity;
    be_format(pr->heading, sizeof pr->heading, "AP at %s %g", similarity, curves.arrays.iou);
    be_format(f1->heading, sizeof f1->heading, "F1 at the marker");
    be_format(pr->subtitle, sizeof pr->subtitle, "Mean of %zu class%s at %s %g.", curves.arrays.class_count,
              curves.arrays.class_count == 1 ? "" : "es", similarity, curves.arrays.iou);
    be_format(f1->subtitle, sizeof f1->subtitle, "%s Markers are the operating points.", pr->subtitle);
    plots[OVERLAY_PR] = (be_plot){"compare_PR_curve", "Precision–recall curves", pr->subtitle,
                                  &be_line_chart_type, &pr->chart};
    plots[OVERLAY_F1] =
        (be_plot){"compare_F1_curve", "F1–confidence curves", f1->subtitle, &be_line_chart_type, &f1->chart};
    return ok;
}

static be_bar make_change_bar(const char *name, const be_change *change) {
    /* With an interval, a change on too few images would be colored as significant. */
    const bool has_interval = change->status != BE_CHANGE_TOO_FEW_IMAGES;
    return (be_bar){name, change->delta, has_interval ? change->low : NAN, has_interval ? change->high : NAN};
}

/* A bar for each of the first model's `slices` or, if that is NULL, for each class. */
static bool build_change_plot(be_plot *plot, const be_comparison *comparison, size_t model,
                              const be_slices *slices, be_arena *arena) {
    const be_evaluation *baseline = comparison->evaluations[0];
    const be_estimates *estimates = &comparison->bootstrap.models[model];
    const size_t max_count = slices ? slices->count : baseline->eval_set->class_count;
    change_chart *changes = be_arena_alloc_zero(arena, 1, sizeof *changes);
    be_bar *bars = be_arena_alloc(arena, max_count, sizeof *bars);
    if (!changes || !bars)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < max_count; i++)
        if (slices)
            bars[count++] = make_change_bar(be_get_slice_label(&slices->items[i]),
                                            &estimates->slices[i][BE_CLASS_MAP].change);
        else if (be_get_object_count(baseline, i))
            bars[count++] = make_change_bar(be_get_class_label(&baseline->eval_set->classes[i]),
                                            &estimates->classes[i][BE_CLASS_MAP].change);
    changes->chart = (be_bar_chart){.axis = {.label = slices ? "Change in mAP" : "Change in AP"},
                                    .bars = bars,
                                    .count = count,
                                    .is_sorted = true,
                                    .has_intervals = true,
                                    .shows_deltas = true,
                                    .decimals = 3,
                                    .reference_name = slices ? "all images" : "all classes",
                                    .reference = estimates->metrics[0].change.delta,
                                    .name_column = slices ? "slice" : "class",
                                    .value_column = "delta"};
    const char *name = slices ? "compare_slices" : "compare_classes";
    if (comparison->model_count == 2)
        be_format(changes->name, sizeof changes->name, "%s", name);
    else
        be_format(changes->name, sizeof changes->name, "%s_%zu", name, model + 1);
    be_format(changes->title, sizeof changes->title, "%.100s against %.100s", comparison->labels[model],
              comparison->labels[0]);
    be_make_printable(changes->title);
    be_format(changes->subtitle, sizeof changes->subtitle,
              "95%% intervals from %u resamples of the %s. Gray changes are not significant.",
              comparison->bootstrap.resample_count, be_get_resampling_unit(&comparison->bootstrap));
    *plot = (be_plot){changes->name, changes->title, changes->subtitle, &be_bar_chart_type, &changes->chart};
    return true;
}

be_plot *be_build_comparison_plots(const be_comparison *comparison, be_arena *arena, size_t *count,
                                   boxeval_error *error) {
    const be_slices *slices = comparison->slices[0];
    const size_t pair_count = comparison->model_count - 1;
    *count = OVERLAY_COUNT + (slices ? 2 : 1) * pair_count;
    be_plot *plots = be_arena_alloc(arena, *count, sizeof *plots);
    bool ok = plots != NULL;
    for (size_t model = 1; ok && model < comparison->model_count; model++)
        ok = build_change_plot(&plots[OVERLAY_COUNT + model - 1], comparison, model, NULL, arena) &&
             (!slices || build_change_plot(&plots[OVERLAY_COUNT + pair_count + model - 1], comparison, model,
                                           slices, arena));
    ok = (ok || be_fail_memory(error)) && build_overlay_plots(plots, comparison, arena, error) &&
         be_prefix_plot_titles(plots, *count, comparison->evaluations[0], arena, error);
    return ok ? plots : NULL;
}
