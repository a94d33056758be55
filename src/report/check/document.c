/* A gate's results for a terminal, as LaTeX, or as the Markdown summary of a pull request. */
#include "metrics/operating_point.h"
#include "report/check/check.h"
#include "report/eval/intervals.h"

#define MAX_PASSED_ROWS 10 /* per rule and IoU type */
/* GitHub drops a step summary of over 1 MiB. The remainder is reserved for the step's own output. */
#define MAX_MARKDOWN_BYTES 1000000
#define MAX_MARKDOWN_ROWS 1000

static void add_value(be_report_table *table, double value, bool applies, bool is_count, const char *sign) {
    if (!applies)
        be_report_table_add_text(table, "");
    else if (is_count && !isnan(value))
        be_report_table_add_format(table, "%s%.0f", value >= 0 ? sign : "", value);
    else
        be_report_table_add_number(table, value);
}

static bool is_same_rule(const be_gate_result *a, const be_gate_result *b) {
    return a->rule == b->rule && a->type_index == b->type_index;
}

static void add_row(be_report_table *table, be_table_row row, const be_gate *gate,
                    const be_gate_result *result) {
    const be_gate_rule *rule = result->rule;
    const bool is_failed = result->status == BE_STATUS_FAILED, is_metric_rule = rule->kind != BE_RULE_NOTE;
    const bool uses_baseline = rule->kind == BE_RULE_DROP || !isnan(result->baseline);
    const char *class_name = be_get_cell_text(row, "class"), *reason = be_get_cell_text(row, "reason");
    const double low = be_get_cell_number(row, "low");
    table->style = is_failed ? BE_STYLE_BAD : BE_STYLE_GOOD;
    be_report_table_add_text(table, is_failed ? "FAIL" : "pass");
    table->style = BE_STYLE_PLAIN;
    be_report_table_add_text(table, be_format_rule_title(gate, result).text);
    be_report_table_add_text(table, class_name                             ? class_name
                                    : is_metric_rule && !rule->every_class ? "all"
                                                                           : "");
    be_report_table_add_text(table, result->slice ? be_get_slice_label(result->slice)
                                    : is_metric_rule && !rule->is_per_slice ? "all"
                                                                            : "");
    add_value(table, be_get_cell_number(row, "baseline"), uses_baseline, rule->metric.is_count, "");
    add_value(table, be_get_cell_number(row, "value"), is_metric_rule, rule->metric.is_count, "");
    add_value(table, be_get_cell_number(row, "change"), uses_baseline, rule->metric.is_count, "+");
    if (isnan(low))
        be_report_table_add_text(table, "");
    else
        be_report_table_add_interval(table, low, be_get_cell_number(row, "high"), true);
    be_report_table_add_text(table, reason ? reason : "");
}

/* The results from `first` up to `end`, none of which is skipped. Returns the number of rows written. */
static size_t add_table(be_document_writer *document, const be_gate *gate, size_t first, size_t end,
                        size_t max_rows) {
    bool has_reason = false;
    for (size_t i = first; i < end; i++)
        has_reason |= *gate->results[i].reason != '\0';
    const be_column columns[] = {
        {"Verdict", NULL, BE_COLUMN_TEXT},
        {"Rule", NULL, BE_COLUMN_TEXT},
        {"Class", NULL, BE_COLUMN_TEXT},
        {be_get_gate_requirements(gate->rules).slices ? "Slice" : NULL, NULL, BE_COLUMN_TEXT},
        {gate->baseline ? "Baseline" : NULL, NULL, BE_COLUMN_PRECISE_METRIC},
        {"Value", NULL, BE_COLUMN_PRECISE_METRIC},
        {gate->baseline ? "Change" : NULL, NULL, BE_COLUMN_CHANGE},
        {gate->bootstrap ? "95% interval" : NULL, NULL, BE_COLUMN_CHANGE},
        {has_reason ? "Why" : NULL, NULL, BE_COLUMN_TEXT},
    };
    be_report_table results = be_make_gate_result_table(gate), table = BE_REPORT_TABLE(columns);
    size_t row_count = 0, hidden_counts[BE_STATUS_COUNT] = {};
    for (size_t i = first, index_in_rule = 0; i < end; i++) {
        const be_gate_result *result = &gate->results[i];
        index_in_rule = i && is_same_rule(result - 1, result) && result[-1].status == result->status
                            ? index_in_rule + 1
                            : 0;
        if ((result->status == BE_STATUS_FAILED || index_in_rule < MAX_PASSED_ROWS) && row_count++ < max_rows)
            add_row(&table, (be_table_row){&results, i}, gate, result);
        else
            hidden_counts[result->status]++;
    }
    be_report_table_close(&results, &document->text.failed);
    if (table.row_count)
        be_write_table(document, &table);
    else
        be_report_table_close(&table, &document->text.failed);
    if (hidden_counts[BE_STATUS_FAILED])
        be_write_paragraph(document, BE_STYLE_BAD, "%zu more failed; --json and --junit list every result.",
                           hidden_counts[BE_STATUS_FAILED]);
    if (hidden_counts[BE_STATUS_PASSED])
        be_write_paragraph(document, BE_STYLE_DIM, "%zu more passed%s.", hidden_counts[BE_STATUS_PASSED],
                           row_count > max_rows ? "" : " by a wider margin");
    return BE_MIN(row_count, max_rows);
}

static void add_skipped(be_document_writer *document, const be_gate *gate, size_t max_rows) {
    const be_gate_result *end = gate->results + gate->result_count;
    for (const be_gate_result *first = end - gate->counts[BE_STATUS_SKIPPED], *result = first; first < end;
         first = result) {
        if (!max_rows--) {
            be_write_paragraph(document, BE_STYLE_DIM, "%zu more were skipped.", (size_t)(end - first));
            return;
        }
        be_examples names = {};
        for (; result < end && is_same_rule(result, first); result++)
            be_examples_add(&names, result->slice ? be_get_slice_label(result->slice)
                                                  : be_get_class_label(be_get_result_class(gate, result)));
        const char *singular = first->slice ? "slice" : "class",
                   *plural = first->slice ? "slices" : "classes";
        be_write_paragraph(document, BE_STYLE_DIM, "%s skips %zu %s with too few objects or no value: %s",
                           be_format_rule_title(gate, first).text, names.count,
                           names.count == 1 ? singular : plural, names.text);
    }
}

static void add_metadata(be_document_writer *document, const be_gate_report *report) {
    const be_evaluation *primary = report->gate->evaluation;
    be_string_buffer confidences = {};
    for (size_t i = 0;
         be_get_gate_requirements(report->gate->rules).confidence && i <= primary->further_type_count; i++) {
        const be_evaluation *evaluation = be_get_type_evaluation(primary, i);
        if (!isnan(evaluation->confidence))
            be_string_appendf(&confidences, "; %s%sconfidence %s%s",
                              primary->further_type_count ? evaluation->params.iou_type->name : "",
                              primary->further_type_count ? " " : "", be_format_confidence(evaluation).text,
                              isnan(evaluation->params.confidence) ? " (best F1)" : "");
    }
    be_write_paragraph(document, BE_STYLE_PLAIN, "%s%s%s%.2000s", be_format_metadata_line(primary).text,
                       be_string_get(&confidences), *report->inherited ? ". From the baseline:" : "",
                       report->inherited);
    document->text.failed |= confidences.failed;
    be_string_free(&confidences);
}

/* A line for each IoU type, with its overall mAP and the change from the baseline. */
static void add_overall_change(be_document_writer *document, const be_gate *gate, size_t type_index) {
    const be_evaluation *evaluation = be_get_type_evaluation(gate->evaluation, type_index);
    const be_summary_metric *map = be_find_metric(evaluation, be_get_class_metric_name(BE_CLASS_MAP));
    const be_baseline *baseline = be_find_type_baseline(gate->baseline, evaluation->params.iou_type);
    const double previous = baseline ? be_get_saved_metric(&baseline->metrics, map->name) : NAN;
    const bool names_type = evaluation->view || gate->evaluation->further_type_count;
    be_title name;
    be_format(name.text, sizeof name.text, "%s%s%s", names_type ? evaluation->params.iou_type->name : "",
              names_type ? "." : "", map->name);
    const be_bootstrap *bootstrap = gate->bootstraps ? &gate->bootstraps[type_index] : NULL;
    const be_change change = bootstrap && bootstrap->models
                                 ? bootstrap->models[1].metrics[map - evaluation->metrics].change
                                 : BE_UNDEFINED_CHANGE;
    char interval[64] = "";
    if (!isnan(change.low))
        be_format(interval, sizeof interval, ", 95%% interval %+.4f to %+.4f", change.low, change.high);
    if (isnan(map->value))
        be_write_paragraph(document, BE_STYLE_BOLD, "Overall %s is undefined", name.text);
    else if (isnan(previous))
        be_write_paragraph(document, BE_STYLE_BOLD, "Overall %s: %.4f", name.text, map->value);
    else
        be_write_paragraph(document, BE_STYLE_BOLD, "Overall %s: %.4f → %.4f (%+.4f%s)", name.text, previous,
                           map->value, map->value - previous, interval);
}

/* The overall change and the failures stay visible; the passing rows are folded. */
static void add_folded_results(be_document_writer *document, const be_gate *gate, size_t max_rows) {
    const size_t failed_count = gate->counts[BE_STATUS_FAILED], passed_count = gate->counts[BE_STATUS_PASSED];
    for (size_t i = 0; i <= gate->evaluation->further_type_count; i++)
        add_overall_change(document, gate, i);
    if (failed_count)
        max_rows -= add_table(document, gate, 0, failed_count, max_rows);
    if (!passed_count)
        return;
    be_string_appendf(&document->text, "\n<details>\n<summary>%zu passed</summary>\n", passed_count);
    add_table(document, gate, failed_count, failed_count + passed_count, max_rows);
    be_string_append(&document->text, "\n</details>\n");
}

/* `max_rows` applies to each list: results, skipped rules and notes. */
static void add_sections(be_document_writer *document, const be_gate_report *report, size_t max_rows) {
    const be_gate *gate = report->gate;
    const size_t failed_count = gate->counts[BE_STATUS_FAILED],
                 applied_count = failed_count + gate->counts[BE_STATUS_PASSED];
    if (be_has_gate_passed(gate))
        be_write_heading(document, BE_GATE_TITLE ": %zu of %zu passed", applied_count, applied_count);
    else
        be_write_heading(document, BE_GATE_TITLE ": %zu of %zu FAILED", failed_count, applied_count);
    if (document->format == BOXEVAL_FORMAT_MARKDOWN)
        add_folded_results(document, gate, max_rows);
    else
        add_table(document, gate, 0, applied_count, max_rows);
    add_skipped(document, gate, max_rows);
    add_metadata(document, report);
    if (gate->bootstrap)
        be_write_groups(document, gate->bootstrap);
    be_write_notes(document,
                   &(be_notes){.items = gate->notes->items, .count = BE_MIN(gate->notes->count, max_rows)});
}

/* Halves the rows until the summary fits, since one row's size depends on its class name. */
static void add_markdown_summary(be_document_writer *document, const be_gate_report *report) {
    for (size_t max_rows = MAX_MARKDOWN_ROWS;; max_rows /= 2) {
        add_sections(document, report, max_rows);
        if (document->text.length <= MAX_MARKDOWN_BYTES || document->text.failed || !max_rows)
            return;
        be_string_free(&document->text);
    }
}

void be_write_gate(be_document_writer *document, const be_gate_report *report) {
    if (document->format == BOXEVAL_FORMAT_MARKDOWN)
        add_markdown_summary(document, report);
    else
        add_sections(document, report, SIZE_MAX);
}
