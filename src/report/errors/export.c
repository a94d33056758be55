/* The machine-readable formats of the error analysis. */

#include "base/escape.h"
#include "base/os.h"
#include "base/path.h"
#include "report/errors/errors.h"
#include "report/errors/keypoints.h"
#include "report/eval/type_sections.h"

#define MAX_MATRIX_CLASSES 2000 /* above this, JSON has no dense matrix */

/* `row` is of the class table. */
static void add_delta_ap(be_json *json, cJSON *parent, be_table_row row) {
    static const char *const keys[] = {"count", "cost", "cost_mAP"};
    cJSON *errors = be_json_add_object(json, parent, "errors");
    for (be_error_type type = 0; type < BE_ERROR_TYPE_COUNT; type++) {
        cJSON *entry = be_json_add_object(json, errors, be_error_type_infos[type].name);
        for (size_t i = 0; i < BE_COUNT(keys); i++)
            be_json_add_cell(json, entry, keys[i], row, be_format_error_key(type, keys[i]).text);
    }
}

static void add_tide(be_json *json, const be_error_analysis *analysis, be_table_row summary) {
    be_json_add_cells(json, be_json_add_object(json, json->root, "tide"), summary, "mAP", "mAP_over_ious");
    be_report_table delta_aps = be_make_delta_ap_table(&analysis->tide);
    cJSON *ranking = be_json_add_array(json, json->root, "ranking");
    BE_FOR_EACH_ROW (row, &delta_aps)
        be_json_add_cell(json, ranking, NULL, row, "error");
    be_report_table_close(&delta_aps, &json->failed);
    be_report_table classes = be_make_error_class_table(analysis, true);
    add_delta_ap(json, json->root, (be_table_row){&classes, 0});
    cJSON *records = be_json_add_array(json, json->root, "classes");
    for (be_table_row row = {&classes, 1}; row.index < classes.row_count; row.index++) {
        cJSON *record = be_json_add_object(json, records, NULL);
        be_json_add_cells(json, record, row, "id", "AP");
        be_json_add_cell(json, record, "AP_over_ious", row, "AP_over_ious");
        add_delta_ap(json, record, row);
    }
    be_report_table_close(&classes, &json->failed);
}

/* Adds raw JSON text: a node for each cell would take 40 times the memory. */
static void add_matrix_row(be_json *json, cJSON *rows, const uint32_t *counts, size_t size) {
    be_string_buffer text = {};
    for (size_t i = 0; i < size; i++) {
        be_string_append(&text, i ? ", " : "[");
        if (counts[i])
            be_string_appendf(&text, "%u", counts[i]);
        else
            be_string_append(&text, "0");
    }
    be_string_append(&text, "]");
    json->failed |= text.failed;
    be_json_add_raw(json, rows, NULL, be_string_get(&text));
    be_string_free(&text);
}

static void add_matrix(be_json *json, cJSON *parent, const be_confusion *confusion,
                       const be_eval_set *eval_set) {
    const size_t size = eval_set->class_count + 1;
    uint32_t *counts = be_alloc_zero(size * size, sizeof *counts);
    json->failed |= !counts;
    be_report_table cells = be_make_confusion_table(confusion, eval_set);
    for (be_table_row row = {&cells, 0}; counts && row.index < cells.row_count; row.index++)
        counts[(size_t)be_get_cell_number(row, "predicted_index") * size +
               (size_t)be_get_cell_number(row, "true_index")] = (uint32_t)be_get_cell_number(row, "count");
    be_report_table_close(&cells, &json->failed);
    cJSON *rows = be_json_add_array(json, parent, "matrix");
    for (size_t row = 0; counts && row < size; row++)
        add_matrix_row(json, rows, counts + row * size, size);
    free(counts);
}

static void add_confusion(be_json *json, const be_error_analysis *analysis, be_table_row summary) {
    const be_eval_set *eval_set = analysis->evaluation->eval_set;
    cJSON *confusion = be_json_add_object(json, json->root, "confusion");
    be_json_add_cell(json, confusion, "confidence", summary, "confusion_confidence");
    be_json_add_cell(json, confusion, "iou", summary, "confusion_iou");
    cJSON *labels = be_json_add_array(json, confusion, "labels");
    for (size_t i = 0; i <= eval_set->class_count; i++)
        be_json_add_string(json, labels, NULL, be_get_confusion_label(eval_set, i));
    if (eval_set->class_count <= MAX_MATRIX_CLASSES)
        add_matrix(json, confusion, &analysis->confusion, eval_set);
    else
        be_json_add_string(json, confusion, "matrix", NULL);
    be_json_add_table(json, confusion, "pairs", be_make_confused_pair_table(analysis, SIZE_MAX));
}

static void add_calibration(be_json *json, const be_calibration *calibration, be_table_row summary) {
    cJSON *entry = be_json_add_object(json, json->root, "calibration");
    be_json_add_cells(json, entry, summary, "ece", "mce");
    be_json_add_cell(json, entry, "iou", summary, "calibration_iou");
    be_json_add_cell(json, entry, "lowest_score", summary, "lowest_score");
    be_json_add_table(json, entry, "bins", be_make_calibration_table(calibration));
}

static void add_analysis(be_json *document, const be_error_analysis *analysis, size_t type_index) {
    const be_label_issues *issues = &analysis->label_issues;
    be_json json = be_json_add_type_section(document, analysis->evaluation, type_index);
    be_json_add_metrics(&json, json.root, analysis->evaluation);
    be_report_table summary_table = be_make_error_summary_table(analysis);
    const be_table_row summary = {&summary_table, 0};
    add_tide(&json, analysis, summary);
    add_confusion(&json, analysis, summary);
    add_calibration(&json, &analysis->calibration, summary);
    be_report_table_close(&summary_table, &json.failed);
    be_json_add_table(&json, json.root, "worst_images", be_make_worst_image_table(analysis, SIZE_MAX));
    be_json_add_table(&json, json.root, "wrong_labels",
                      be_make_label_issue_table(analysis, issues->wrong_labels, true, SIZE_MAX));
    be_json_add_table(&json, json.root, "missing_labels",
                      be_make_label_issue_table(analysis, issues->missing_labels, false, SIZE_MAX));
    be_json_add_table(&json, json.root, "hard_negatives",
                      be_make_label_issue_table(analysis, issues->hard_negatives, false, SIZE_MAX));
    be_json_add_keypoint_errors(&json, &analysis->keypoint_errors);
    document->failed |= json.failed;
}

char *be_render_error_json(const be_error_analysis *analyses, const be_report *report, boxeval_error *error) {
    be_json json = be_json_start_for_type(BE_ERROR_REPORT_FORMAT, report->evaluation);
    be_json_add_metadata(&json, report);
    for (size_t i = 0; i <= report->evaluation->further_type_count; i++)
        add_analysis(&json, &analyses[i], i);
    be_json_add_notes(&json, report->notes);
    return be_json_finish(&json, error);
}

char *be_render_delta_ap_csv(const be_error_analysis *analyses, boxeval_error *error) {
    const be_iou_types types = be_list_iou_types(analyses->evaluation);
    be_report_table tables[BE_MAX_IOU_TYPES];
    for (size_t i = 0; i < types.count; i++)
        tables[i] = be_make_error_class_table(&analyses[i], true);
    be_report_table table = be_join_type_tables(tables, &types, "AP");
    be_document_writer document = {.format = BOXEVAL_FORMAT_CSV};
    be_write_table(&document, &table);
    return be_string_release(&document.text, error);
}

/* Paths are made absolute, since trainers differ on what a relative line is relative to. Symbolic links are
 * not resolved: YOLO finds an image's labels by its path. */
static void add_line(be_string_buffer *text, const be_image *image, const char *working_directory) {
    const char *path = image->path;
    if (path && !be_os_get_root_length(path) && working_directory) {
        be_string_append_printable(text, working_directory);
        be_string_append(text, be_get_child_separator(working_directory));
        path += strncmp(path, "./", 2) == 0 ? 2 : 0;
    }
    be_string_append_printable(text, path ? path : be_get_image_label(image));
    be_string_append(text, "\n");
}

char *be_render_hard_negatives(const be_error_analysis *analysis, boxeval_error *error) {
    const be_eval_set *eval_set = analysis->evaluation->eval_set;
    const be_row_list *list = &analysis->label_issues.hard_negatives;
    bool *is_listed = be_alloc_zero(eval_set->image_count, sizeof *is_listed);
    char buffer[BE_PATH_CAPACITY];
    const char *working_directory = be_os_get_working_directory(buffer) ? buffer : NULL;
    be_string_buffer text = {.failed = !is_listed};
    for (size_t i = 0; is_listed && i < list->count; i++) {
        const uint32_t index = eval_set->predictions.image[list->rows[i]];
        if (!is_listed[index])
            add_line(&text, &eval_set->images[index], working_directory);
        is_listed[index] = true;
    }
    free(is_listed);
    return be_string_release(&text, error);
}
