/* Tables as spreadsheets save them: commas, semicolons, tabs or spaces between cells, quotes, decimal commas,
 * title rows, empty rows, with or without a header. Rows are read one at a time:
 *
 *     static const char *const names[] = {"image|file_name", "score|confidence", NULL};
 *     be_table table;
 *     bool ok = be_table_open(&table, &source, names, error);
 *     const size_t score = be_table_find_column(&table, names[1]);
 *     while (ok && be_table_next(&table, error))
 *         ok = be_table_parse_number(&table, score, &value, error);
 *     ok = ok && !table.failed;
 *     be_table_close(&table);
 */
#ifndef BE_FORMATS_TABLES_TABLE_H
#define BE_FORMATS_TABLES_TABLE_H

#include <math.h>

#include "base/error_list.h"
#include "base/number.h"
#include "detect/column_names.h"
#include "formats/tables/rows.h"

/* Files with the same header, which are read as one table. There is at least one. */
typedef struct be_table_files {
    const char *const *paths;
    size_t count;
    size_t prefix_length; /* of their directory, in each path */
} be_table_files;

typedef struct be_table {
    const char **header; /* `width` names; NULL if the table has none */
    size_t width;        /* 0 for an empty table */
    be_error_list
        *error_list; /* may be set after opening: rows of the wrong width are then counted and skipped */
    bool skips_malformed_rows; /* the same without counting, for a prescan */
    bool failed;
    be_row_tokenizer rows; /* `rows.line` is the current row's line */

    size_t min_width, first_line;
    char decimal_mark; /* '.' or ',' if the first rows are unambiguous */
    be_arena arena;

    const be_table_files *files; /* NULL for a table in one source */
    size_t next_file;
    be_source file;             /* open if its name is set */
    be_string_buffer file_stem; /* its path below the directory, without the extension */
    bool expects_header;
} be_table;

/* `names` lists the columns that the caller knows, as for be_table_find_column, and ends with NULL; it may be
 * NULL. The header is the row with most of them or, failing that, a row of text above a column of numbers.
 * The source must outlive the table. Close the table even after a failure. */
[[nodiscard]] bool be_table_open(be_table *table, const be_source *source, const char *const *names,
                                 boxeval_error *error);
/* The same for several files, which must outlive the table. The first with rows determines the format. */
[[nodiscard]] bool be_table_open_files(be_table *table, const be_table_files *files, const char *const *names,
                                       boxeval_error *error);
void be_table_close(be_table *table);

static inline be_header be_get_header(const be_table *table) {
    return (be_header){table->header, table->width, table->rows.source ? table->rows.source->name : ""};
}

static inline size_t be_table_find_column(const be_table *table, const char *names) {
    return be_find_header_column(be_get_header(table), names);
}

/* Moves to the next row of data. False at the end, and after an error, which sets `failed`. */
[[nodiscard]] bool be_table_next(be_table *table, boxeval_error *error);

/* A cell of the current row; an empty one for a missing column. It is padded for be_intern_add_padded. */
BE_INLINE be_cell be_table_get_cell(const be_table *table, size_t column) {
    static const char empty_text[BE_PADDING];
    return BE_LIKELY(column < table->rows.count) ? table->rows.cells[column] : (be_cell){empty_text, 0};
}

/* Prefixes the error's message with "FILE:LINE: ", and returns false. */
[[nodiscard]] bool be_table_fail(const be_table *table, boxeval_error *error);

/* The general case of be_table_parse_number. */
[[nodiscard]] bool be_table_parse_localized_number(const be_table *table, size_t column, double *value,
                                                   boxeval_error *error);

/* A cell as an image's width or height, where "1.920" and "1,920" can only be thousands. */
[[nodiscard]] bool be_table_parse_dimension(const be_table *table, size_t column, double *value,
                                            boxeval_error *error);

/* A cell as a finite number, also with a decimal comma, thousands separators or a percent sign. The error has
 * the file, the line and the column. */
BE_INLINE bool be_table_parse_number(const be_table *table, size_t column, double *value,
                                     boxeval_error *error) {
    const be_cell cell = be_table_get_cell(table, column);
    return BE_LIKELY(table->decimal_mark != ',' &&
                     be_scan_double(cell.text, value) == cell.text + cell.length && isfinite(*value)) ||
           be_table_parse_localized_number(table, column, value, error);
}

#endif
