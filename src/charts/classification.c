#include "charts/classification.h"

#include "base/error.h"
#include "charts/tradeoffs.h"
#include "draw/heat_map.h"
#include "draw/number_format.h"

#define MATRIX_PLOT_COUNT 2

/* Returns the curve count. */
static size_t list_curves(const be_classification *result, be_named_curve *curves) {
    size_t count = 0;
    if (result->curve_count > 1)
        curves[count++] = (be_named_curve){"all classes (micro)", &result->pooled};
    for (size_t c = 0; c < result->curve_count; c++)
        curves[count++] =
            (be_named_curve){result->is_binary ? "classifier" : result->names[c], &result->curves[c]};
    return count;
}

static void format_subtitle(const be_classification *result, char *text, size_t size) {
    const double *metrics = result->metrics.values;
    be_format(text, size, "%.0f sample%s. Accuracy %s, %sprecision %s, %srecall %s.", result->sample_count,
              be_pluralize((size_t)result->sample_count),
              be_format_fixed(metrics[BE_METRIC_ACCURACY], 3).text, result->is_binary ? "" : "macro ",
              be_format_fixed(metrics[BE_METRIC_PRECISION], 3).text, result->is_binary ? "" : "macro ",
              be_format_fixed(metrics[BE_METRIC_RECALL], 3).text);
}

bool be_plot_classification(const be_classification *result, const char *directory,
                            const boxeval_plot_options *options, const be_runtime *runtime,
                            boxeval_error *error) {
    be_heat_cell *cells = be_alloc(result->pair_count, sizeof *cells);
    be_named_curve *curves = be_alloc(result->curve_count + 1, sizeof *curves);
    bool ok = (cells && curves) || be_fail_memory(error);
    for (size_t i = 0; ok && i < result->pair_count; i++)
        cells[i] = (be_heat_cell){result->pairs[i].true_class, result->pairs[i].predicted_class,
                                  result->pairs[i].count};
    const size_t curve_count = ok ? list_curves(result, curves) : 0;

    char subtitle[160], marker_text[64] = "predicted labels";
    format_subtitle(result, subtitle, sizeof subtitle);
    if (!isnan(result->threshold))
        be_format(marker_text, sizeof marker_text, "threshold %.6g", result->threshold);
    const char *marker_name = result->is_binary ? marker_text : NULL;
    const be_heat_map counts = {result->names, result->class_count, false, cells, result->pair_count, false};
    const be_heat_map normalized = {result->names, result->class_count, false,
                                    cells,         result->pair_count,  true};
    const be_tradeoff_chart roc = {BE_VIEW_ROC, curves, curve_count, &result->metrics, marker_name};
    const be_tradeoff_chart pr = {BE_VIEW_PRECISION_RECALL, curves, curve_count, &result->metrics,
                                  marker_name};
    const be_plot plots[] = {
        {"confusion_matrix", "Confusion matrix", subtitle, &be_heat_map_type, &counts},
        {"confusion_matrix_normalized", "Confusion matrix, normalized by true class", subtitle,
         &be_heat_map_type, &normalized},
        {"roc", "ROC curve", subtitle, &be_tradeoff_chart_type, &roc},
        {"precision_recall", "Precision–recall curve", subtitle, &be_tradeoff_chart_type, &pr},
    };
    ok = ok && be_write_plots(plots, curve_count ? BE_COUNT(plots) : MATRIX_PLOT_COUNT, directory, options,
                              runtime, error);
    free(cells);
    free(curves);
    return ok;
}
