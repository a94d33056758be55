/* The per-class table. */
#include "report/eval/report.h"

be_title be_format_map_title(const be_match_params *params) {
    be_title title;
    const size_t length = be_format(title.text, sizeof title.text, "mAP%.4g", 100 * params->thresholds[0]);
    if (params->threshold_count > 1)
        be_format(title.text + length, sizeof title.text - length, "-%.4g",
                  100 * params->thresholds[params->threshold_count - 1]);
    return title;
}

const char *be_get_map50_title(const be_match_params *params) {
    return params->threshold_count > 1 && be_find_threshold(params, 0.5) < params->threshold_count ? "mAP50"
                                                                                                   : NULL;
}

static void add_class_row(be_report_table *table, const be_class *category, const be_class_counts *counts,
                          const be_class_metrics *metrics) {
    be_report_table_add_class(table, category);
    BE_ADD_NUMBERS(table, counts->image_count, counts->object_counts[BE_AREA_ALL], counts->prediction_count,
                   metrics->ap, metrics->ap50, metrics->ap75, metrics->rates.precision, metrics->rates.recall,
                   metrics->rates.f1, metrics->tp, metrics->fp, metrics->fn);
}

be_report_table be_make_class_table(const be_evaluation *evaluation, bool with_total) {
    static const be_column columns[] = {{NULL, "id", BE_COLUMN_ID},
                                        {NULL, "name", BE_COLUMN_TEXT},
                                        {NULL, "images", BE_COLUMN_INTEGER},
                                        {NULL, "objects", BE_COLUMN_INTEGER},
                                        {NULL, "predictions", BE_COLUMN_INTEGER},
                                        {.key = "mAP"},
                                        {.key = "mAP50"},
                                        {.key = "mAP75"},
                                        {.key = "precision"},
                                        {.key = "recall"},
                                        {.key = "f1"},
                                        {NULL, "tp", BE_COLUMN_INTEGER},
                                        {NULL, "fp", BE_COLUMN_INTEGER},
                                        {NULL, "fn", BE_COLUMN_INTEGER}};
    const be_eval_set *eval_set = evaluation->eval_set;
    be_report_table table = BE_REPORT_TABLE(columns);
    if (with_total) { /* counts are totals, and metrics are class means */
        const be_class_metrics overall = be_get_overall_metrics(evaluation);
        const be_class_counts total = {.object_counts[BE_AREA_ALL] = overall.tp + overall.fn,
                                       .image_count = (uint32_t)eval_set->image_count,
                                       .prediction_count = (uint32_t)eval_set->predictions.count};
        add_class_row(&table, NULL, &total, &overall);
    }
    for (size_t c = 0; c < eval_set->class_count; c++)
        add_class_row(&table, &eval_set->classes[c], be_get_class_counts(evaluation, c),
                      &evaluation->classes[c]);
    return table;
}

void be_json_add_classes(be_json *json, cJSON *parent, const be_evaluation *evaluation) {
    be_json_add_table(json, parent, "classes", be_make_class_table(evaluation, false));
}

/* `prefix` may be NULL. */
static void add_metric_columns(be_report_table *table, const char *prefix, const be_match_params *params) {
    const be_title map_title = be_format_map_title(params);
    const char *const names[] = {"P", "R", be_get_map50_title(params), map_title.text};
    for (size_t i = 0; i < BE_COUNT(names); i++) {
        be_title title;
        be_format(title.text, sizeof title.text, "%s %s", prefix ? prefix : "", names[i] ? names[i] : "");
        be_report_table_add_column(
            table, (be_column){prefix && names[i] ? title.text : names[i], NULL, BE_COLUMN_METRIC});
    }
}

static be_report_table create_count_table(const char *name_title) {
    const be_column columns[] = {{name_title, NULL, BE_COLUMN_TEXT},
                                 {"Images", NULL, BE_COLUMN_EXACT},
                                 {"Objects", NULL, BE_COLUMN_EXACT}};
    return BE_REPORT_TABLE(columns);
}

be_report_table be_create_overview_table(const char *name_title, const be_match_params *params) {
    be_report_table table = create_count_table(name_title);
    add_metric_columns(&table, NULL, params);
    return table;
}

void be_write_classes(be_document_writer *document, const be_evaluation *evaluation) {
    const size_t type_count = evaluation->further_type_count + 1;
    be_report_table sources[BE_MAX_IOU_TYPES] = {}, table = create_count_table("Class");
    for (size_t i = 0; i < type_count; i++) {
        const be_evaluation *type = be_get_type_evaluation(evaluation, i);
        sources[i] = be_make_class_table(type, true);
        add_metric_columns(&table, type_count > 1 ? type->params.iou_type->title : NULL, &type->params.match);
    }
    BE_FOR_EACH_ROW (row, &sources[0]) {
        const bool has_objects = be_get_cell_number(row, "objects") > 0;
        table.style = !row.index ? BE_STYLE_BOLD : has_objects ? BE_STYLE_PLAIN : BE_STYLE_DIM;
        if (row.index && !has_objects && !(be_get_cell_number(row, "predictions") > 0))
            continue;
        BE_COPY_CELLS(&table, row, "name", "images", "objects");
        for (size_t i = 0; i < type_count; i++)
            BE_COPY_CELLS(&table, ((be_table_row){&sources[i], row.index}), BE_OVERVIEW_METRIC_KEYS);
    }
    for (size_t i = 0; i < type_count; i++)
        be_report_table_close(&sources[i], &document->text.failed);
    be_write_table(document, &table);
}
