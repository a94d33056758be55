/* The rule title and the class of a result, for every format. */
#include "report/check/check.h"

be_rule_title be_format_rule_title(const be_gate *gate, const be_gate_result *result) {
    const be_evaluation *evaluation = be_get_type_evaluation(gate->evaluation, result->type_index);
    const bool names_type =
        result->rule->iou_type || evaluation->view || gate->evaluation->further_type_count;
    const be_gate_rule *rule = result->rule;
    const char *drop_operator = rule->metric.higher_is_better ? "drop <=" : "rise <=";
    be_rule_title title;
    if (rule->kind == BE_RULE_NOTE)
        be_format(title.text, sizeof title.text, "no note %s", result->name);
    else
        be_format(title.text, sizeof title.text, "%s%s%s %s %s",
                  names_type ? evaluation->params.iou_type->name : "", names_type ? "." : "", result->name,
                  rule->kind == BE_RULE_DROP  ? drop_operator
                  : rule->kind == BE_RULE_MIN ? ">="
                                              : "<=",
                  be_format_double(rule->limit).text);
    return title;
}

const be_class *be_get_result_class(const be_gate *gate, const be_gate_result *result) {
    return result->class_index == BE_OVERALL ? NULL
                                             : &gate->evaluation->eval_set->classes[result->class_index];
}
