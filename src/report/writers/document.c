#include "report/writers/document.h"

#include "base/error.h"
#include "base/escape.h"

static void start_block(be_document_writer *document) {
    /* In LaTeX, an empty line would end the paragraph that contains \input. */
    if (document->text.length)
        be_string_append(&document->text, document->format == BOXEVAL_FORMAT_LATEX ? "%\n" : "\n");
}

static void add_line(be_document_writer *document, const char *tag, be_style style, const char *format,
                     va_list arguments) BE_PRINTF(4, 0);
static void add_line(be_document_writer *document, const char *tag, be_style style, const char *format,
                     va_list arguments) {
    be_string_buffer line = {};
    be_string_vappendf(&line, format, arguments);
    document->text.failed |= line.failed;
    const bool is_html = document->format == BOXEVAL_FORMAT_HTML;
    if (is_html)
        be_string_appendf(&document->text, "<%s class=\"%s\">", tag, be_get_style_name(style));
    const bool is_comment = document->format == BOXEVAL_FORMAT_LATEX;
    be_string_append(&document->text, is_comment ? "% " : "");
    be_append_styled_text(&document->text, be_string_get(&line), style,
                          is_comment ? BOXEVAL_FORMAT_TEXT : document->format);
    if (is_html)
        be_string_appendf(&document->text, "</%s>", tag);
    be_string_append(&document->text, "\n");
    be_string_free(&line);
}

void be_write_heading(be_document_writer *document, const char *format, ...) {
    const bool is_markdown = document->format == BOXEVAL_FORMAT_MARKDOWN;
    start_block(document);
    be_string_append(&document->text, is_markdown ? "### " : "");
    va_list arguments;
    va_start(arguments, format);
    add_line(document, "h3", is_markdown ? BE_STYLE_PLAIN : BE_STYLE_BOLD, format, arguments);
    va_end(arguments);
}

void be_write_paragraph(be_document_writer *document, be_style style, const char *format, ...) {
    start_block(document);
    va_list arguments;
    va_start(arguments, format);
    add_line(document, "p", style, format, arguments);
    va_end(arguments);
}

void be_write_list_item(be_document_writer *document, const char *format, ...) {
    be_string_append(&document->text, document->format == BOXEVAL_FORMAT_MARKDOWN ? "- " : "  ");
    va_list arguments;
    va_start(arguments, format);
    add_line(document, "p", BE_STYLE_PLAIN, format, arguments);
    va_end(arguments);
}

void be_write_table(be_document_writer *document, be_report_table *table) {
    start_block(document);
    const bool is_latex = document->format == BOXEVAL_FORMAT_LATEX;
    const size_t number = ++document->table_count;
    if (is_latex)
        be_string_appendf(&document->text,
                          "%% Needs \\usepackage{booktabs}. \\def\\boxevaltable{%zu} before \\input selects "
                          "this table alone.\n"
                          "\\ifnum\\ifdefined\\boxevaltable\\boxevaltable\\else%zu\\fi=%zu\n%s",
                          number, number, number,
                          number > 1 ? "\\ifdefined\\boxevaltable\\else\\par\\medskip\\fi\n" : "");
    if (is_latex && !table->arena.failed)
        be_write_latex_table(table, document->latex_caption, &document->text);
    else
        be_report_table_write(table, document->format, &document->text);
    be_string_append(&document->text, is_latex ? "\\fi\n" : "");
    be_report_table_free(table);
}

be_report_table be_create_metric_table(void) {
    static const be_column columns[] = {{NULL, "name", BE_COLUMN_TEXT}, {.key = "value"}};
    return BE_REPORT_TABLE(columns);
}

cJSON *be_json_add_metric_table(be_json *json, cJSON *parent, be_report_table table) {
    cJSON *metrics = be_json_add_object(json, parent, "metrics");
    BE_FOR_EACH_ROW (row, &table)
        be_json_add_cell(json, metrics, be_get_cell_text(row, "name"), row, "value");
    be_report_table_close(&table, &json->failed);
    return metrics;
}

be_report_table be_make_note_table(const be_notes *notes) {
    static const be_column columns[] = {{NULL, "code", BE_COLUMN_TEXT},
                                        {NULL, "severity", BE_COLUMN_TEXT},
                                        {NULL, "count", BE_COLUMN_INTEGER},
                                        {NULL, "message", BE_COLUMN_TEXT}};
    be_report_table table = BE_REPORT_TABLE(columns);
    for (size_t i = 0; i < notes->count; i++) {
        const boxeval_note *note = &notes->items[i];
        be_report_table_add_text(&table, note->code);
        be_report_table_add_text(&table, be_get_severity_name(note->code));
        be_report_table_add_number(&table, (double)note->count);
        be_report_table_add_text(&table, note->message);
    }
    return table;
}

void be_json_add_notes(be_json *json, const be_notes *notes) {
    be_json_add_table(json, json->root, "notes", be_make_note_table(notes));
}

void be_write_notes(be_document_writer *document, const be_notes *notes) {
    if (document->format != BOXEVAL_FORMAT_MARKDOWN || !notes->count)
        return;
    be_write_heading(document, "Notes");
    start_block(document);
    be_report_table table = be_make_note_table(notes);
    BE_FOR_EACH_ROW (row, &table) {
        be_string_appendf(&document->text, "- `%s`: ", be_get_cell_text(row, "code"));
        be_string_append_markdown(&document->text, be_get_cell_text(row, "message"));
        be_string_append(&document->text, "\n");
    }
    be_report_table_close(&table, &document->text.failed);
}

bool be_is_document_format(boxeval_format format) {
    return format == BOXEVAL_FORMAT_TEXT || format == BOXEVAL_FORMAT_COLOUR_TEXT ||
           format == BOXEVAL_FORMAT_MARKDOWN || format == BOXEVAL_FORMAT_LATEX;
}

char *be_fail_unsupported_format(boxeval_error *error) {
    (void)be_fail_usage(error, "this result cannot be written in that format");
    return NULL;
}
