#include "report/lint/lint.h"

#include "base/error.h"
#include "report/writers/document.h"

typedef struct lint_tables {
    be_report_table findings, examples, splits;
} lint_tables;

static bool has_severity(be_table_row finding, const char *severity) {
    return strcmp(be_get_cell_text(finding, "severity"), severity) == 0;
}

static size_t count_findings(const be_report_table *findings, const char *severity) {
    size_t count = 0;
    BE_FOR_EACH_ROW (row, findings)
        count += has_severity(row, severity);
    return count;
}

/* Advances `example` and returns its text, or returns NULL if it belongs to a later finding. */
static const char *take_example(be_table_row *example, be_table_row finding) {
    if (be_get_cell_number(*example, "finding") != (double)finding.index)
        return NULL;
    const char *text = be_get_cell_text(*example, "example");
    example->index++;
    return text;
}

static void add_json_counts(be_json *json, cJSON *parent, const be_lint_result *result, be_table_row split) {
    const be_lint *lint = &result->splits[split.index];
    cJSON *inputs = be_json_add_object(json, parent, "inputs");
    if (lint->eval_set)
        be_json_add_cells(json, inputs, split, "images", NULL);
    be_json_add_table(json, parent, "classes", be_make_lint_class_table(lint, 1, BE_LINT_CLASSES_ONLY));
}

static char *render_json(const be_lint_result *result, const lint_tables *tables, boxeval_error *error) {
    be_json json = be_json_start("boxeval-lint", 1);
    be_json_add_number(&json, json.root, "errors", (double)count_findings(&tables->findings, "error"));
    be_json_add_number(&json, json.root, "warnings", (double)count_findings(&tables->findings, "warning"));
    cJSON *findings = be_json_add_array(&json, json.root, "findings");
    be_table_row example = {&tables->examples, 0};
    BE_FOR_EACH_ROW (row, &tables->findings) {
        cJSON *record = be_json_add_object(&json, findings, NULL);
        be_json_add_cells(&json, record, row, NULL, NULL);
        cJSON *examples = be_json_add_array(&json, record, "examples");
        for (const char *text; (text = take_example(&example, row));)
            be_json_add_string(&json, examples, NULL, text);
    }
    add_json_counts(&json, json.root, result, (be_table_row){&tables->splits, 0});
    cJSON *splits = be_json_add_array(&json, json.root, "splits");
    for (be_table_row row = {&tables->splits, 0}; result->splits->split && row.index < result->split_count;
         row.index++) {
        cJSON *record = be_json_add_object(&json, splits, NULL);
        be_json_add_cell(&json, record, "name", row, "name");
        add_json_counts(&json, record, result, row);
    }
    return be_json_finish(&json, error);
}

static void add_class_table(be_document_writer *document, const be_lint *lint) {
    be_report_table table = be_make_lint_class_table(lint, 1, BE_LINT_WITH_TOTAL);
    be_write_table(document, &table);
}

static void add_finding(be_document_writer *document, be_table_row finding, be_table_row *example) {
    const size_t count = (size_t)be_get_cell_number(finding, "count");
    const be_style style = has_severity(finding, "error")     ? BE_STYLE_BAD
                           : has_severity(finding, "warning") ? BE_STYLE_BOLD
                                                              : BE_STYLE_PLAIN;
    be_write_paragraph(document, style, "%s: %s (%zu): %s", be_get_cell_text(finding, "severity"),
                       be_get_cell_text(finding, "code"), count, be_get_cell_text(finding, "message"));
    size_t example_count = 0;
    for (const char *text; (text = take_example(example, finding)); example_count++)
        be_write_list_item(document, "%s", text);
    if (example_count == BOXEVAL_FINDING_EXAMPLES && count > example_count)
        be_write_list_item(document, "and %zu more", count - example_count);
}

static void add_sections(be_document_writer *document, const be_lint_result *result,
                         const lint_tables *tables) {
    for (const be_lint *lint = result->splits; lint < result->splits + result->split_count; lint++) {
        if (!lint->eval_set)
            continue;
        be_write_heading(document, "%s%s%zu image%s, %zu of them without objects",
                         lint->split ? lint->split : "", lint->split ? ": " : "", lint->total.image_count,
                         be_pluralize(lint->total.image_count), lint->background_image_count);
        add_class_table(document, lint);
    }
    be_table_row example = {&tables->examples, 0};
    BE_FOR_EACH_ROW (row, &tables->findings)
        add_finding(document, row, &example);
    const size_t error_count = count_findings(&tables->findings, "error");
    const size_t warning_count = count_findings(&tables->findings, "warning");
    be_write_paragraph(document, error_count ? BE_STYLE_BAD : BE_STYLE_GOOD, "%zu error%s, %zu warning%s",
                       error_count, be_pluralize(error_count), warning_count, be_pluralize(warning_count));
}

static char *render_tables(const be_lint_result *result, const lint_tables *tables, boxeval_format format,
                           boxeval_error *error) {
    if (format == BOXEVAL_FORMAT_JSON)
        return render_json(result, tables, error);
    be_document_writer document = {.format = format};
    if (format == BOXEVAL_FORMAT_CSV)
        add_class_table(&document, result->splits);
    else if (be_is_document_format(format))
        add_sections(&document, result, tables);
    else
        return be_fail_unsupported_format(error);
    return be_string_release(&document.text, error);
}

char *be_render_lint(const be_lint_result *result, boxeval_format format, boxeval_error *error) {
    lint_tables tables = {be_make_finding_table(&result->findings), be_make_example_table(&result->findings),
                          be_make_split_table(result)};
    const bool ok =
        !(tables.findings.arena.failed || tables.examples.arena.failed || tables.splits.arena.failed) ||
        be_fail_memory(error);
    char *text = ok ? render_tables(result, &tables, format, error) : NULL;
    be_report_table_free(&tables.findings);
    be_report_table_free(&tables.examples);
    be_report_table_free(&tables.splits);
    return text;
}
