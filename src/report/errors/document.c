/* The error analysis as text or Markdown. */
#include "charts/confidence.h"
#include "report/errors/errors.h"
#include "report/errors/keypoints.h"
#include "report/eval/type_sections.h"

static const char *const suggestions[BE_ERROR_TYPE_COUNT] = {
    [BE_LABEL_CLASSIFICATION] = "check the confused pairs",
    [BE_LABEL_LOCALIZATION] = "larger input, tighter labels",
    [BE_LABEL_BOTH] = "more training data",
    [BE_LABEL_DUPLICATE] = "a lower NMS IoU",
    [BE_LABEL_BACKGROUND] = "hard negatives, missing labels",
    [BE_LABEL_MISSED] = "more such examples, a lower minimum score",
};

static void add_delta_ap(be_document_writer *document, const be_tide *tide, const char *similarity) {
    char operating_title[32];
    be_format(operating_title, sizeof operating_title, "At %.4g", tide->iou);
    const be_title title = be_format_map_title(tide->match_params);
    const be_column columns[] = {
        {"Error", NULL, BE_COLUMN_TEXT},
        {"Cost", NULL, BE_COLUMN_PRECISE_METRIC},
        {tide->match_params->threshold_count > 1 ? operating_title : NULL, NULL, BE_COLUMN_PRECISE_METRIC},
        {"Count", NULL, BE_COLUMN_EXACT},
        {"Meaning", NULL, BE_COLUMN_TEXT},
        {"Try", NULL, BE_COLUMN_TEXT},
    };
    be_report_table delta_aps = be_make_delta_ap_table(tide), table = BE_REPORT_TABLE(columns);
    BE_FOR_EACH_ROW (row, &delta_aps) {
        const bool has_delta_ap = be_get_cell_number(row, "cost_mAP") > 0;
        table.style = !has_delta_ap ? BE_STYLE_DIM : row.index ? BE_STYLE_PLAIN : BE_STYLE_BOLD;
        BE_COPY_CELLS(&table, row, "error", "cost_mAP", "cost", "count", "meaning");
        be_report_table_add_text(&table, has_delta_ap ? suggestions[tide->ranked[row.index]] : "");
    }
    be_report_table_close(&delta_aps, &document->text.failed);
    be_write_heading(document, "What fixing each type of error would add to %s", title.text);
    be_write_table(document, &table);
    char max_dets_text[80] = "";
    if (tide->truncated_count)
        be_format(max_dets_text, sizeof max_dets_text, ", keeping the best %u predictions of each image%s",
                  tide->match_params->max_dets, tide->match_params->limits_per_image ? "" : " and class");
    if (!isnan(tide->overall.mean.ap))
        be_write_paragraph(document, BE_STYLE_DIM,
                           "TIDE starts from %s = %.4f%s. Counts are at %s %.4g. Costs do not add up.",
                           title.text, tide->overall.mean.ap, max_dets_text, similarity, tide->iou);
}

static void add_weakest_classes(be_document_writer *document, const be_error_analysis *analysis,
                                size_t max_rows) {
    const be_tide *tide = &analysis->tide;
    be_column columns[2 + BE_ERROR_TYPE_COUNT] = {{"Class", NULL, BE_COLUMN_TEXT},
                                                  {"AP", NULL, BE_COLUMN_METRIC}};
    for (size_t i = 0; i < BE_ERROR_TYPE_COUNT; i++)
        columns[2 + i] = (be_column){be_error_type_infos[tide->ranked[i]].name, NULL, BE_COLUMN_METRIC};
    be_report_table classes = be_make_error_class_table(analysis, false), table = BE_REPORT_TABLE(columns);
    be_sort_item *order = be_arena_alloc(&table.arena, 2 * classes.row_count, sizeof *order);
    size_t count = 0;
    BE_FOR_EACH_ROW (row, &classes) {
        const double ap = be_get_cell_number(row, "AP_over_ious");
        if (order && !isnan(ap))
            order[count++] = (be_sort_item){.key = be_make_descending_key(-ap), .index = (uint32_t)row.index};
    }
    if (order)
        be_sort(order, order + count, count);
    for (size_t rank = 0; rank < count && rank < max_rows; rank++) {
        const be_table_row row = {&classes, order[rank].index};
        BE_COPY_CELLS(&table, row, "name", "AP_over_ious");
        for (size_t i = 0; i < BE_ERROR_TYPE_COUNT; i++)
            BE_COPY_CELLS(&table, row, be_format_error_key(tide->ranked[i], "cost_mAP").text);
    }
    be_report_table_close(&classes, &document->text.failed);
    be_write_heading(document, "Weakest classes, and their costs (%zu of %zu)", BE_MIN(max_rows, count),
                     count);
    be_write_table(document, &table);
}

/* Omits an empty list. */
static void add_list(be_document_writer *document, const char *title, be_report_table table, size_t count) {
    const size_t shown_count = table.row_count;
    if (!count) {
        be_report_table_free(&table);
        return;
    }
    be_write_heading(document, "%s (%zu of %zu)", title, shown_count, count);
    be_write_table(document, &table);
}

static void add_lists(be_document_writer *document, const be_error_analysis *analysis, size_t max_rows) {
    const be_label_issues *issues = &analysis->label_issues;
    char pairs_title[80], images_title[80] = "Worst images";
    be_format(pairs_title, sizeof pairs_title, "Most confused classes at confidence %s",
              be_format_caption_confidence(analysis->confusion.confidence).text);
    if (!isnan(analysis->evaluation->confidence))
        be_format(images_title, sizeof images_title, "Worst images at confidence %s",
                  be_format_caption_confidence(analysis->evaluation->confidence).text);
    add_list(document, pairs_title, be_make_confused_pair_table(analysis, max_rows),
             analysis->confusion.pair_count);
    add_list(document, images_title, be_make_worst_image_table(analysis, max_rows),
             issues->worst_image_count);
    add_list(document, "Likely wrong labels",
             be_make_label_issue_table(analysis, issues->wrong_labels, true, max_rows),
             issues->wrong_labels.count);
    add_list(document, "Likely missing labels",
             be_make_label_issue_table(analysis, issues->missing_labels, false, max_rows),
             issues->missing_labels.count);
}

static void add_closing_lines(be_document_writer *document, const be_error_analysis *analysis,
                              bool is_primary) {
    const size_t hard_negative_count = analysis->label_issues.hard_negatives.count;
    if (hard_negative_count)
        be_write_paragraph(document, BE_STYLE_PLAIN,
                           "Hard negatives: %zu confident prediction%s on background; --hard-negatives FILE "
                           "lists the images%s%s",
                           hard_negative_count, be_pluralize(hard_negative_count),
                           is_primary ? "" : " with --iou-type ",
                           is_primary ? "" : analysis->evaluation->params.iou_type->name);
    const be_calibration *calibration = &analysis->calibration;
    if (calibration->count)
        be_write_paragraph(document, BE_STYLE_PLAIN, "Calibration: ECE %.3f, MCE %.3f, over scores from %.3g",
                           calibration->ece, calibration->mce, calibration->min_score);
    else
        be_write_paragraph(document, BE_STYLE_DIM,
                           "Calibration: n/a; it needs predictions with scores from 0 to 1");
}

static void add_analysis(be_document_writer *document, const be_error_analysis *analysis, bool is_primary,
                         size_t max_rows) {
    add_delta_ap(document, &analysis->tide, analysis->evaluation->params.geometry.similarity);
    be_write_keypoint_errors(document, &analysis->keypoint_errors);
    if (max_rows && analysis->evaluation->eval_set->class_count > 1)
        add_weakest_classes(document, analysis, max_rows);
    if (max_rows)
        add_lists(document, analysis, max_rows);
    add_closing_lines(document, analysis, is_primary);
}

char *be_render_error_document(const be_error_analysis *analyses, const be_report *report,
                               boxeval_format format, size_t max_rows, boxeval_error *error) {
    be_document_writer document = {.format = format};
    be_write_metadata(&document, report->evaluation);
    const size_t type_count = report->evaluation->further_type_count + 1;
    for (size_t i = 0; i < type_count; i++) {
        be_write_type_heading(&document, analyses[i].evaluation, type_count);
        add_analysis(&document, &analyses[i], !i, max_rows);
    }
    be_write_notes(&document, report->notes);
    return be_string_release(&document.text, error);
}
