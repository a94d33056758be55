/* Headings, paragraphs and tables for a terminal, for Markdown, LaTeX or the HTML report. All text is
 * escaped, and an empty line separates blocks. LaTeX typesets only the tables; the rest becomes comments. */
#ifndef BE_REPORT_WRITERS_DOCUMENT_H
#define BE_REPORT_WRITERS_DOCUMENT_H

#include "report/writers/table_writer.h"

/* Initialize with {.format = ...}; finish with be_string_release on `text`. */
typedef struct be_document_writer {
    boxeval_format format;
    be_string_buffer text;
    size_t table_count;
    char latex_caption[32]; /* typeset above each of the following tables, unless it is empty */
} be_document_writer;

void be_write_heading(be_document_writer *document, const char *format, ...) BE_PRINTF(2, 3);
void be_write_paragraph(be_document_writer *document, be_style style, const char *format, ...)
    BE_PRINTF(3, 4);
/* Writes a list item, with no empty line before it. */
void be_write_list_item(be_document_writer *document, const char *format, ...) BE_PRINTF(2, 3);
/* Frees the table. A document in CSV format contains exactly one table. */
void be_write_table(be_document_writer *document, be_report_table *table);

/* An empty table with the columns name and value. */
be_report_table be_create_metric_table(void);
/* Adds such a table as the object "metrics", which it returns, and frees the table. */
cJSON *be_json_add_metric_table(be_json *json, cJSON *parent, be_report_table table);

/* Columns: code, severity, count, message. */
be_report_table be_make_note_table(const be_notes *notes);
/* Adds "notes" to the root. */
void be_json_add_notes(be_json *json, const be_notes *notes);
/* Writes notes in Markdown only; in a terminal they go to standard error. */
void be_write_notes(be_document_writer *document, const be_notes *notes);

/* Whether the format is text, color text, Markdown or LaTeX. */
bool be_is_document_format(boxeval_format format);
/* Sets `error` for a format that the result does not support, and returns NULL. */
char *be_fail_unsupported_format(boxeval_error *error);

#endif
