/* The result tables of `classify`. */
#include "report/classify/classification.h"
#include "report/thresholds/objective.h"

/* A binary result has score and cost metrics only for its positive class, so not with `is_per_class`. */
static bool has_metric(const be_classification *result, be_metric_id id, bool is_per_class) {
    if (is_per_class && result->is_binary && be_metric_infos[id].inputs)
        return false;
    return be_metric_infos[id].inputs & BE_INPUT_CURVE
               ? result->curve_count > 0
               : be_is_metric_available(id, &result->objective.cost_params);
}

be_report_table be_make_classifier_summary_table(const be_classification *result) {
    static const be_column columns[] = {{NULL, "cases", BE_COLUMN_INTEGER},
                                        {NULL, "positive", BE_COLUMN_TEXT},
                                        {NULL, "reached", BE_COLUMN_BOOL}};
    be_report_table table = BE_REPORT_TABLE(columns);
    be_report_table_add_number(&table, result->sample_count);
    be_report_table_add_text(&table, result->is_binary ? result->names[BE_POSITIVE_CLASS] : NULL);
    be_report_table_add_target_status(&table, be_check_target(&result->objective, &result->metrics));
    return table;
}

be_report_table be_make_classifier_metric_table(const be_classification *result) {
    be_report_table table = be_create_metric_table();
    if (result->curve_count == 1) {
        be_report_table_add_text(&table, "threshold");
        be_report_table_add_number(&table, result->threshold);
    }
    for (size_t i = 0; i < BE_CLASSIFIER_METRIC_COUNT; i++) {
        const be_metric_id id = be_classifier_metrics[i];
        const double value = result->metrics.values[id];
        if (has_metric(result, id, false) && !(be_metric_infos[id].is_count && isnan(value))) {
            be_report_table_add_text(&table, be_metric_infos[be_classifier_metrics[i]].name);
            be_report_table_add_number(&table, value);
        }
    }
    return table;
}

static void add_class_row(be_report_table *table, const be_classification *result, const char *name,
                          double case_count, const be_binary_metrics *metrics) {
    be_report_table_add_text(table, name);
    be_report_table_add_number(table, case_count);
    for (size_t i = 0; i < BE_CLASSIFIER_METRIC_COUNT; i++)
        if (has_metric(result, be_classifier_metrics[i], true))
            be_report_table_add_number(table, metrics->values[be_classifier_metrics[i]]);
}

be_report_table be_make_classifier_class_table(const be_classification *result, bool is_averages) {
    static const be_column columns[] = {{NULL, "name", BE_COLUMN_TEXT}, {NULL, "cases", BE_COLUMN_INTEGER}};
    be_report_table table = BE_REPORT_TABLE(columns);
    for (size_t i = 0; i < BE_CLASSIFIER_METRIC_COUNT; i++) {
        const be_metric_id id = be_classifier_metrics[i];
        if (has_metric(result, id, true))
            be_report_table_add_column(
                &table, (be_column){NULL, be_metric_infos[be_classifier_metrics[i]].name,
                                    be_metric_infos[id].is_count ? BE_COLUMN_INTEGER : BE_COLUMN_EXACT});
    }
    if (is_averages) {
        add_class_row(&table, result, "macro", result->sample_count, &result->macro);
        add_class_row(&table, result, "micro", result->sample_count, &result->micro);
        add_class_row(&table, result, "weighted", result->sample_count, &result->weighted);
        return table;
    }
    for (size_t c = 0; c < result->class_count; c++) {
        const be_binary_metrics *metrics = &result->classes[c];
        add_class_row(&table, result, result->names[c],
                      metrics->values[BE_METRIC_TP] + metrics->values[BE_METRIC_FN], metrics);
    }
    return table;
}

be_report_table be_make_classifier_confusion_table(const be_classification *result) {
    static const be_column columns[] = {{NULL, "truth", BE_COLUMN_TEXT},
                                        {NULL, "predicted", BE_COLUMN_TEXT},
                                        {NULL, "count", BE_COLUMN_INTEGER}};
    be_report_table table = BE_REPORT_TABLE(columns);
    for (size_t i = 0; i < result->pair_count; i++) {
        const be_label_pair_count *pair = &result->pairs[i];
        be_report_table_add_text(&table, result->names[pair->true_class]);
        be_report_table_add_text(&table, result->names[pair->predicted_class]);
        be_report_table_add_number(&table, (double)pair->count);
    }
    return table;
}
