#include "charts/nms_sweep.h"

#include "charts/iou_type_label.h"
#include "draw/line_chart.h"
#include "draw/number_format.h"

enum : size_t {
    F1_SERIES,
    PRECISION_SERIES,
    RECALL_SERIES,
    MAP_SERIES,
    SERIES_COUNT
};

bool be_plot_nms_sweep(const be_nms_sweep *sweep, const be_thresholds *thresholds, const char *directory,
                       const boxeval_plot_options *options, boxeval_error *error) {
    static const char *const names[SERIES_COUNT] = {"F1", "Precision", "Recall", "mAP"};
    double ious[BE_MAX_THRESHOLDS], confidences[BE_MAX_THRESHOLDS], values[SERIES_COUNT][BE_MAX_THRESHOLDS];
    for (size_t i = 0; i < sweep->step_count; i++) {
        const be_nms_step *step = &sweep->steps[i];
        const double *metrics = step->metrics.by_level[BE_BOX_LEVEL].values;
        ious[i] = step->iou;
        confidences[i] = step->metrics.confidence;
        values[F1_SERIES][i] = metrics[BE_METRIC_F1];
        values[PRECISION_SERIES][i] = metrics[BE_METRIC_PRECISION];
        values[RECALL_SERIES][i] = metrics[BE_METRIC_RECALL];
        values[MAP_SERIES][i] = step->map;
    }
    const size_t best = sweep->best_index;
    const be_evaluation *evaluation = thresholds->curves.evaluation;
    char labels[SERIES_COUNT][16], axis_label[64], marker_name[80], subtitle[224];
    be_series series[SERIES_COUNT];
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        be_format(labels[i], sizeof labels[i], "%s", be_format_fixed(values[i][best], 3).text);
        series[i] = (be_series){.name = names[i],
                                .value_label = labels[i],
                                .x = ious,
                                .y = values[i],
                                .score = i == MAP_SERIES ? NULL : confidences,
                                .count = sweep->step_count,
                                .weight = i == F1_SERIES ? BE_WEIGHT_BOLD : BE_WEIGHT_NORMAL};
    }
    be_format(axis_label, sizeof axis_label, "NMS threshold (%s)", evaluation->params.geometry.similarity);
    be_format(marker_name, sizeof marker_name, "NMS %g, confidence %.4g", ious[best], confidences[best]);
    be_format(subtitle, sizeof subtitle, "At each threshold, the confidence is %s%s.",
              thresholds->was_optimized ? "chosen for " : "the same",
              thresholds->was_optimized ? be_describe_objective(&thresholds->objective).text : "");
    const be_marker marker = {ious[best], values[F1_SERIES][best], marker_name, .has_guide_line = true};
    const be_line_chart chart = {.x = {.label = axis_label},
                                 .y = {.label = "Metric"},
                                 .series = series,
                                 .series_count = SERIES_COUNT,
                                 .markers = &marker,
                                 .marker_count = 1,
                                 .value_heading = "At the best pair",
                                 .x_column = "nms",
                                 .y_column = "value"};
    be_plot plot = {"nms_sweep", "Metrics against the NMS threshold", subtitle, &be_line_chart_type, &chart};
    be_arena arena = {};
    const bool ok = be_prefix_plot_titles(&plot, 1, evaluation, &arena, error) &&
                    be_write_plots(&plot, 1, directory, options, &evaluation->runtime, error);
    be_arena_free(&arena);
    return ok;
}
