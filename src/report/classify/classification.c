#include "report/classify/classification.h"

#include "base/sort.h"
#include "report/thresholds/objective.h"

#define MAX_MATRIX_CLASSES 20 /* classes */
#define MAX_CONFUSED_PAIRS 10 /* listed instead of a larger matrix */

static bool has_column(const be_report_table *table, const char *key) {
    return be_find_column(table, key) < table->column_count;
}

/* Omits the counts that an average does not have. */
static void add_json_metrics(be_json *json, cJSON *record, be_table_row row) {
    for (size_t i = 0; i < BE_CLASSIFIER_METRIC_COUNT; i++) {
        const char *name = be_metric_infos[be_classifier_metrics[i]].name;
        if (has_column(row.table, name) &&
            !(be_metric_infos[be_classifier_metrics[i]].is_count && isnan(be_get_cell_number(row, name))))
            be_json_add_cell(json, record, name, row, name);
    }
}

static char *render_json(const be_classification *result, boxeval_error *error) {
    be_json json = be_json_start("boxeval-classification", 1);
    be_report_table summary = be_make_classifier_summary_table(result),
                    averages = be_make_classifier_class_table(result, true),
                    classes = be_make_classifier_class_table(result, false);
    be_json_add_cells(&json, json.root, (be_table_row){&summary, 0}, "cases", "positive");
    be_json_add_objective(&json, &result->objective, result->was_optimized);
    cJSON *metrics = be_json_add_metric_table(&json, json.root, be_make_classifier_metric_table(result));
    if (be_has_target(&result->objective))
        be_json_add_cell(&json, metrics, "reached", (be_table_row){&summary, 0}, "reached");
    BE_FOR_EACH_ROW (row, &averages)
        add_json_metrics(&json, be_json_add_object(&json, json.root, be_get_cell_text(row, "name")), row);
    cJSON *records = be_json_add_array(&json, json.root, "classes");
    BE_FOR_EACH_ROW (row, &classes) {
        cJSON *record = be_json_add_object(&json, records, NULL);
        be_json_add_cells(&json, record, row, "name", "cases");
        add_json_metrics(&json, record, row);
    }
    be_report_table_close(&summary, &json.failed);
    be_report_table_close(&averages, &json.failed);
    be_report_table_close(&classes, &json.failed);
    be_json_add_table(&json, json.root, "confusion", be_make_classifier_confusion_table(result));
    be_json_add_notes(&json, &result->notes);
    return be_json_finish(&json, error);
}

static void add_matrix(be_document_writer *document, const be_classification *result) {
    be_report_table table = {};
    be_report_table_add_column(&table, (be_column){"True \\ predicted", NULL, BE_COLUMN_TEXT});
    for (size_t c = 0; c < result->class_count; c++)
        be_report_table_add_column(&table, (be_column){result->names[c], NULL, BE_COLUMN_INTEGER});
    const be_label_pair_count *pair = result->pairs, *end = pair + result->pair_count;
    for (size_t true_class = 0; true_class < result->class_count; true_class++) {
        table.style = BE_STYLE_PLAIN;
        be_report_table_add_text(&table, result->names[true_class]);
        for (size_t predicted_class = 0; predicted_class < result->class_count; predicted_class++) {
            const bool has_count =
                pair < end && pair->true_class == true_class && pair->predicted_class == predicted_class;
            table.style = true_class == predicted_class ? BE_STYLE_BOLD
                          : has_count                   ? BE_STYLE_PLAIN
                                                        : BE_STYLE_DIM;
            be_report_table_add_number(&table, has_count ? (double)pair++->count : 0);
        }
    }
    be_write_table(document, &table);
}

static void add_confused_pairs(be_document_writer *document, const be_classification *result) {
    be_sort_item *ranked = be_alloc(2 * result->pair_count, sizeof *ranked);
    document->text.failed |= !ranked;
    size_t count = 0;
    for (uint32_t i = 0; ranked && i < result->pair_count; i++)
        if (result->pairs[i].true_class != result->pairs[i].predicted_class)
            ranked[count++] = (be_sort_item){.key = ~(uint64_t)result->pairs[i].count, .index = i};
    if (count) {
        be_sort(ranked, ranked + count, count);
        static const be_column columns[] = {{"Most confused: true", NULL, BE_COLUMN_TEXT},
                                            {"predicted", NULL, BE_COLUMN_TEXT},
                                            {"Cases", NULL, BE_COLUMN_INTEGER}};
        be_report_table pairs = be_make_classifier_confusion_table(result), table = BE_REPORT_TABLE(columns);
        for (size_t i = 0; i < BE_MIN(count, MAX_CONFUSED_PAIRS); i++)
            BE_COPY_CELLS(&table, ((be_table_row){&pairs, ranked[i].index}), "truth", "predicted", "count");
        be_report_table_close(&pairs, &document->text.failed);
        be_write_table(document, &table);
    }
    free(ranked);
}

static void add_binary_metrics(be_document_writer *document, const be_classification *result) {
    static const be_column columns[] = {{"Metric", NULL, BE_COLUMN_TEXT},
                                        {"Value", NULL, BE_COLUMN_PRECISE_METRIC}};
    be_report_table metrics = be_make_classifier_metric_table(result), table = BE_REPORT_TABLE(columns);
    for (size_t i = 0; i < BE_CLASSIFIER_METRIC_COUNT; i++) {
        const be_metric_id id = be_classifier_metrics[i];
        const be_metric_info *info = &be_metric_infos[id];
        const be_table_row row = be_find_row(&metrics, "name", info->name);
        if (!info->is_count && row.index < metrics.row_count) {
            be_report_table_add_text(&table, info->title);
            be_report_table_add_metric(&table, be_get_cell_number(row, "value"), id, document->format);
        }
    }
    be_report_table_close(&metrics, &document->text.failed);
    be_write_table(document, &table);
}

/* Adds the cells after the name. */
static void add_class_cells(be_report_table *table, be_table_row row, boxeval_format format) {
    BE_COPY_CELLS(table, row, "cases");
    for (size_t i = 0; i < BE_CLASSIFIER_METRIC_COUNT; i++) {
        const be_metric_id id = be_classifier_metrics[i];
        const be_metric_info *info = &be_metric_infos[id];
        if (has_column(row.table, info->name))
            be_report_table_add_metric(table, be_get_cell_number(row, info->name), id, format);
    }
}

static void add_classes(be_document_writer *document, const be_classification *result) {
    static const be_column columns[] = {{"Class", "name", BE_COLUMN_TEXT},
                                        {"Cases", "cases", BE_COLUMN_INTEGER}};
    be_report_table classes = be_make_classifier_class_table(result, false),
                    averages = be_make_classifier_class_table(result, true), table = BE_REPORT_TABLE(columns);
    for (size_t i = 0; i < BE_CLASSIFIER_METRIC_COUNT; i++) {
        const be_metric_id id = be_classifier_metrics[i];
        const be_metric_info *info = &be_metric_infos[id];
        /* A document shows the counts in its matrix and the accuracy in its heading. */
        if (has_column(&classes, info->name))
            be_report_table_add_column(
                &table, (be_column){info->is_count || id == BE_METRIC_ACCURACY ? NULL : info->short_title,
                                    info->name, BE_COLUMN_PRECISE_METRIC});
    }
    BE_FOR_EACH_ROW (row, &classes) {
        BE_COPY_CELLS(&table, row, "name");
        add_class_cells(&table, row, document->format);
    }
    table.style = BE_STYLE_BOLD;
    BE_FOR_EACH_ROW (row, &averages) {
        be_report_table_add_format(&table, "(%s)", be_get_cell_text(row, "name"));
        add_class_cells(&table, row, document->format);
    }
    be_report_table_close(&classes, &table.arena.failed);
    be_report_table_close(&averages, &table.arena.failed);
    be_write_table(document, &table);
}

static void add_summary(be_document_writer *document, const be_classification *result) {
    const char *plural = be_pluralize((size_t)result->sample_count);
    if (!result->is_binary) {
        be_write_heading(document, "%.0f case%s, %zu class%s; accuracy %.4f", result->sample_count, plural,
                         result->class_count, result->class_count == 1 ? "" : "es",
                         result->metrics.values[BE_METRIC_ACCURACY]);
        return;
    }
    const char *positive = result->names[BE_POSITIVE_CLASS];
    const bool is_named = strcmp(positive, "positive") != 0;
    be_write_heading(document, "%.0f case%s, %.0f positive%s%s", result->sample_count, plural,
                     result->metrics.values[BE_METRIC_TP] + result->metrics.values[BE_METRIC_FN],
                     is_named ? "; the positive label is " : "", is_named ? positive : "");
    const be_decimal threshold = be_format_double(result->threshold);
    const be_objective_title objective = be_describe_objective(&result->objective);
    if (be_check_target(&result->objective, &result->metrics) == BE_TARGET_MISSED)
        be_write_paragraph(document, BE_STYLE_BAD,
                           "The target, %s, cannot be reached. Threshold %s is the closest.", objective.text,
                           threshold.text);
    else if (result->was_optimized)
        be_write_paragraph(document, BE_STYLE_PLAIN, "For %s, count a score of %s or more as positive.",
                           objective.text, threshold.text);
    else if (!isnan(result->threshold))
        be_write_paragraph(document, BE_STYLE_PLAIN, "A score of %s or more counts as positive.",
                           threshold.text);
}

static void add_sections(be_document_writer *document, const be_classification *result) {
    add_summary(document, result);
    if (result->class_count <= MAX_MATRIX_CLASSES)
        add_matrix(document, result);
    else
        add_confused_pairs(document, result);
    if (result->is_binary)
        add_binary_metrics(document, result);
    add_classes(document, result);
    be_write_projection_params(document, &result->objective.cost_params, "negatives");
    be_write_notes(document, &result->notes);
}

char *be_render_classification(const be_classification *result, boxeval_format format, boxeval_error *error) {
    if (format == BOXEVAL_FORMAT_JSON)
        return render_json(result, error);
    be_document_writer document = {.format = format};
    if (format == BOXEVAL_FORMAT_CSV)
        add_classes(&document, result);
    else if (be_is_document_format(format))
        add_sections(&document, result);
    else
        return be_fail_unsupported_format(error);
    return be_string_release(&document.text, error);
}
