/* The result table of `check`. */
#include "report/check/check.h"

static void add_result_row(be_report_table *table, const be_gate *gate, const be_gate_result *result) {
    static const char *const kind_names[] = {[BE_RULE_MIN] = "min",
                                             [BE_RULE_MAX] = "max",
                                             [BE_RULE_DROP] = "max_drop",
                                             [BE_RULE_NOTE] = "fail_on"};
    static const char *const status_names[BE_STATUS_COUNT] = {"fail", "pass", "skip"};
    const bool is_note_rule = result->rule->kind == BE_RULE_NOTE;
    const be_class *category = be_get_result_class(gate, result);
    be_report_table_add_text(table, status_names[result->status]);
    be_report_table_add_text(table, kind_names[result->rule->kind]);
    const char *type_name =
        be_get_type_evaluation(gate->evaluation, result->type_index)->params.iou_type->name;
    if (result->type_index)
        be_report_table_add_format(table, "%s.%s", type_name, result->name);
    else
        be_report_table_add_text(table, is_note_rule ? NULL : result->name);
    be_report_table_add_text(table, is_note_rule ? result->name : NULL);
    be_report_table_add_text(table, category ? be_get_class_label(category) : NULL);
    be_report_table_add_id(table, category ? category->id : NULL, category && category->id_is_text);
    BE_ADD_NUMBERS(table, result->rule->every_class, is_note_rule ? NAN : result->rule->limit,
                   result->baseline, result->value, result->value - result->baseline,
                   result->delta_interval.low, result->delta_interval.high, result->delta_interval.p_value);
    be_report_table_add_text(table, *result->reason ? result->reason : NULL);
    be_report_table_add_text(table, is_note_rule ? NULL : type_name);
    be_report_table_add_text(table, result->slice ? be_get_slice_label(result->slice) : NULL);
    be_report_table_add_number(table, result->rule->is_per_slice && !result->rule->slice_name);
}

be_report_table be_make_gate_result_table(const be_gate *gate) {
    static const be_column columns[] = {{NULL, "verdict", BE_COLUMN_TEXT},
                                        {NULL, "rule", BE_COLUMN_TEXT},
                                        {NULL, "metric", BE_COLUMN_TEXT},
                                        {NULL, "note", BE_COLUMN_TEXT},
                                        {NULL, "class", BE_COLUMN_TEXT},
                                        {NULL, "class_id", BE_COLUMN_ID},
                                        {NULL, "every_class", BE_COLUMN_BOOL},
                                        {.key = "limit"},
                                        {.key = "baseline"},
                                        {.key = "value"},
                                        {.key = "change"},
                                        {.key = "low"},
                                        {.key = "high"},
                                        {.key = "p"},
                                        {NULL, "reason", BE_COLUMN_TEXT},
                                        {NULL, "iou_type", BE_COLUMN_TEXT},
                                        {NULL, "slice", BE_COLUMN_TEXT},
                                        {NULL, "every_slice", BE_COLUMN_BOOL}};
    be_report_table table = BE_REPORT_TABLE(columns);
    for (size_t i = 0; i < gate->result_count; i++)
        add_result_row(&table, gate, &gate->results[i]);
    return table;
}
