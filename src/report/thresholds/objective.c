#include "report/thresholds/objective.h"

#include "base/logarithm.h"

#define SMALL_RATE_LIMIT 0.001

void be_json_add_objective(be_json *json, const be_objective *objective, bool was_optimized) {
    cJSON *record = be_json_add_object(json, json->root, "goal");
    be_json_add_string(json, record, "aim", was_optimized ? be_get_objective_name(objective->kind) : NULL);
    be_json_add_number(json, record, "bound", objective->bound);
    be_json_add_number(json, record, "beta", objective->cost_params.beta);
    be_json_add_number(json, record, "fp_cost", objective->cost_params.fp_cost);
    be_json_add_number(json, record, "fn_cost", objective->cost_params.fn_cost);
    be_json_add_number(json, record, "prevalence", objective->cost_params.prevalence);
    be_json_add_number(json, record, "negatives", objective->cost_params.negatives);
}

void be_report_table_add_target_status(be_report_table *table, be_target_status status) {
    be_report_table_add_number(table, status == BE_TARGET_NOT_APPLICABLE ? NAN
                                      : status == BE_TARGET_REACHED      ? 1
                                                                         : 0);
}

void be_write_projection_params(be_document_writer *document, const be_cost_params *cost_params,
                                const char *negatives_name) {
    char projected[96] = "", expected[128] = "";
    if (!isnan(cost_params->prevalence))
        be_format(projected, sizeof projected, "Projected precision is at a prevalence of %s.",
                  be_format_double(cost_params->prevalence).text);
    if (!isnan(cost_params->negatives))
        be_format(expected, sizeof expected, "False positives are those expected among %.0f %s.",
                  cost_params->negatives, negatives_name);
    if (*projected || *expected)
        be_write_paragraph(document, BE_STYLE_PLAIN, "%s%s%s", projected, *projected && *expected ? " " : "",
                           expected);
}

void be_report_table_add_metric(be_report_table *table, double value, be_metric_id id,
                                boxeval_format format) {
    const bool is_rounded = be_is_document_format(format) && !isnan(value);
    if (is_rounded && be_metric_infos[id].is_count)
        be_report_table_add_format(table, "%.0f", value);
    else if (is_rounded && id == BE_METRIC_COST)
        be_report_table_add_format(table, "%.*f", value == floor(value) ? 0 : 3, value);
    else if (is_rounded && id == BE_METRIC_EXPECTED_FP && value >= 1)
        be_report_table_add_format(table, "%.1f", value);
    else if (is_rounded && value > 0 && value < SMALL_RATE_LIMIT)
        be_report_table_add_format(table, "%.*f", (int)fmin(1 - be_floor_log10(value), 12), value);
    else if (be_is_document_format(format) && be_metric_infos[id].is_count)
        be_report_table_add_text(table, ""); /* a mean has no counts */
    else
        be_report_table_add_number(table, value);
}
