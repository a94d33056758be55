#include "charts/ap_bars.h"

#include "base/error.h"
#include "draw/bar_chart.h"

typedef struct ap_spec {
    be_bar_chart chart;
    char subtitle[256];
    be_bar bars[];
} ap_spec;

static ap_spec *create_spec(const be_evaluation *evaluation, size_t max_bar_count, be_arena *arena) {
    ap_spec *spec = be_arena_alloc_zero(arena, 1, sizeof *spec + max_bar_count * sizeof(be_bar));
    if (!spec)
        return NULL;
    spec->chart = (be_bar_chart){.axis = {.high = 1},
                                 .bars = spec->bars,
                                 .is_sorted = true,
                                 .decimals = 3,
                                 .reference = be_get_metric_value(evaluation, "mAP"),
                                 .value_column = "mAP"};
    const be_match_params *params = &evaluation->params.match;
    const size_t length =
        be_format(spec->subtitle, sizeof spec->subtitle, "%s protocol, %s %.4g", evaluation->params.name,
                  evaluation->params.geometry.similarity, params->thresholds[0]);
    if (params->threshold_count > 1)
        be_format(spec->subtitle + length, sizeof spec->subtitle - length, " to %.4g",
                  params->thresholds[params->threshold_count - 1]);
    return spec;
}

bool be_build_class_ap_plot(be_plot *plot, const be_evaluation *evaluation, be_arena *arena,
                            boxeval_error *error) {
    const be_eval_set *eval_set = evaluation->eval_set;
    ap_spec *spec = create_spec(evaluation, eval_set->class_count, arena);
    if (!spec)
        return be_fail_memory(error);
    for (size_t c = 0; c < eval_set->class_count; c++)
        if (be_get_object_count(evaluation, c))
            spec->bars[spec->chart.count++] = (be_bar){.name = be_get_class_label(&eval_set->classes[c]),
                                                       .value = evaluation->classes[c].ap};
    spec->chart.axis.label = "AP";
    spec->chart.reference_name = "all classes";
    spec->chart.name_column = "class";
    *plot = (be_plot){"class_ap", "AP by class", spec->subtitle, &be_bar_chart_type, &spec->chart};
    return true;
}

bool be_build_slice_ap_plot(be_plot *plot, const be_slices *slices, const be_class_estimates *estimates,
                            const be_evaluation *evaluation, be_arena *arena, boxeval_error *error) {
    ap_spec *spec = create_spec(evaluation, slices->count, arena);
    if (!spec)
        return be_fail_memory(error);
    for (size_t i = 0; i < slices->count; i++)
        spec->bars[spec->chart.count++] =
            (be_bar){be_get_slice_label(&slices->items[i]), slices->items[i].metrics[BE_CLASS_MAP],
                     estimates ? estimates[i][BE_CLASS_MAP].low : NAN,
                     estimates ? estimates[i][BE_CLASS_MAP].high : NAN};
    spec->chart.has_intervals = estimates != NULL;
    size_t length = strlen(spec->subtitle);
    length += be_format(spec->subtitle + length, sizeof spec->subtitle - length, "%s",
                        estimates ? ", with 95% intervals" : "");
    const be_slice_summary summary = be_summarize_slices(slices, NULL, BE_CLASS_MAP);
    if (summary.count > 1)
        be_format(spec->subtitle + length, sizeof spec->subtitle - length,
                  ". Mean %.3f, standard deviation %.3f.", summary.mean, summary.standard_deviation);
    spec->chart.axis.label = "mAP";
    spec->chart.reference_name = "all images";
    spec->chart.name_column = "slice";
    *plot = (be_plot){"slices", "mAP by slice", spec->subtitle, &be_bar_chart_type, &spec->chart};
    return true;
}
