/* The sections that --protocol all adds. */
#include "report/eval/report.h"

be_report_table be_make_protocol_table(const be_protocol_comparison *comparison) {
    static const be_column columns[] = {
        {"Protocol", "name", BE_COLUMN_TEXT},
        {"mAP", "mAP", BE_COLUMN_PRECISE_METRIC},
        {"mAP50", "mAP50", BE_COLUMN_PRECISE_METRIC},
        {"mAP75", "mAP75", BE_COLUMN_PRECISE_METRIC},
        {NULL, "confidence", BE_COLUMN_METRIC},
        {"P", "precision", BE_COLUMN_METRIC},
        {"R", "recall", BE_COLUMN_METRIC},
        {NULL, "f1", BE_COLUMN_METRIC},
        {"As in", NULL, BE_COLUMN_TEXT},
    };
    be_report_table table = BE_REPORT_TABLE(columns);
    for (const be_protocol_row *row = comparison->protocols;
         row < comparison->protocols + comparison->protocol_count; row++) {
        const double numbers[] = {
            row->ap,           row->ap50,    row->ap75, row->confidence, row->rates.precision,
            row->rates.recall, row->rates.f1};
        be_report_table_add_text(&table, row->name);
        for (size_t i = 0; i < BE_COUNT(numbers); i++)
            be_report_table_add_number(&table, numbers[i]);
        be_report_table_add_text(&table, row->description);
    }
    return table;
}

be_report_table be_make_protocol_step_table(const be_protocol_comparison *comparison) {
    static const be_column columns[] = {
        {"Step", "step", BE_COLUMN_TEXT},
        {"mAP", "mAP", BE_COLUMN_PRECISE_METRIC},
        {"Change", "mAP_change", BE_COLUMN_CHANGE},
        {"mAP50", "mAP50", BE_COLUMN_PRECISE_METRIC},
        {"Change", "mAP50_change", BE_COLUMN_CHANGE},
        {"Rule", "rule", BE_COLUMN_TEXT},
    };
    be_report_table table = BE_REPORT_TABLE(columns);
    for (const be_protocol_row *row = comparison->ablation_steps;
         row < comparison->ablation_steps + comparison->ablation_step_count; row++) {
        const bool is_first = row == comparison->ablation_steps;
        be_report_table_add_text(&table, row->name);
        be_report_table_add_number(&table, row->ap);
        be_report_table_add_number(&table, is_first ? NAN : row->ap - row[-1].ap);
        be_report_table_add_number(&table, row->ap50);
        be_report_table_add_number(&table, is_first ? NAN : row->ap50 - row[-1].ap50);
        be_report_table_add_text(&table, row->description);
    }
    return table;
}

void be_write_protocol_comparison(be_document_writer *document, const be_protocol_comparison *comparison) {
    be_report_table protocols = be_make_protocol_table(comparison),
                    steps = be_make_protocol_step_table(comparison);
    be_write_heading(document, "Protocol comparison");
    be_write_table(document, &protocols);
    be_write_heading(document, "From the old Ultralytics mAP to COCO's, one rule at a time");
    be_write_table(document, &steps);
}

void be_json_add_protocol_comparison(be_json *json, const be_protocol_comparison *comparison) {
    be_json_add_table(json, json->root, "protocols", be_make_protocol_table(comparison));
    be_json_add_table(json, json->root, "walk", be_make_protocol_step_table(comparison));
}
