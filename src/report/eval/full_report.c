/* The additional metrics of a full report: all that a gate can compare with a baseline. */
#include "analysis/gate/metric_values.h"
#include "formats/json/document.h"
#include "report/eval/report.h"

static void add_overall_metrics(be_json *json, cJSON *metrics, const be_report *report) {
    const be_metric_spec *spec;
    for (size_t i = 0; (spec = be_get_gate_metric(report->evaluation, i)); i++)
        if (!be_json_get_member(metrics, be_get_metric_name(spec)) && spec->id != BE_METRIC_CONFIDENCE)
            be_json_add_number(
                json, metrics, be_get_metric_name(spec),
                be_get_gate_metric_value(report->evaluation, report->operating, spec, BE_OVERALL));
}

/* The class table, with a column for each gate metric that it lacks. */
static be_report_table make_full_class_table(const be_report *report) {
    be_report_table source = be_make_class_table(report->evaluation, false), table = {};
    for (size_t i = 0; i < source.column_count; i++)
        be_report_table_add_column(&table, source.columns[i].definition);
    const be_metric_spec *spec, **specs = NULL;
    size_t spec_count = 0, capacity = 0;
    for (size_t i = 0; (spec = be_get_gate_metric(report->evaluation, i)); i++) {
        const char *name = be_get_metric_name(spec);
        if (spec->id == BE_METRIC_CONFIDENCE || be_find_column(&table, name) < table.column_count)
            continue;
        be_report_table_add_column(&table, (be_column){.key = name});
        if (BE_RESERVE(specs, capacity, spec_count + 1))
            specs[spec_count++] = spec;
        else
            table.arena.failed = true;
    }
    BE_FOR_EACH_ROW (row, &source) {
        for (size_t i = 0; i < source.column_count; i++)
            BE_COPY_CELLS(&table, row, source.columns[i].definition.key);
        for (size_t i = 0; i < spec_count; i++)
            be_report_table_add_number(&table, be_get_gate_metric_value(report->evaluation, report->operating,
                                                                        specs[i], (uint32_t)row.index));
    }
    free(specs);
    be_report_table_close(&source, &table.arena.failed);
    return table;
}

void be_json_add_gate_metrics(be_json *json, const be_report *report) {
    if (json->failed)
        return;
    add_overall_metrics(json, cJSON_GetObjectItem(json->root, "metrics"), report);
    be_json_add_table(json, json->root, "classes", make_full_class_table(report));
}
