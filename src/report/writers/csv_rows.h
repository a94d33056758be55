/* The rows of a table as CSV. Tables with a row for each box make this the hot loop of their exports. */
#ifndef BE_REPORT_WRITERS_CSV_ROWS_H
#define BE_REPORT_WRITERS_CSV_ROWS_H

#include "base/string_buffer.h"
#include "report/writers/table.h"

/* Without the header. An incomplete table sets `text->failed`. */
void be_write_csv_rows(const be_report_table *table, be_string_buffer *text);

#endif
