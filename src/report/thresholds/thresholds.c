#include "report/thresholds/thresholds.h"

#include "report/eval/type_sections.h"
#include "report/thresholds/objective.h"

static bool is_metric_reported(const be_thresholds *thresholds, const be_metric_spec *spec) {
    return be_is_metric_available(spec->id, &thresholds->objective.cost_params);
}

/* A macro average has neither counts nor "reached". */
static void add_json_average(be_json *json, const char *key, const be_thresholds *thresholds,
                             be_table_row row) {
    const bool is_macro = row.index == BE_AVERAGE_MACRO || row.index == BE_AVERAGE_CLASSES_MACRO;
    cJSON *record = be_json_add_object(json, json->root, key);
    if (row.index == BE_AVERAGE_MICRO)
        be_json_add_cell(json, record, "confidence", row, "confidence");
    for (const be_metric_spec *spec = be_detector_metrics;
         spec < be_detector_metrics + BE_DETECTOR_METRIC_COUNT; spec++)
        if (is_metric_reported(thresholds, spec) && !(is_macro && be_metric_infos[spec->id].is_count))
            be_json_add_cell(json, record, be_get_metric_name(spec), row, be_get_metric_name(spec));
    if (!is_macro)
        be_json_add_cell(json, record, "reached", row, "reached");
}

static void add_json_classes(be_json *json, const char *key, be_report_table classes) {
    cJSON *records = be_json_add_array(json, json->root, key);
    BE_FOR_EACH_ROW (row, &classes)
        be_json_add_cells(json, be_json_add_object(json, records, NULL), row, NULL, "reached");
    be_report_table_close(&classes, &json->failed);
}

static void add_json_type(be_json *document, const be_thresholds *thresholds, size_t index) {
    be_json json = be_json_add_type_section(document, thresholds->curves.evaluation, index);
    be_report_table averages = be_make_threshold_average_table(thresholds);
    add_json_average(&json, "metrics", thresholds, (be_table_row){&averages, BE_AVERAGE_MICRO});
    add_json_average(&json, "macro", thresholds, (be_table_row){&averages, BE_AVERAGE_MACRO});
    add_json_classes(&json, "classes", be_make_threshold_class_table(thresholds, true));
    add_json_average(&json, "classes_micro", thresholds, (be_table_row){&averages, BE_AVERAGE_CLASSES_MICRO});
    add_json_average(&json, "classes_macro", thresholds, (be_table_row){&averages, BE_AVERAGE_CLASSES_MACRO});
    add_json_classes(&json, "classes_at_overall", be_make_threshold_class_table(thresholds, false));
    be_json_add_table(&json, json.root, "lrp", be_make_lrp_table(thresholds));
    be_report_table_close(&averages, &json.failed);
    document->failed |= json.failed;
}

static char *render_json(const be_thresholds *thresholds, const be_nms_sweep *sweep, const be_report *report,
                         boxeval_error *error) {
    static const char *const sources[] = {[BE_THRESHOLDS_OPTIMIZED] = "chosen",
                                          [BE_THRESHOLDS_EXPLICIT] = "given",
                                          [BE_THRESHOLDS_APPLIED] = "applied"};
    be_json json = be_json_start_for_type(BE_THRESHOLDS_FORMAT, report->evaluation);
    be_json_add_metadata(&json, report);
    be_json_add_string(&json, json.root, "source", sources[thresholds->source]);
    be_json_add_objective(&json, &thresholds->objective, thresholds->was_optimized);
    for (size_t i = 0; i <= report->evaluation->further_type_count; i++)
        add_json_type(&json, &thresholds[i], i);
    if (sweep->step_count)
        be_json_add_table(&json, json.root, "nms_sweep", be_make_nms_table(sweep, &thresholds->objective));
    be_json_add_notes(&json, report->notes);
    return be_json_finish(&json, error);
}

/* The averages and the classes in one table: of one level for display, or of both for CSV. */
typedef struct combined_table {
    boxeval_format format;
    const be_metric_spec *metrics[BE_DETECTOR_METRIC_COUNT];
    size_t metric_count;
    bool has_remarks;
    be_report_table table;
} combined_table;

/* An undefined confidence is "n/a" in the first row, and blank in the others. */
static void add_row(combined_table *combined, const char *name, be_table_row row, be_style style) {
    be_report_table *table = &combined->table;
    table->style = style;
    be_report_table_add_text(table, name);
    if (isnan(be_get_cell_number(row, "confidence")) && table->row_count)
        be_report_table_add_text(table, "");
    else
        BE_COPY_CELLS(table, row, "confidence");
    for (size_t i = 0; i < combined->metric_count; i++)
        be_report_table_add_metric(table, be_get_cell_number(row, be_get_metric_name(combined->metrics[i])),
                                   combined->metrics[i]->id, combined->format);
    const char *remark = be_get_cell_text(row, "remark");
    combined->has_remarks |= remark != NULL;
    table->style = remark ? BE_STYLE_BAD : BE_STYLE_PLAIN;
    be_report_table_add_text(table, remark ? remark : "");
}

/* Every IoU type lists the same classes, so that their tables can be joined. */
static bool is_class_listed(const be_evaluation *primary, size_t class_index) {
    bool is_listed = false;
    for (size_t i = 0; i <= primary->further_type_count; i++) {
        const be_class_counts *counts = be_get_class_counts(be_get_type_evaluation(primary, i), class_index);
        is_listed |= counts->object_counts[BE_AREA_ALL] || counts->prediction_count;
    }
    return is_listed;
}

static void add_rows(combined_table *combined, const be_thresholds *thresholds,
                     const be_evaluation *primary) {
    be_report_table averages = be_make_threshold_average_table(thresholds),
                    classes = be_make_threshold_class_table(thresholds, true);
    add_row(combined, "all (micro)", (be_table_row){&averages, BE_AVERAGE_MICRO}, BE_STYLE_BOLD);
    add_row(combined, "all (macro)", (be_table_row){&averages, BE_AVERAGE_MACRO}, BE_STYLE_BOLD);
    BE_FOR_EACH_ROW (row, &classes) {
        const bool has_objects = be_get_cell_number(row, "objects") > 0;
        if (is_class_listed(primary, row.index))
            add_row(combined, be_get_cell_text(row, "name"), row,
                    has_objects ? BE_STYLE_PLAIN : BE_STYLE_DIM);
    }
    if (thresholds->source != BE_THRESHOLDS_EXPLICIT) {
        add_row(combined, "per class (micro)", (be_table_row){&averages, BE_AVERAGE_CLASSES_MICRO},
                BE_STYLE_BOLD);
        add_row(combined, "per class (macro)", (be_table_row){&averages, BE_AVERAGE_CLASSES_MACRO},
                BE_STYLE_BOLD);
    }
    be_report_table_close(&averages, &combined->table.arena.failed);
    be_report_table_close(&classes, &combined->table.arena.failed);
}

/* BE_LEVEL_COUNT selects both levels. */
static be_report_table make_table(const be_thresholds *thresholds, const be_evaluation *primary,
                                  be_level level, boxeval_format format) {
    const char *instance_title = thresholds->curves.evaluation->view ? "Instances" : "Boxes";
    const be_column columns[] = {
        {level == BE_BOX_LEVEL ? instance_title : "Images", "name", BE_COLUMN_TEXT},
        {level == BE_BOX_LEVEL ? "Confidence" : NULL, "confidence", BE_COLUMN_EXACT}};
    combined_table combined = {.format = format, .table = BE_REPORT_TABLE(columns)};
    be_report_table *table = &combined.table;
    for (const be_metric_spec *spec = be_detector_metrics;
         spec < be_detector_metrics + BE_DETECTOR_METRIC_COUNT; spec++)
        if (is_metric_reported(thresholds, spec) && (level == BE_LEVEL_COUNT || spec->level == level)) {
            combined.metrics[combined.metric_count++] = spec;
            be_report_table_add_column(
                table, (be_column){be_get_metric_title(spec), be_get_metric_name(spec), BE_COLUMN_METRIC});
        }
    be_report_table_add_column(table, (be_column){NULL, "remark", BE_COLUMN_TEXT});
    add_rows(&combined, thresholds, primary);
    if (level == BE_BOX_LEVEL && combined.has_remarks && !table->arena.failed)
        table->columns[table->column_count - 1].definition.title = "";
    return combined.table;
}

static void add_recommendation(be_document_writer *document, const be_thresholds *thresholds) {
    const be_eval_params *params = &thresholds->curves.evaluation->params;
    const double iou = be_get_operating_iou(params);
    const char *similarity = params->geometry.similarity;
    const be_metric_row *row = &thresholds->overall.micro;
    const be_decimal confidence = be_format_double(row->confidence);
    const be_objective_title objective = be_describe_objective(&thresholds->objective);
    const bool is_missed = be_get_target_status(&thresholds->objective, row) == BE_TARGET_MISSED;
    if (isnan(row->confidence))
        be_write_paragraph(document, BE_STYLE_BAD, "There are no predictions to choose a confidence by.");
    else if (!thresholds->was_optimized)
        be_write_paragraph(document, BE_STYLE_PLAIN, "At confidence %s and %s %.4g.", confidence.text,
                           similarity, iou);
    else if (thresholds->source == BE_THRESHOLDS_APPLIED)
        be_write_paragraph(document, is_missed ? BE_STYLE_BAD : BE_STYLE_PLAIN,
                           "At the saved confidence %s, chosen for %s, and %s %.4g.%s", confidence.text,
                           objective.text, similarity, iou,
                           is_missed ? " The target is not met on this data." : "");
    else if (is_missed)
        be_write_paragraph(document, BE_STYLE_BAD,
                           "At %s %.4g, %s cannot be reached. Confidence %s is the closest.", similarity, iou,
                           objective.text, confidence.text);
    else
        be_write_paragraph(document, BE_STYLE_PLAIN,
                           "For %s at %s %.4g, keep predictions with confidence %s or more.", objective.text,
                           similarity, iou, confidence.text);
}

static void add_csv(be_document_writer *document, const be_thresholds *thresholds,
                    const be_evaluation *primary) {
    const be_iou_types types = be_list_iou_types(primary);
    be_report_table tables[BE_MAX_IOU_TYPES];
    for (size_t i = 0; i < types.count; i++)
        tables[i] = make_table(&thresholds[i], primary, BE_LEVEL_COUNT, document->format);
    be_report_table table = be_join_type_tables(tables, &types, "confidence");
    be_write_table(document, &table);
}

static void add_type(be_document_writer *document, const be_thresholds *thresholds,
                     const be_evaluation *primary) {
    be_write_type_heading(document, thresholds->curves.evaluation, primary->further_type_count + 1);
    add_recommendation(document, thresholds);
    for (be_level level = 0; level < BE_LEVEL_COUNT; level++) {
        be_report_table table = make_table(thresholds, primary, level, document->format);
        be_write_table(document, &table);
    }
    if (thresholds->curves.has_objects) {
        be_report_table table = be_make_lrp_table(thresholds);
        be_write_table(document, &table);
    }
}

static void add_sweep(be_document_writer *document, const be_thresholds *primary, const be_nms_sweep *sweep) {
    const be_nms_step *best = &sweep->steps[sweep->best_index];
    be_write_paragraph(
        document, BE_STYLE_PLAIN, "Of %zu NMS thresholds, the best is %s %s, with confidence %s.",
        sweep->step_count, primary->curves.evaluation->params.geometry.similarity,
        be_format_double(best->iou).text,
        isnan(best->metrics.confidence) ? "n/a" : be_format_double(best->metrics.confidence).text);
    be_report_table table = be_make_nms_table(sweep, &primary->objective);
    be_write_table(document, &table);
}

char *be_render_thresholds(const be_thresholds *thresholds, const be_nms_sweep *sweep,
                           const be_report *report, boxeval_format format, boxeval_error *error) {
    if (format == BOXEVAL_FORMAT_JSON)
        return render_json(thresholds, sweep, report, error);
    be_document_writer document = {.format = format};
    if (format == BOXEVAL_FORMAT_CSV) {
        add_csv(&document, thresholds, report->evaluation);
    } else if (be_is_document_format(format)) {
        be_write_metadata(&document, report->evaluation);
        if (sweep->step_count)
            add_sweep(&document, thresholds, sweep);
        for (size_t i = 0; i <= report->evaluation->further_type_count; i++)
            add_type(&document, &thresholds[i], report->evaluation);
        be_write_projection_params(&document, &thresholds->objective.cost_params, "images without the class");
        be_write_notes(&document, report->notes);
    } else {
        return be_fail_unsupported_format(error);
    }
    return be_string_release(&document.text, error);
}
