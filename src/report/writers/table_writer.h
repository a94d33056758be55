/* Writing a table for a terminal, or as Markdown, LaTeX, HTML, CSV or JSON. */
#ifndef BE_REPORT_WRITERS_TABLE_WRITER_H
#define BE_REPORT_WRITERS_TABLE_WRITER_H

#include "report/writers/json.h"
#include "report/writers/table.h"

/* As text, color text, Markdown, LaTeX, HTML or CSV. An incomplete table sets `text->failed`. */
void be_report_table_write(const be_report_table *table, boxeval_format format, be_string_buffer *text);
/* `caption` is typeset above the table, unless it is empty. The table has to be complete. */
void be_write_latex_table(const be_report_table *table, const char *caption, be_string_buffer *text);

/* Adds the row's value in the column `column_key` under `key`, or with a NULL `key` to an array. */
void be_json_add_cell(be_json *json, cJSON *parent, const char *key, be_table_row row,
                      const char *column_key);
/* Adds the row's values from `first_key` to `last_key`, each under its column's key. NULL means the
 * first or the last column. */
void be_json_add_cells(be_json *json, cJSON *record, be_table_row row, const char *first_key,
                       const char *last_key);
/* Adds an array with an object for each row, and frees the table. */
void be_json_add_table(be_json *json, cJSON *parent, const char *key, be_report_table table);

/* The CSS class of `style` in the HTML report's style sheet. */
const char *be_get_style_name(be_style style);
/* Adds users' text for display, escaped and styled as the format needs. */
void be_append_styled_text(be_string_buffer *text, const char *string, be_style style, boxeval_format format);

#endif
