/* A table with typed columns, stored by column and filled cell by cell in row order. Every result is one: the
 * writers read it, and the C API wraps it as boxeval_table. */
#ifndef BE_REPORT_WRITERS_TABLE_H
#define BE_REPORT_WRITERS_TABLE_H

#include <boxeval/table.h>

#include "model/dataset.h"

/* A column's type, and its display format. CSV, JSON and the C API always have exact numbers. */
typedef enum be_column_kind : uint8_t {
    BE_COLUMN_EXACT,          /* a double with all its digits */
    BE_COLUMN_METRIC,         /* 0.123 */
    BE_COLUMN_PRECISE_METRIC, /* 0.1234 */
    BE_COLUMN_CHANGE,         /* +0.1234 */
    BE_COLUMN_PIXELS,         /* 123 */
    BE_COLUMN_INTEGER,
    BE_COLUMN_BOOL,
    BE_COLUMN_TEXT, /* aligned left; the others right */
    BE_COLUMN_ID,   /* text that JSON writes as a number if the input did */
} be_column_kind;

typedef struct be_column {
    const char *title; /* NULL omits the column from text, Markdown and HTML */
    const char *key;   /* NULL omits it from CSV, JSON and the C API */
    be_column_kind kind;
} be_column;

typedef enum be_style : uint8_t {
    BE_STYLE_PLAIN,
    BE_STYLE_BOLD,
    BE_STYLE_DIM,
    BE_STYLE_GOOD,
    BE_STYLE_BAD
} be_style;

/* The arrays have the layout of boxeval_column. */
typedef struct be_column_data {
    be_column definition;
    boxeval_column_type type;
    void *values;
    bool *is_null;
    bool *is_bare_id; /* BE_COLUMN_ID only */
    be_intern strings;
} be_column_data;

/* How text, Markdown and HTML show one cell. */
typedef struct be_cell_format {
    const char *label; /* replaces the value unless NULL */
    be_style style;
} be_cell_format;

/* Initialize with BE_REPORT_TABLE(columns) or {}. A failed allocation sets `arena.failed`: later cells are
 * then discarded, and the complete rows stay readable. */
typedef struct be_report_table {
    be_column_data *columns;
    size_t column_count, column_capacity;
    size_t row_count, row_capacity; /* complete rows */
    size_t next_column;
    be_style style;          /* of the cells added next */
    be_cell_format *formats; /* in row order, up to the last cell that has one */
    size_t format_count, format_capacity;
    be_arena arena;
} be_report_table;

/* Columns are copied, with their strings. They are all added before the first cell. */
be_report_table be_report_table_create(const be_column *columns, size_t count);
#define BE_REPORT_TABLE(column_array) be_report_table_create(column_array, BE_COUNT(column_array))
void be_report_table_add_column(be_report_table *table, be_column column);
void be_report_table_reserve(be_report_table *table, size_t row_count);

void be_report_table_free(be_report_table *table);
/* Frees the table, and sets `*failed` if it is incomplete. */
void be_report_table_close(be_report_table *table, bool *failed);

/* Each adds one cell. Text is copied. NULL and NaN are undefined, in a column of any kind. Text in a numeric
 * column is the label of an undefined cell. */
void be_report_table_add_text(be_report_table *table, const char *text);
void be_report_table_add_format(be_report_table *table, const char *format, ...) BE_PRINTF(2, 3);
void be_report_table_add_number(be_report_table *table, double number);
void be_report_table_add_id(be_report_table *table, const char *id, bool is_text);
void be_report_table_add_numbers(be_report_table *table, const double *numbers, size_t count);
#define BE_ADD_NUMBERS(table, ...)                                                                           \
    be_report_table_add_numbers(table, (const double[]){__VA_ARGS__}, BE_COUNT(((double[]){__VA_ARGS__})))
/* Each adds two cells: the id and the name. A NULL `category` is the row "all". */
void be_report_table_add_image(be_report_table *table, const be_image *image);
void be_report_table_add_class(be_report_table *table, const be_class *category);

typedef struct be_table_row {
    const be_report_table *table;
    size_t index;
} be_table_row;

#define BE_FOR_EACH_ROW(row, source)                                                                         \
    for (be_table_row row = {(source), 0}; (row).index < (row).table->row_count; (row).index++)

typedef struct be_cell_value {
    const char *text; /* of a string column; NULL if undefined */
    double number;    /* of any other; NaN if undefined */
    bool is_bare_id;
} be_cell_value;

/* The index of the column with this key, or `column_count`. */
size_t be_find_column(const be_report_table *table, const char *key);
/* The first row that has this text in the column `key`; outside the table if there is none. */
be_table_row be_find_row(const be_report_table *table, const char *key, const char *text);
/* A cell outside the table is undefined. */
be_cell_value be_get_cell(be_table_row row, size_t column);
double be_get_cell_number(be_table_row row, const char *key);
const char *be_get_cell_text(be_table_row row, const char *key);
be_cell_format be_get_cell_format(be_table_row row, size_t column);

/* Adds the values that a row of another table has in the columns with these keys. */
void be_report_table_copy_cells(be_report_table *table, be_table_row row, const char *const *keys);
#define BE_COPY_CELLS(table, row, ...)                                                                       \
    be_report_table_copy_cells(table, row, (const char *const[]){__VA_ARGS__, NULL})

#endif
