/* The result tables of `errors`. */
#include "report/errors/errors.h"
#include "report/errors/reported_box.h"

static constexpr size_t OBJECT_COLUMN_COUNT = 3; /* the last columns of a label issue table */

be_report_table be_make_error_summary_table(const be_error_analysis *analysis) {
    static const be_column columns[] = {{.key = "mAP"},
                                        {.key = "iou"},
                                        {.key = "background_iou"},
                                        {NULL, "max_dets", BE_COLUMN_INTEGER},
                                        {.key = "mAP_over_ious"},
                                        {.key = "confusion_confidence"},
                                        {.key = "confusion_iou"},
                                        {.key = "ece"},
                                        {.key = "mce"},
                                        {.key = "calibration_iou"},
                                        {.key = "lowest_score"}};
    const be_tide *tide = &analysis->tide;
    const be_calibration *calibration = &analysis->calibration;
    const uint32_t max_dets = tide->match_params->max_dets;
    be_report_table table = BE_REPORT_TABLE(columns);
    BE_ADD_NUMBERS(&table, tide->overall.operating.ap, tide->iou, tide->background_iou,
                   max_dets == BE_UNLIMITED_DETS ? NAN : (double)max_dets, tide->overall.mean.ap);
    BE_ADD_NUMBERS(&table, analysis->confusion.confidence, analysis->confusion.iou);
    BE_ADD_NUMBERS(&table, calibration->ece, calibration->mce, calibration->iou, calibration->min_score);
    return table;
}

be_report_table be_make_delta_ap_table(const be_tide *tide) {
    static const be_column columns[] = {{NULL, "error", BE_COLUMN_TEXT},
                                        {NULL, "count", BE_COLUMN_INTEGER},
                                        {.key = "cost"},
                                        {.key = "cost_mAP"},
                                        {NULL, "meaning", BE_COLUMN_TEXT}};
    be_report_table table = BE_REPORT_TABLE(columns);
    for (size_t rank = 0; rank < BE_ERROR_TYPE_COUNT; rank++) {
        const be_error_type type = tide->ranked[rank];
        be_report_table_add_text(&table, be_error_type_infos[type].name);
        BE_ADD_NUMBERS(&table, (double)tide->overall.count[type], tide->overall.operating.delta_ap[type],
                       tide->overall.mean.delta_ap[type]);
        be_report_table_add_text(&table, be_error_type_infos[type].description);
    }
    return table;
}

be_title be_format_error_key(be_error_type type, const char *suffix) {
    be_title key;
    be_format(key.text, sizeof key.text, "%s_%s", be_error_type_infos[type].name, suffix);
    return key;
}

static void add_error_column(be_report_table *table, be_error_type type, const char *suffix,
                             be_column_kind kind) {
    be_report_table_add_column(table, (be_column){NULL, be_format_error_key(type, suffix).text, kind});
}

static void add_error_class_row(be_report_table *table, const be_class *category,
                                const be_error_delta_ap *delta_ap) {
    be_report_table_add_class(table, category);
    be_report_table_add_number(table, delta_ap->operating.ap);
    for (size_t type = 0; type < BE_ERROR_TYPE_COUNT; type++)
        BE_ADD_NUMBERS(table, (double)delta_ap->count[type], delta_ap->operating.delta_ap[type]);
    be_report_table_add_number(table, delta_ap->mean.ap);
    be_report_table_add_numbers(table, delta_ap->mean.delta_ap, BE_ERROR_TYPE_COUNT);
}

be_report_table be_make_error_class_table(const be_error_analysis *analysis, bool with_total) {
    static const be_column columns[] = {
        {NULL, "id", BE_COLUMN_ID}, {NULL, "name", BE_COLUMN_TEXT}, {.key = "AP"}};
    be_report_table table = BE_REPORT_TABLE(columns);
    for (be_error_type type = 0; type < BE_ERROR_TYPE_COUNT; type++) {
        add_error_column(&table, type, "count", BE_COLUMN_INTEGER);
        add_error_column(&table, type, "cost", BE_COLUMN_EXACT);
    }
    be_report_table_add_column(&table, (be_column){.key = "AP_over_ious"});
    for (be_error_type type = 0; type < BE_ERROR_TYPE_COUNT; type++)
        add_error_column(&table, type, "cost_mAP", BE_COLUMN_EXACT);
    const be_eval_set *eval_set = analysis->evaluation->eval_set;
    if (with_total)
        add_error_class_row(&table, NULL, &analysis->tide.overall);
    for (size_t c = 0; c < eval_set->class_count; c++)
        add_error_class_row(&table, &eval_set->classes[c], &analysis->tide.classes[c]);
    return table;
}

be_report_table be_make_confusion_table(const be_confusion *confusion, const be_eval_set *eval_set) {
    static const be_column columns[] = {{NULL, "true", BE_COLUMN_TEXT},
                                        {NULL, "predicted", BE_COLUMN_TEXT},
                                        {NULL, "count", BE_COLUMN_INTEGER},
                                        {NULL, "true_index", BE_COLUMN_INTEGER},
                                        {NULL, "predicted_index", BE_COLUMN_INTEGER}};
    be_report_table table = BE_REPORT_TABLE(columns);
    be_report_table_reserve(&table, confusion->cell_count);
    for (size_t i = 0; i < confusion->cell_count; i++) {
        const be_confusion_cell *cell = &confusion->cells[i];
        be_report_table_add_text(&table, be_get_confusion_label(eval_set, cell->true_class));
        be_report_table_add_text(&table, be_get_confusion_label(eval_set, cell->predicted_class));
        BE_ADD_NUMBERS(&table, (double)cell->count, cell->true_class, cell->predicted_class);
    }
    return table;
}

be_report_table be_make_calibration_table(const be_calibration *calibration) {
    static const be_column columns[] = {{.key = "low"},
                                        {.key = "high"},
                                        {NULL, "predictions", BE_COLUMN_INTEGER},
                                        {.key = "mean_score"},
                                        {.key = "precision"}};
    be_report_table table = BE_REPORT_TABLE(columns);
    for (const be_calibration_bin *bin = calibration->bins;
         bin < calibration->bins + BE_CALIBRATION_BIN_COUNT; bin++)
        BE_ADD_NUMBERS(&table, bin->low, bin->high, (double)bin->count, bin->mean_score, bin->precision);
    return table;
}

be_report_table be_make_confused_pair_table(const be_error_analysis *analysis, size_t max_rows) {
    static const be_column columns[] = {
        {"True", "true", BE_COLUMN_TEXT},
        {"Predicted", "predicted", BE_COLUMN_TEXT},
        {"Objects", "count", BE_COLUMN_INTEGER},
        {"Fraction", "share", BE_COLUMN_METRIC},
    };
    const be_confusion *confusion = &analysis->confusion;
    be_report_table table = BE_REPORT_TABLE(columns);
    for (size_t i = 0; i < confusion->pair_count && i < max_rows; i++) {
        const be_confusion_cell *cell = &confusion->cells[i];
        be_report_table_add_text(&table,
                                 be_get_confusion_label(analysis->evaluation->eval_set, cell->true_class));
        be_report_table_add_text(
            &table, be_get_confusion_label(analysis->evaluation->eval_set, cell->predicted_class));
        be_report_table_add_number(&table, (double)cell->count);
        be_report_table_add_number(&table,
                                   (double)cell->count / (double)confusion->object_counts[cell->true_class]);
    }
    return table;
}

be_report_table be_make_worst_image_table(const be_error_analysis *analysis, size_t max_rows) {
    static const be_column columns[] = {
        {NULL, "image_id", BE_COLUMN_ID}, {"Image", "image", BE_COLUMN_TEXT}, {"TP", "tp", BE_COLUMN_INTEGER},
        {"FP", "fp", BE_COLUMN_INTEGER},  {"FN", "fn", BE_COLUMN_INTEGER},
    };
    be_report_table table = BE_REPORT_TABLE(columns);
    for (size_t i = 0; i < analysis->label_issues.worst_image_count && i < max_rows; i++) {
        const be_image_errors *worst = &analysis->label_issues.worst_images[i];
        be_report_table_add_image(&table, &analysis->evaluation->eval_set->images[worst->image]);
        BE_ADD_NUMBERS(&table, worst->tp, worst->fp, worst->fn);
    }
    return table;
}

static void add_prediction(be_report_table *table, const be_eval_set *eval_set, uint32_t row) {
    const be_instances *predictions = &eval_set->predictions;
    const be_box box = be_get_reported_box(eval_set, predictions, row);
    be_report_table_add_image(table, &eval_set->images[predictions->image[row]]);
    BE_ADD_NUMBERS(table, be_get_source_index(predictions, row), box.x, box.y, box.w, box.h);
    be_report_table_add_text(table, be_get_class_label(&eval_set->classes[predictions->class_index[row]]));
    be_report_table_add_number(table, predictions->score[row]);
}

be_report_table be_make_label_issue_table(const be_error_analysis *analysis, be_row_list list,
                                          bool has_objects, size_t max_rows) {
    const be_eval_set *eval_set = analysis->evaluation->eval_set;
    const be_column_kind coordinate_kind =
        be_reports_normalized_boxes(eval_set) ? BE_COLUMN_METRIC : BE_COLUMN_PIXELS;
    const be_column columns[] = {
        {NULL, "image_id", BE_COLUMN_ID},
        {"Image", "image", BE_COLUMN_TEXT},
        {NULL, "prediction", BE_COLUMN_INTEGER},
        {"x", "x", coordinate_kind},
        {"y", "y", coordinate_kind},
        {"w", "w", coordinate_kind},
        {"h", "h", coordinate_kind},
        {"Predicted", "predicted", BE_COLUMN_TEXT},
        {"Score", "score", BE_COLUMN_METRIC},
        {"Labeled", "labelled", BE_COLUMN_TEXT},
        {analysis->evaluation->params.geometry.similarity, "iou", BE_COLUMN_METRIC},
        {NULL, "object", BE_COLUMN_INTEGER},
    };
    be_report_table table =
        be_report_table_create(columns, BE_COUNT(columns) - (has_objects ? 0 : OBJECT_COLUMN_COUNT));
    for (size_t i = 0; i < list.count && i < max_rows; i++) {
        const uint32_t row = list.rows[i], object = analysis->labels.predictions.paired_row[row];
        add_prediction(&table, eval_set, row);
        if (has_objects) {
            be_report_table_add_text(
                &table, be_get_class_label(&eval_set->classes[eval_set->objects.class_index[object]]));
            be_report_table_add_number(&table, be_get_matched_overlap(analysis->evaluation, row, object));
            be_report_table_add_number(&table, be_get_source_index(&eval_set->objects, object));
        }
    }
    return table;
}
