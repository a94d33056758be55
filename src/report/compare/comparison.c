/* The machine-readable formats of a comparison: JSON and CSV. */
#include "report/compare/comparison.h"

#include "report/eval/intervals.h"
#include "report/eval/type_sections.h"

/* NULL unless the model has the first model's slices, which index its estimates. */
static const be_class_estimates *get_slice_estimates(const be_comparison *comparison, size_t model) {
    const be_slices *first = comparison->slices[0], *slices = comparison->slices[model];
    bool is_same = first && first->count == slices->count;
    for (size_t i = 0; is_same && i < first->count; i++)
        is_same = be_compare_slices(&first->items[i], &slices->items[i]) == 0;
    return is_same ? comparison->bootstrap.models[model].slices : NULL;
}

/* A model's entry is its own report, with its intervals. Only the primary type's has the metadata and notes.
 */
static void add_model(be_json *json, cJSON *models, const be_comparison_report *report, size_t model,
                      bool is_primary) {
    const be_comparison *comparison = report->comparison;
    be_json entry = {.root = be_json_add_object(json, models, NULL)};
    be_json_add_string(&entry, entry.root, "label", comparison->labels[model]);
    if (is_primary)
        be_json_add_metadata(&entry, report->models[model]);
    be_json_add_metrics(&entry, entry.root, comparison->evaluations[model]);
    be_json_add_classes(&entry, entry.root, comparison->evaluations[model]);
    be_json_add_intervals(&entry, &comparison->bootstrap, model, comparison->evaluations[0]);
    if (comparison->slices[model])
        be_json_add_slices(&entry, comparison->slices[model], get_slice_estimates(comparison, model));
    if (is_primary)
        be_json_add_notes(&entry, report->models[model]->notes);
    json->failed |= entry.failed;
}

static void add_slice_changes(be_json *json, cJSON *entry, const be_comparison *comparison, size_t model) {
    cJSON *records = be_json_add_array(json, entry, "slices");
    be_report_table changes = be_make_slice_change_table(comparison, model);
    for (be_table_row row = {&changes, 0}; row.index < changes.row_count;) {
        cJSON *record = be_json_add_object(json, records, NULL);
        be_json_add_cell(json, record, "name", row, "slice");
        be_json_add_cells(json, record, row, "images", "objects");
        be_json_add_metric_rows(json, record, &row, BE_CLASS_METRIC_COUNT, "baseline");
    }
    be_report_table_close(&changes, &json->failed);
    if (comparison->slices[0] && comparison->slices[model])
        be_json_add_slice_summary(json, entry, comparison->slices[model], comparison->slices[0]);
}

static void add_pair(be_json *json, cJSON *pairs, const be_comparison_report *report, size_t model) {
    const be_comparison *comparison = report->comparison;
    cJSON *entry = be_json_add_object(json, pairs, NULL);
    be_json_add_string(json, entry, "baseline", comparison->labels[0]);
    be_json_add_string(json, entry, "model", comparison->labels[model]);
    be_report_table changes = be_make_change_table(comparison, model),
                    classes = be_make_compared_class_table(comparison, model);
    be_table_row change = {&changes, 0};
    be_json_add_metric_rows(json, be_json_add_object(json, entry, "metrics"), &change,
                            comparison->evaluations[0]->metric_count, "baseline");
    cJSON *records = be_json_add_array(json, entry, "classes");
    BE_FOR_EACH_ROW (row, &classes) {
        cJSON *record = be_json_add_object(json, records, NULL);
        be_json_add_cells(json, record, row, "id", NULL);
        be_json_add_metric_rows(json, record, &change, BE_CLASS_METRIC_COUNT, "baseline");
        be_json_serialize_element(json, records, record);
    }
    be_report_table_close(&changes, &json->failed);
    be_report_table_close(&classes, &json->failed);
    if (be_has_slices(comparison))
        add_slice_changes(json, entry, comparison, model);
    be_json_add_differences(json, entry, report, model);
}

static void add_type(be_json *json, const be_comparison_report *report, size_t index) {
    const be_comparison *comparison = report->comparison;
    be_json section = be_json_add_type_section(json, comparison->evaluations[0], index);
    cJSON *pairs = be_json_add_array(&section, section.root, "comparisons");
    for (size_t model = 1; model < comparison->model_count; model++)
        add_pair(&section, pairs, report, model);
    cJSON *models = be_json_add_array(&section, section.root, "models");
    for (size_t model = 0; model < comparison->model_count; model++)
        add_model(&section, models, report, model, !index);
    json->failed |= section.failed;
}

static char *render_json(const be_comparison_report *reports, boxeval_error *error) {
    const be_evaluation *first = reports->comparison->evaluations[0];
    be_json json = be_json_start_for_type("boxeval-comparison", first);
    be_json_add_string(&json, json.root, "protocol", first->params.name);
    be_json_add_string(&json, json.root, "rule_set", first->params.rule_set);
    be_json_add_resampling(&json, json.root, &reports->comparison->bootstrap);
    for (size_t i = 0; i < reports->types.count; i++)
        add_type(&json, &reports[i], i);
    be_json_add_notes(&json, reports->notes);
    return be_json_finish(&json, error);
}

/* `changes` is a change table or a slice change table, which this frees. */
static void add_csv_rows(be_report_table *table, be_report_table changes, const char *type_name,
                         bool has_slices) {
    const bool is_per_slice = be_find_column(&changes, "slice") < changes.column_count;
    BE_FOR_EACH_ROW (row, &changes) {
        BE_COPY_CELLS(table, row, "model", "id");
        be_report_table_add_text(table, is_per_slice ? "all" : be_get_cell_text(row, "class"));
        be_report_table_add_format(table, "%s%s%s", type_name ? type_name : "", type_name ? "." : "",
                                   be_get_cell_text(row, "metric"));
        BE_COPY_CELLS(table, row, "baseline", "value", "delta", "low", "high", "p", "verdict");
        if (has_slices)
            BE_COPY_CELLS(table, row, "slice");
    }
    be_report_table_close(&changes, &table->arena.failed);
}

/* IoU types differ in their metrics, so each adds rows, with names like "segm.mAP". */
static void add_csv(be_document_writer *document, const be_comparison_report *reports) {
    const bool has_slices = be_has_slices(reports->comparison);
    be_report_table table = {};
    for (size_t i = 0; i < reports->types.count; i++) {
        const char *type_name = i ? reports->types.items[i]->name : NULL;
        const be_report_table changes = be_make_change_table(reports[i].comparison, BE_ALL_MODELS);
        for (size_t column = 0; !i && column < changes.column_count; column++)
            be_report_table_add_column(&table, changes.columns[column].definition);
        if (!i && has_slices)
            be_report_table_add_column(&table, (be_column){NULL, "slice", BE_COLUMN_TEXT});
        add_csv_rows(&table, changes, type_name, has_slices);
        if (has_slices)
            add_csv_rows(&table, be_make_slice_change_table(reports[i].comparison, BE_ALL_MODELS), type_name,
                         true);
    }
    be_write_table(document, &table);
}

char *be_render_comparison(const be_comparison_report *reports, boxeval_format format, boxeval_error *error) {
    if (format == BOXEVAL_FORMAT_JSON)
        return render_json(reports, error);
    be_document_writer document = {.format = format};
    if (format == BOXEVAL_FORMAT_CSV)
        add_csv(&document, reports);
    else if (be_is_document_format(format))
        be_write_comparison(&document, reports);
    else
        return be_fail_unsupported_format(error);
    return be_string_release(&document.text, error);
}
