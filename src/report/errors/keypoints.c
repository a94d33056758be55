#include "report/errors/keypoints.h"

static void add_row(be_report_table *table, const be_keypoint_accuracy *keypoint) {
    be_report_table_add_text(table, keypoint->name);
    BE_ADD_NUMBERS(table, (double)keypoint->labeled_count, keypoint->pck, keypoint->mean_error);
    for (size_t i = 0; i < BE_KEYPOINT_CLASS_COUNT; i++)
        be_report_table_add_number(table, (double)keypoint->class_counts[i]);
    be_report_table_add_number(table, (double)keypoint->unmatched_object_count);
}

be_report_table be_make_keypoint_table(const be_keypoint_errors *errors, bool with_total) {
    static const be_column columns[] = {
        {"Keypoint", "name", BE_COLUMN_TEXT},
        {"Labeled", "labeled", BE_COLUMN_INTEGER},
        {"PCK", "pck", BE_COLUMN_METRIC},
        {"Mean error", "mean_error", BE_COLUMN_METRIC},
    };
    be_report_table table = BE_REPORT_TABLE(columns);
    for (size_t i = 0; i < BE_KEYPOINT_CLASS_COUNT; i++)
        be_report_table_add_column(
            &table, (be_column){be_keypoint_class_names[i], be_keypoint_class_names[i], BE_COLUMN_INTEGER});
    be_report_table_add_column(&table, (be_column){NULL, "unmatched_objects", BE_COLUMN_INTEGER});
    if (with_total) {
        table.style = BE_STYLE_BOLD;
        add_row(&table, &errors->total);
        table.style = BE_STYLE_PLAIN;
    }
    for (size_t i = 0; i < errors->keypoint_count; i++)
        add_row(&table, &errors->keypoints[i]);
    return table;
}

void be_write_keypoint_errors(be_document_writer *document, const be_keypoint_errors *errors) {
    if (!errors->keypoint_count)
        return;
    be_report_table table = be_make_keypoint_table(errors, true);
    be_write_heading(document, "Errors by keypoint, over %zu object%s matched at OKS %g (%zu unmatched)",
                     errors->matched_object_count, be_pluralize(errors->matched_object_count),
                     BE_KEYPOINT_PAIRING_OKS, errors->total.unmatched_object_count);
    be_write_table(document, &table);
    be_write_paragraph(
        document, BE_STYLE_DIM, "PCK is at %g of the longer box side; errors are in pixels.%s",
        BE_PCK_THRESHOLD,
        errors->has_mirrors ? "" : " Inversions need flip_idx, or keypoint names with left and right.");
}

void be_json_add_keypoint_errors(be_json *json, const be_keypoint_errors *errors) {
    if (!errors->keypoint_count)
        return;
    cJSON *entry = be_json_add_object(json, json->root, "keypoint_errors");
    be_json_add_number(json, entry, "oks", BE_KEYPOINT_PAIRING_OKS);
    be_json_add_number(json, entry, "pck_threshold", BE_PCK_THRESHOLD);
    be_json_add_number(json, entry, "matched_objects", (double)errors->matched_object_count);
    be_report_table table = be_make_keypoint_table(errors, true);
    be_json_add_cells(json, entry, (be_table_row){&table, 0}, "labeled", "unmatched_objects");
    be_report_table_close(&table, &json->failed);
    be_json_add_table(json, entry, "keypoints", be_make_keypoint_table(errors, false));
}

char *be_render_keypoint_csv(const be_keypoint_errors *errors, boxeval_error *error) {
    be_report_table table = be_make_keypoint_table(errors, true);
    be_document_writer document = {.format = BOXEVAL_FORMAT_CSV};
    be_write_table(&document, &table);
    return be_string_release(&document.text, error);
}
