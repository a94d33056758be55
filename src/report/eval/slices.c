/* The section that --slice adds. */
#include "report/eval/intervals.h"
#include "report/eval/report.h"

/* In the order of the slice table's columns. */
static const size_t column_metrics[] = {BE_CLASS_PRECISION, BE_CLASS_RECALL, BE_CLASS_MAP50,
                                        BE_CLASS_MAP,       BE_CLASS_MAP75,  BE_CLASS_F1};

be_report_table be_make_slice_table(const be_slices *slices, const be_class_estimates *estimates) {
    static const be_column columns[] = {{NULL, "name", BE_COLUMN_TEXT},
                                        {NULL, "images", BE_COLUMN_INTEGER},
                                        {NULL, "objects", BE_COLUMN_INTEGER},
                                        {.key = "precision"},
                                        {.key = "recall"},
                                        {.key = "mAP50"},
                                        {.key = "mAP"},
                                        {.key = "mAP75"},
                                        {.key = "f1"},
                                        {NULL, "predictions", BE_COLUMN_INTEGER},
                                        {NULL, "tp", BE_COLUMN_INTEGER},
                                        {NULL, "fp", BE_COLUMN_INTEGER},
                                        {NULL, "fn", BE_COLUMN_INTEGER}};
    be_report_table table = BE_REPORT_TABLE(columns);
    if (slices->has_miss_rate)
        be_report_table_add_column(&table, (be_column){.key = be_get_miss_rate_name()});
    if (estimates)
        be_add_interval_columns(&table);
    for (size_t index = 0; index < slices->count; index++) {
        const be_slice *slice = &slices->items[index];
        be_report_table_add_text(&table, slice->name);
        BE_ADD_NUMBERS(&table, (double)slice->image_count, (double)slice->object_count);
        for (size_t i = 0; i < BE_COUNT(column_metrics); i++)
            be_report_table_add_number(&table, slice->metrics[column_metrics[i]]);
        BE_ADD_NUMBERS(&table, (double)slice->prediction_count, slice->counts.tp, slice->counts.fp,
                       slice->counts.fn);
        if (slices->has_miss_rate)
            be_report_table_add_number(&table, slice->miss_rate);
        for (size_t i = 0; estimates && i < BE_CLASS_METRIC_COUNT; i++)
            BE_ADD_NUMBERS(&table, estimates[index][i].low, estimates[index][i].high);
    }
    return table;
}

be_report_table be_make_slice_summary_table(const be_slices *slices, const be_slices *baseline) {
    static const be_column columns[] = {{NULL, "metric", BE_COLUMN_TEXT},
                                        {.key = "mean"},
                                        {.key = "std"},
                                        {NULL, "slices", BE_COLUMN_INTEGER}};
    be_report_table table = BE_REPORT_TABLE(columns);
    for (size_t i = 0; i < BE_CLASS_METRIC_COUNT; i++) {
        const be_slice_summary summary = be_summarize_slices(slices, baseline, i);
        be_report_table_add_text(&table, be_get_class_metric_name(i));
        BE_ADD_NUMBERS(&table, summary.mean, summary.standard_deviation, (double)summary.count);
    }
    return table;
}

be_report_table be_make_slice_csv_table(const be_report *report) {
    static const char *const statistics[] = {"mean", "std"};
    be_report_table source = be_make_slice_table(report->slices, be_get_slice_estimates(report)),
                    summary = be_make_slice_summary_table(report->slices, NULL), table = {};
    be_report_table_add_column(&table, (be_column){NULL, "kind", BE_COLUMN_TEXT});
    for (size_t i = 0; i < source.column_count; i++)
        be_report_table_add_column(&table, source.columns[i].definition);
    BE_FOR_EACH_ROW (row, &source) {
        be_report_table_add_text(&table, "slice");
        for (size_t i = 0; i < source.column_count; i++)
            BE_COPY_CELLS(&table, row, source.columns[i].definition.key);
    }
    for (size_t statistic = 0; statistic < BE_COUNT(statistics); statistic++) {
        be_report_table_add_text(&table, statistics[statistic]);
        for (size_t i = 0; i < source.column_count; i++)
            be_report_table_add_number(
                &table, be_get_cell_number(be_find_row(&summary, "metric", source.columns[i].definition.key),
                                           statistics[statistic]));
    }
    be_report_table_close(&source, &table.arena.failed);
    be_report_table_close(&summary, &table.arena.failed);
    return table;
}

static void add_summary_row(be_report_table *table, const be_report_table *summary, const char *title,
                            const char *key) {
    static const char *const metric_keys[] = {BE_OVERVIEW_METRIC_KEYS};
    table->style = BE_STYLE_BOLD;
    be_report_table_add_text(table, title);
    be_report_table_add_text(table, "");
    be_report_table_add_text(table, "");
    for (size_t i = 0; i < BE_COUNT(metric_keys); i++)
        BE_COPY_CELLS(table, be_find_row(summary, "metric", metric_keys[i]), key);
    while (table->next_column && !table->arena.failed)
        be_report_table_add_text(table, "");
}

void be_write_slices(be_document_writer *document, const be_report *report) {
    const be_slices *slices = report->slices;
    const be_class_estimates *estimates = be_get_slice_estimates(report);
    be_report_table source = be_make_slice_table(slices, NULL),
                    summary = be_make_slice_summary_table(slices, NULL),
                    table = be_create_overview_table("Slice", &report->evaluation->params.match);
    if (estimates)
        be_report_table_add_column(&table, (be_column){"95% interval", NULL, BE_COLUMN_METRIC});
    if (slices->has_miss_rate)
        be_report_table_add_column(&table, (be_column){be_get_miss_rate_name(), NULL, BE_COLUMN_METRIC});
    size_t small_slice_count = 0;
    BE_FOR_EACH_ROW (row, &source) {
        be_report_table_add_text(&table, be_get_slice_label(&slices->items[row.index]));
        BE_COPY_CELLS(&table, row, BE_OVERVIEW_KEYS);
        if (estimates) {
            const be_estimate *map = &estimates[row.index][BE_CLASS_MAP];
            be_report_table_add_interval(&table, map->low, map->high, false);
            small_slice_count += isnan(map->low) && !isnan(map->value);
        }
        if (slices->has_miss_rate)
            BE_COPY_CELLS(&table, row, be_get_miss_rate_name());
    }
    if (be_get_cell_number((be_table_row){&summary, BE_CLASS_MAP}, "slices") > 1) {
        add_summary_row(&table, &summary, "Mean", "mean");
        add_summary_row(&table, &summary, "Std. dev.", "std");
    }
    be_report_table_close(&source, &document->text.failed);
    be_report_table_close(&summary, &document->text.failed);
    be_write_table(document, &table);
    if (small_slice_count)
        be_write_paragraph(document, BE_STYLE_DIM, "%zu slice%s too few %s for an interval.",
                           small_slice_count, small_slice_count == 1 ? " has" : "s have",
                           be_is_grouped(report->intervals) ? "images or groups" : "images");
}

void be_json_add_slice_summary(be_json *json, cJSON *parent, const be_slices *slices,
                               const be_slices *baseline) {
    be_report_table summary = be_make_slice_summary_table(slices, baseline);
    be_json_add_metric_rows(json, be_json_add_object(json, parent, "slice_summary"),
                            &(be_table_row){&summary, 0}, BE_CLASS_METRIC_COUNT, "mean");
    be_report_table_close(&summary, &json->failed);
}

void be_json_add_slices(be_json *json, const be_slices *slices, const be_class_estimates *estimates) {
    be_json_add_string(json, json->root, "slice_by", slices->source);
    cJSON *records = be_json_add_array(json, json->root, "slices");
    be_report_table table = be_make_slice_table(slices, estimates);
    BE_FOR_EACH_ROW (row, &table) {
        cJSON *record = be_json_add_object(json, records, NULL);
        be_json_add_cells(json, record, row, NULL, NULL);
        be_json_add_string(json, record, "fingerprint", slices->items[row.index].fingerprint);
    }
    be_report_table_close(&table, &json->failed);
    be_json_add_slice_summary(json, json->root, slices, NULL);
}
