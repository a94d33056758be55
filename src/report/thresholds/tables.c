/* The result tables of `thresholds`. */
#include "report/thresholds/objective.h"
#include "report/thresholds/thresholds.h"

static void add_metric_columns(be_report_table *table, const be_thresholds *thresholds) {
    for (const be_metric_spec *spec = be_detector_metrics;
         spec < be_detector_metrics + BE_DETECTOR_METRIC_COUNT; spec++)
        if (be_is_metric_available(spec->id, &thresholds->objective.cost_params))
            be_report_table_add_column(
                table, (be_column){NULL, be_get_metric_name(spec),
                                   be_metric_infos[spec->id].is_count ? BE_COLUMN_INTEGER : BE_COLUMN_EXACT});
    be_report_table_add_column(table, (be_column){NULL, "reached", BE_COLUMN_BOOL});
    be_report_table_add_column(table, (be_column){NULL, "remark", BE_COLUMN_TEXT});
}

static void add_metric_cells(be_report_table *table, const be_thresholds *thresholds,
                             const be_metric_row *row) {
    for (const be_metric_spec *spec = be_detector_metrics;
         spec < be_detector_metrics + BE_DETECTOR_METRIC_COUNT; spec++)
        if (be_is_metric_available(spec->id, &thresholds->objective.cost_params))
            be_report_table_add_number(table, be_get_row_metric(row, spec));
}

/* Adds "reached" and "remark". */
static void add_status_cells(be_report_table *table, const be_thresholds *thresholds,
                             const be_metric_row *row, bool uses_global_threshold) {
    const be_target_status status = be_get_target_status(&thresholds->objective, row);
    const be_binary_metrics *boxes = &row->by_level[BE_BOX_LEVEL];
    be_report_table_add_target_status(table, status);
    be_report_table_add_text(table, status == BE_TARGET_MISSED   ? "target missed"
                                    : !thresholds->was_optimized ? NULL
                                    : uses_global_threshold      ? "overall confidence"
                                    : boxes->values[BE_METRIC_TP] + boxes->values[BE_METRIC_FP]
                                        ? NULL
                                        : "keeps nothing");
}

static void add_average_rows(be_report_table *table, const be_thresholds *thresholds,
                             const be_operating_metrics *metrics, const char *prefix) {
    be_report_table_add_format(table, "%smicro", prefix);
    be_report_table_add_number(table, metrics->micro.confidence);
    add_metric_cells(table, thresholds, &metrics->micro);
    add_status_cells(table, thresholds, &metrics->micro, false);
    be_report_table_add_format(table, "%smacro", prefix);
    be_report_table_add_number(table, metrics->macro.confidence);
    add_metric_cells(table, thresholds, &metrics->macro);
    BE_ADD_NUMBERS(table, NAN, NAN);
}

be_report_table be_make_threshold_average_table(const be_thresholds *thresholds) {
    static const be_column columns[] = {{NULL, "name", BE_COLUMN_TEXT}, {.key = "confidence"}};
    be_report_table table = BE_REPORT_TABLE(columns);
    add_metric_columns(&table, thresholds);
    add_average_rows(&table, thresholds, &thresholds->overall, "");
    add_average_rows(&table, thresholds, &thresholds->per_class, "classes_");
    return table;
}

be_report_table be_make_threshold_class_table(const be_thresholds *thresholds, bool is_per_class) {
    const be_column columns[] = {{NULL, "id", BE_COLUMN_ID},
                                 {NULL, "name", BE_COLUMN_TEXT},
                                 {NULL, "objects", BE_COLUMN_INTEGER},
                                 {.key = "confidence"},
                                 {NULL, is_per_class ? "own_confidence" : NULL, BE_COLUMN_BOOL}};
    const be_evaluation *evaluation = thresholds->curves.evaluation;
    const be_metric_row *rows = is_per_class ? thresholds->per_class.classes : thresholds->overall.classes;
    be_report_table table = BE_REPORT_TABLE(columns);
    add_metric_columns(&table, thresholds);
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++) {
        be_report_table_add_class(&table, &evaluation->eval_set->classes[c]);
        BE_ADD_NUMBERS(&table, be_get_object_count(evaluation, c), rows[c].confidence,
                       !thresholds->uses_global_threshold[c]);
        add_metric_cells(&table, thresholds, &rows[c]);
        add_status_cells(&table, thresholds, &rows[c], is_per_class && thresholds->uses_global_threshold[c]);
    }
    return table;
}

be_report_table be_make_lrp_table(const be_thresholds *thresholds) {
    const be_column columns[] = {{NULL, "id", BE_COLUMN_ID},
                                 {"Optimal LRP", "name", BE_COLUMN_TEXT},
                                 {"oLRP", be_lrp_names[BE_LRP_TOTAL], BE_COLUMN_METRIC},
                                 {"Localization", be_lrp_names[BE_LRP_LOCALIZATION], BE_COLUMN_METRIC},
                                 {"FP", be_lrp_names[BE_LRP_FP], BE_COLUMN_METRIC},
                                 {"FN", be_lrp_names[BE_LRP_FN], BE_COLUMN_METRIC},
                                 {"Confidence", be_lrp_names[BE_LRP_CONFIDENCE], BE_COLUMN_EXACT}};
    const be_evaluation *evaluation = thresholds->curves.evaluation;
    be_report_table table = BE_REPORT_TABLE(columns);
    table.style = BE_STYLE_BOLD;
    be_report_table_add_class(&table, NULL);
    be_report_table_add_numbers(&table, thresholds->mean_lrp.values, BE_LRP_CONFIDENCE);
    be_report_table_add_text(&table, "");
    table.style = BE_STYLE_PLAIN;
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++)
        if (be_get_object_count(evaluation, c)) {
            be_report_table_add_class(&table, &evaluation->eval_set->classes[c]);
            be_report_table_add_numbers(&table, thresholds->class_lrps[c].values, BE_LRP_VALUE_COUNT);
        }
    return table;
}

static bool is_sweep_metric(const be_metric_spec *spec, const be_objective *objective) {
    if (spec->level == BE_IMAGE_LEVEL)
        return spec->id == BE_METRIC_FPR && objective->kind == BE_OBJECTIVE_IMAGE_FPR;
    return be_is_metric_available(spec->id, &objective->cost_params) && spec->id != BE_METRIC_FDR &&
           spec->id != BE_METRIC_FNR && spec->id != BE_METRIC_LOG_AVERAGE_MISS_RATE;
}

be_report_table be_make_nms_table(const be_nms_sweep *sweep, const be_objective *objective) {
    static const be_column columns[] = {{"NMS", "nms", BE_COLUMN_EXACT},
                                        {"Predictions", "predictions", BE_COLUMN_INTEGER},
                                        {"mAP", "mAP", BE_COLUMN_METRIC},
                                        {"Confidence", "confidence", BE_COLUMN_EXACT}};
    const be_metric_spec *const end = be_detector_metrics + BE_DETECTOR_METRIC_COUNT;
    be_report_table table = BE_REPORT_TABLE(columns);
    for (const be_metric_spec *spec = be_detector_metrics; spec < end; spec++)
        if (is_sweep_metric(spec, objective))
            be_report_table_add_column(
                &table,
                (be_column){be_get_metric_title(spec), be_get_metric_name(spec),
                            be_metric_infos[spec->id].is_count ? BE_COLUMN_INTEGER : BE_COLUMN_METRIC});
    be_report_table_add_column(&table, (be_column){NULL, "best", BE_COLUMN_BOOL});
    be_report_table_add_column(&table, (be_column){"", "remark", BE_COLUMN_TEXT});
    for (size_t i = 0; i < sweep->step_count; i++) {
        const be_nms_step *step = &sweep->steps[i];
        const bool is_best = i == sweep->best_index,
                   is_missed = be_get_target_status(objective, &step->metrics) == BE_TARGET_MISSED;
        table.style = is_best ? BE_STYLE_BOLD : BE_STYLE_PLAIN;
        BE_ADD_NUMBERS(&table, step->iou, (double)step->prediction_count, step->map,
                       step->metrics.confidence);
        for (const be_metric_spec *spec = be_detector_metrics; spec < end; spec++)
            if (is_sweep_metric(spec, objective))
                be_report_table_add_number(&table, be_get_row_metric(&step->metrics, spec));
        be_report_table_add_number(&table, is_best);
        be_report_table_add_text(&table, is_missed ? "target missed" : is_best ? "best" : "");
    }
    return table;
}
