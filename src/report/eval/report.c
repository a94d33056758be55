#include "report/eval/report.h"

#include "base/error.h"
#include "metrics/operating_point.h"

#include "report/eval/intervals.h"
#include "report/eval/type_sections.h"

be_report_table be_make_metric_table(const be_evaluation *evaluation) {
    be_report_table table = be_create_metric_table();
    for (size_t i = 0; i < evaluation->metric_count; i++) {
        be_report_table_add_text(&table, evaluation->metrics[i].name);
        be_report_table_add_number(&table, evaluation->metrics[i].value);
    }
    return table;
}

void be_json_add_metrics(be_json *json, cJSON *parent, const be_evaluation *evaluation) {
    be_json_add_metric_table(json, parent, be_make_metric_table(evaluation));
}

/* Adds the results of the IoU type at `index`. */
static void add_results(be_json *json, const be_report *report, size_t index, bool is_full) {
    be_json section = be_json_add_type_section(json, report->evaluation, index);
    be_json_add_metrics(&section, section.root, report->evaluation);
    if (is_full)
        be_json_add_gate_metrics(&section, report);
    else
        be_json_add_classes(&section, section.root, report->evaluation);
    if (report->intervals)
        be_json_add_intervals(&section, report->intervals, 0, report->evaluation);
    if (report->slices)
        be_json_add_slices(&section, report->slices, be_get_slice_estimates(report));
    if (report->protocol_comparison)
        be_json_add_protocol_comparison(&section, report->protocol_comparison);
    json->failed = section.failed;
}

static char *render_json(const be_report *report, bool is_full, boxeval_error *error) {
    const be_evaluation *evaluation = report->evaluation;
    be_json json = be_json_start_for_type(BE_REPORT_FORMAT, evaluation);
    be_json_add_metadata(&json, report);
    for (size_t i = 0; i <= evaluation->further_type_count; i++)
        add_results(&json, be_get_type_report(report, i), i, is_full);
    be_json_add_notes(&json, report->notes);
    return be_json_finish(&json, error);
}

static void add_operating_point(be_document_writer *document, const be_evaluation *evaluation,
                                bool names_type) {
    if (isnan(evaluation->confidence))
        return;
    const be_class_metrics overall = be_get_overall_metrics(evaluation);
    const be_eval_params *params = &evaluation->params;
    const bool is_explicit = !isnan(params->confidence);
    const be_decimal confidence = be_format_confidence(evaluation);
    be_write_paragraph(document, BE_STYLE_PLAIN,
                       "%s%sP and R at confidence %s%s and %s %.4g: mean F1 %.3f; in all TP %u, FP %u, FN %u",
                       names_type ? params->iou_type->title : "", names_type ? " " : "", confidence.text,
                       is_explicit ? "" : " (best F1)", params->geometry.similarity,
                       be_get_operating_iou(params), evaluation->rates.f1, overall.tp, overall.fp,
                       overall.fn);
}

/* The metrics with one id, in a row for each IoU type. */
static void add_metric_rows(be_document_writer *document, const be_evaluation *primary, be_metric_id id) {
    be_report_table table = {};
    const bool has_type_column = primary->further_type_count;
    if (has_type_column)
        be_report_table_add_column(&table, (be_column){"IoU type", NULL, BE_COLUMN_TEXT});
    const be_evaluation *evaluation;
    for (size_t i = 0; (evaluation = be_get_type_evaluation(primary, i)); i++)
        for (const be_summary_metric *metric = evaluation->metrics;
             metric < evaluation->metrics + evaluation->metric_count; metric++)
            if (be_get_metric_row(metric->spec.id) == id &&
                (metric->is_defined || evaluation->params.extra_max_dets_count) &&
                be_find_column(&table, metric->name) == table.column_count)
                be_report_table_add_column(&table, (be_column){metric->name, metric->name, BE_COLUMN_METRIC});
    for (size_t i = 0; (evaluation = be_get_type_evaluation(primary, i)); i++) {
        if (has_type_column)
            be_report_table_add_text(&table, evaluation->params.iou_type->name);
        for (size_t column = has_type_column; column < table.column_count; column++)
            be_report_table_add_number(&table,
                                       be_get_metric_value(evaluation, table.columns[column].definition.key));
    }
    be_write_table(document, &table);
}

static void add_requested_sections(be_document_writer *document, const be_report *report, size_t type_count) {
    if (report->intervals || report->slices || report->protocol_comparison)
        be_write_type_heading(document, report->evaluation, type_count);
    if (report->intervals)
        be_write_intervals(document, report->intervals, report->evaluation);
    if (report->slices)
        be_write_slices(document, report);
    if (report->protocol_comparison)
        be_write_protocol_comparison(document, report->protocol_comparison);
}

static void add_sections(be_document_writer *document, const be_report *report) {
    const be_evaluation *primary = report->evaluation;
    be_write_metadata(document, primary);
    be_write_classes(document, primary);
    for (size_t i = 0; i <= primary->further_type_count; i++)
        add_operating_point(document, be_get_type_evaluation(primary, i), primary->further_type_count);
    add_metric_rows(document, primary, BE_METRIC_AP);
    add_metric_rows(document, primary, BE_METRIC_AR);
    for (size_t i = 0; i <= primary->further_type_count; i++)
        add_requested_sections(document, be_get_type_report(report, i), primary->further_type_count + 1);
    be_write_notes(document, report->notes);
}

static void add_csv(be_document_writer *document, const be_report *report, bool lists_slices) {
    const be_iou_types types = be_list_iou_types(report->evaluation);
    be_report_table tables[BE_MAX_IOU_TYPES];
    for (size_t i = 0; i < types.count; i++) {
        const be_report *type = be_get_type_report(report, i);
        tables[i] = lists_slices      ? be_make_slice_csv_table(type)
                    : type->intervals ? be_make_class_interval_table(type->intervals, type->evaluation)
                                      : be_make_class_table(type->evaluation, true);
    }
    be_report_table table = be_join_type_tables(tables, &types, "images");
    be_write_table(document, &table);
}

char *be_render_report(const be_report *report, boxeval_format format, boxeval_error *error) {
    if (format == BOXEVAL_FORMAT_JSON || format == BOXEVAL_FORMAT_FULL_JSON)
        return render_json(report, format == BOXEVAL_FORMAT_FULL_JSON, error);
    const bool lists_slices = format == BOXEVAL_FORMAT_SLICE_CSV;
    if (lists_slices && !report->slices) {
        (void)be_fail_usage(error, "--slice-csv needs --slice");
        return NULL;
    }
    be_document_writer document = {.format = lists_slices ? BOXEVAL_FORMAT_CSV : format};
    if (format == BOXEVAL_FORMAT_COCO_SUMMARY)
        be_add_coco_summary(&document.text, report);
    else if (document.format == BOXEVAL_FORMAT_CSV)
        add_csv(&document, report, lists_slices);
    else if (be_is_document_format(format))
        add_sections(&document, report);
    else
        return be_fail_unsupported_format(error);
    return be_string_release(&document.text, error);
}
