/* Tokenizing delimited text into rows of cells, one chunk of the source at a time. table.h is built on
 * this. */
#ifndef BE_FORMATS_TABLES_ROWS_H
#define BE_FORMATS_TABLES_ROWS_H

#include "base/source.h"
#include "base/string_buffer.h"

/* NUL-terminated, without quotes or outer spaces, and with BE_PADDING readable bytes after it. */
typedef struct be_cell {
    const char *text;
    size_t length;
} be_cell;

/* Initialize with {.source = source, .delimiter = delimiter}. A space matches any run of spaces and tabs. */
typedef struct be_row_tokenizer {
    const be_source *source;
    char delimiter;
    be_cell *cells; /* of the current row, until the next is read */
    size_t count;
    size_t filled_count; /* the count without empty cells at the end */
    size_t line;         /* where the current row starts, from 1 */
    bool failed;

    be_window window;
    size_t cursor, lines_read, capacity;
    struct csv_parser *parser;
    be_string_buffer unquoted;
    bool row_ended;
} be_row_tokenizer;

/* Moves to the next row that has a non-empty cell. False at the end, and after an error, which sets
 * `failed`. */
[[nodiscard]] bool be_row_tokenizer_next(be_row_tokenizer *rows, boxeval_error *error);
/* Starts at the beginning of another source, and reuses the memory. */
void be_restart_row_tokenizer(be_row_tokenizer *rows, const be_source *source);
void be_row_tokenizer_free(be_row_tokenizer *rows);

#endif
