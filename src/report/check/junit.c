/* A gate's results as JUnit XML, which CI services show as tests. A test case's name contains no measured
 * value, so that they can track it across runs. */
#include "base/escape.h"
#include "report/check/check.h"

static void open_suite(be_string_buffer *text, size_t test_count, size_t failure_count, size_t error_count,
                       size_t skipped_count) {
    be_string_append(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    char attributes[160];
    be_format(attributes, sizeof attributes,
              "name=\"" BE_GATE_TITLE "\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", test_count,
              failure_count, error_count);
    /* Jenkins' schema, junit-10.xsd, has no `skipped` on the root. */
    be_string_appendf(text, "<testsuites %s>\n  <testsuite %s skipped=\"%zu\">\n", attributes, attributes,
                      skipped_count);
}

static void close_suite(be_string_buffer *text) {
    be_string_append(text, "  </testsuite>\n</testsuites>\n");
}

/* Some services show only the attribute, and others only the content. */
static void add_status_element(be_string_buffer *text, const char *tag, const char *message) {
    be_string_appendf(text, "      <%s message=\"", tag);
    be_string_append_xml(text, message);
    be_string_append(text, "\">");
    be_string_append_xml(text, message);
    be_string_appendf(text, "</%s>\n", tag);
}

static void append_details(be_string_buffer *text, const be_gate_result *result) {
    if (!isnan(result->value))
        be_string_appendf(text, "value %.6g", result->value);
    if (!isnan(result->value - result->baseline))
        be_string_appendf(text, ", baseline %.6g, change %+.6g", result->baseline,
                          result->value - result->baseline);
    if (!isnan(result->delta_interval.low))
        be_string_appendf(text, " (95%% interval %+.4f to %+.4f)", result->delta_interval.low,
                          result->delta_interval.high);
    be_string_appendf(text, "%s%s", text->length && *result->reason ? ": " : "", result->reason);
}

static void add_case_name(be_string_buffer *text, const be_gate *gate, const be_gate_result *result) {
    const be_class *category = be_get_result_class(gate, result);
    be_string_appendf(text, "    <testcase classname=\"boxeval.%s\" name=\"", result->rule->option);
    if (category) {
        be_string_append_xml(text, be_get_class_label(category));
        /* Services merge test cases with equal names, so a pass could hide the failure of another class. */
        if (category->id && category->name) {
            be_string_append(text, " (id ");
            be_string_append_xml(text, category->id);
            be_string_append(text, ")");
        }
        be_string_append(text, ": ");
    }
    if (result->slice) {
        be_string_append(text, "slice ");
        be_string_append_xml(text, be_get_slice_label(result->slice));
        be_string_append(text, ": ");
    }
    be_string_append_xml(text, be_format_rule_title(gate, result).text);
    be_string_append(text, "\">\n");
}

static void add_case(be_string_buffer *text, const be_gate *gate, const be_gate_result *result) {
    be_string_buffer details = {};
    append_details(&details, result);
    text->failed |= details.failed;
    add_case_name(text, gate, result);
    if (result->status != BE_STATUS_PASSED) {
        add_status_element(text, result->status == BE_STATUS_FAILED ? "failure" : "skipped",
                           be_string_get(&details));
    } else if (details.length) {
        be_string_append(text, "      <system-out>");
        be_string_append_xml(text, details.bytes);
        be_string_append(text, "</system-out>\n");
    }
    be_string_append(text, "    </testcase>\n");
    be_string_free(&details);
}

void be_add_junit(be_string_buffer *text, const be_gate *gate) {
    open_suite(text, gate->result_count, gate->counts[BE_STATUS_FAILED], 0, gate->counts[BE_STATUS_SKIPPED]);
    for (size_t i = 0; i < gate->result_count; i++)
        add_case(text, gate, &gate->results[i]);
    close_suite(text);
}

void be_add_junit_error(be_string_buffer *text, const char *message) {
    open_suite(text, 1, 0, 1, 0);
    be_string_append(text, "    <testcase classname=\"boxeval\" name=\"the rules can be applied\">\n");
    add_status_element(text, "error", message);
    be_string_append(text, "    </testcase>\n");
    close_suite(text);
}
