#include "report/check/check.h"

#include "report/eval/intervals.h"
#include "report/eval/type_sections.h"

#define JSON_FORMAT "boxeval-check"

static char *render_json(const be_gate_report *report, boxeval_error *error) {
    const be_gate *gate = report->gate;
    be_json json = be_json_start_for_type(JSON_FORMAT, gate->evaluation);
    be_json_add_bool(&json, json.root, "passed", be_has_gate_passed(gate));
    be_json_add_table(&json, json.root, "results", be_make_gate_result_table(gate));
    be_json_add_metadata(&json, report->report);
    for (size_t i = 0; i <= gate->evaluation->further_type_count; i++) {
        const be_evaluation *evaluation = be_get_type_evaluation(gate->evaluation, i);
        be_json section = be_json_add_type_section(&json, evaluation, i);
        be_json_add_metrics(&section, section.root, evaluation);
        if (be_get_gate_requirements(gate->rules).slices)
            be_json_add_slices(&section, gate->slices[i], NULL);
        json.failed |= section.failed;
    }
    if (gate->bootstrap)
        be_json_add_groups(&json, json.root, gate->bootstrap);
    be_json_add_notes(&json, gate->notes);
    return be_json_finish(&json, error);
}

char *be_render_gate(const be_gate_report *report, boxeval_format format, boxeval_error *error) {
    if (format == BOXEVAL_FORMAT_JSON)
        return render_json(report, error);
    be_document_writer document = {.format = format};
    if (format == BOXEVAL_FORMAT_JUNIT)
        be_add_junit(&document.text, report->gate);
    else if (be_is_document_format(format))
        be_write_gate(&document, report);
    else
        return be_fail_unsupported_format(error);
    return be_string_release(&document.text, error);
}

char *be_render_gate_error(const char *message, boxeval_format format, boxeval_error *error) {
    if (format == BOXEVAL_FORMAT_JSON) {
        be_json json = be_json_start(JSON_FORMAT, BE_BBOX_REPORT_VERSION);
        be_json_add_bool(&json, json.root, "passed", false);
        be_json_add_string(&json, json.root, "error", message);
        return be_json_finish(&json, error);
    }
    be_document_writer document = {.format = format};
    if (format == BOXEVAL_FORMAT_JUNIT) {
        be_add_junit_error(&document.text, message);
    } else if (be_is_document_format(format)) {
        be_write_heading(&document, BE_GATE_TITLE ": ERROR");
        be_write_paragraph(&document, BE_STYLE_PLAIN, "No rule was applied: %s", message);
    } else {
        return be_fail_unsupported_format(error);
    }
    return be_string_release(&document.text, error);
}
