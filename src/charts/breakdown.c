#include "charts/breakdown.h"

#include <string.h>

#include "base/error.h"
#include "charts/iou_type_label.h"
#include "draw/line_chart.h"
#include "draw/number_format.h"
#include "draw/settings.h"
#include "metrics/curves.h"

/* Line charts under construction. A failed allocation sets `arena.failed`. */
typedef struct plot_builder {
    be_plot plots[BE_MAX_THRESHOLDS + BE_MAX_AREA_RANGES];
    be_line_chart charts[BE_MAX_THRESHOLDS + BE_MAX_AREA_RANGES];
    size_t count;
    be_series *series; /* of the last chart */
    be_arena arena;
} plot_builder;

static const char *format_text(plot_builder *builder, const char *format, ...) BE_PRINTF(2, 3);
static const char *format_text(plot_builder *builder, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    be_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *copy = be_arena_copy_string(&builder->arena, text, strlen(text));
    return copy ? copy : "";
}

static const char *format_threshold(plot_builder *builder, const be_eval_params *params, size_t threshold) {
    return format_text(builder, "%s %.4g", params->geometry.similarity, params->match.thresholds[threshold]);
}

static const char *format_range(plot_builder *builder, const be_eval_params *params, size_t index) {
    const be_area_range *range = &params->match.area_ranges[index];
    return !index        ? "all sizes"
           : range->name ? range->name
                         : format_text(builder, "%s", be_format_area_range(range).text);
}

/* `threshold` may be BE_ALL_THRESHOLDS. */
static void start_plot(plot_builder *builder, const char *name, const char *title,
                       const be_eval_params *params, size_t threshold, size_t max_series_count) {
    builder->series = be_arena_alloc(&builder->arena, max_series_count, sizeof *builder->series);
    be_line_chart *chart = &builder->charts[builder->count];
    *chart = (be_line_chart){
        .x = {.label = "Recall", .high = 1},
        .y = {.label = "Precision", .high = 1},
        .series = builder->series,
        .value_heading = threshold == BE_ALL_THRESHOLDS
                             ? "AP"
                             : format_text(builder, "AP at %s", format_threshold(builder, params, threshold)),
        .x_column = "recall",
        .y_column = "precision"};
    builder->plots[builder->count++] = (be_plot){name, title, NULL, &be_line_chart_type, chart};
}

/* Adds a series to the last chart, unless the range has no objects. The first sets the subtitle. */
static void add_curve(plot_builder *builder, const char *name, be_line_weight weight,
                      const be_evaluation *evaluation, size_t threshold, size_t range) {
    be_line_chart *chart = &builder->charts[builder->count - 1];
    be_mean_pr_curve *curve = be_arena_alloc(&builder->arena, 1, sizeof *curve);
    builder->arena.failed |= !curve || !be_compute_mean_pr_curve(curve, evaluation, threshold, range);
    if (builder->arena.failed || !curve->class_count)
        return;
    if (!chart->series_count)
        builder->plots[builder->count - 1].subtitle = format_text(
            builder, "Mean of %zu class%s.", curve->class_count, curve->class_count == 1 ? "" : "es");
    builder->series[chart->series_count++] =
        (be_series){.name = name,
                    .value_label = format_text(builder, "%s", be_format_fixed(curve->ap, 3).text),
                    .x = curve->recall,
                    .y = curve->precision,
                    .count = curve->count,
                    .weight = weight};
}

static bool check_area_ranges(const be_evaluation *evaluation, const be_plot_style *style,
                              boxeval_error *error) {
    if (style->plots_by_size && !evaluation->eval_set->sizes_known)
        return be_fail_usage(error,
                             "--plot-by size needs the images' sizes; add --image-size or --image-sizes");
    return !style->plots_by_size || evaluation->params.match.area_range_count > 1 ||
           be_fail_usage(error,
                         "--plot-by size needs area ranges, which the %s protocol lacks; add --area-ranges",
                         evaluation->params.name);
}

/* Frees the builder's arena. */
static bool write_plots(plot_builder *builder, const be_evaluation *evaluation, bool has_type_suffix,
                        const char *directory, const boxeval_plot_options *options, const be_runtime *runtime,
                        boxeval_error *error) {
    const bool ok =
        (!builder->arena.failed || be_fail_memory(error)) &&
        be_prefix_plot_titles(builder->plots, builder->count, evaluation, &builder->arena, error) &&
        (!has_type_suffix ||
         be_suffix_plot_names(builder->plots, builder->count, evaluation, &builder->arena, error)) &&
        (!builder->count ||
         be_write_plots(builder->plots, builder->count, directory, options, runtime, error));
    be_arena_free(&builder->arena);
    return ok;
}

bool be_plot_breakdowns(const be_evaluation *evaluation, const char *directory,
                        const boxeval_plot_options *options, const be_runtime *runtime,
                        boxeval_error *error) {
    const be_plot_style *style = be_get_plot_style(options);
    const be_eval_params *params = &evaluation->params;
    if (!check_area_ranges(evaluation, style, error))
        return false;
    plot_builder builder = {};
    if (style->plots_by_iou) {
        start_plot(&builder, format_text(&builder, "%sPR_curve_by_iou", params->iou_type->title),
                   "Precision–recall curves by threshold", params, BE_ALL_THRESHOLDS,
                   params->match.threshold_count);
        for (size_t i = 0; i < params->match.threshold_count; i++)
            add_curve(&builder, format_threshold(&builder, params, i), BE_WEIGHT_NORMAL, evaluation, i, 0);
    }
    if (style->plots_by_size) {
        start_plot(&builder, format_text(&builder, "%sPR_curve_by_size", params->iou_type->title),
                   "Precision–recall curves by size", params, params->operating_threshold,
                   params->match.area_range_count);
        for (size_t i = 0; i < params->match.area_range_count; i++)
            add_curve(&builder, format_range(&builder, params, i), i ? BE_WEIGHT_NORMAL : BE_WEIGHT_BOLD,
                      evaluation, params->operating_threshold, i);
    }
    return write_plots(&builder, evaluation, false, directory, options, runtime, error);
}

static void add_model_plot(plot_builder *builder, const be_comparison *comparison, const char *name_suffix,
                           const char *scope, size_t threshold, size_t range) {
    start_plot(builder, format_text(builder, "compare_PR_curve_%s", name_suffix),
               format_text(builder, "Precision–recall curves" BE_TITLE_SCOPE_SEPARATOR "%s", scope),
               &comparison->evaluations[0]->params, threshold, comparison->model_count);
    for (size_t model = 0; model < comparison->model_count; model++)
        add_curve(builder, comparison->labels[model], BE_WEIGHT_NORMAL, comparison->evaluations[model],
                  threshold, range);
    builder->count -= !builder->charts[builder->count - 1].series_count;
}

bool be_plot_comparison_breakdowns(const be_comparison *comparison, bool is_primary_type,
                                   const char *directory, const boxeval_plot_options *options,
                                   const be_runtime *runtime, boxeval_error *error) {
    const be_plot_style *style = be_get_plot_style(options);
    const be_evaluation *baseline = comparison->evaluations[0];
    const be_eval_params *params = &baseline->params;
    if (!check_area_ranges(baseline, style, error))
        return false;
    plot_builder builder = {};
    for (size_t i = 0; style->plots_by_iou && i < params->match.threshold_count; i++)
        add_model_plot(&builder, comparison,
                       format_text(&builder, "iou%.8g", 100 * params->match.thresholds[i]),
                       format_threshold(&builder, params, i), i, 0);
    for (size_t i = 1; style->plots_by_size && i < params->match.area_range_count; i++) {
        const char *name = params->match.area_ranges[i].name;
        add_model_plot(&builder, comparison,
                       name ? format_text(&builder, "size_%s", name) : format_text(&builder, "size_%zu", i),
                       format_range(&builder, params, i), params->operating_threshold, i);
    }
    return write_plots(&builder, baseline, !is_primary_type, directory, options, runtime, error);
}
