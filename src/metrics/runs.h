/* Run-length encoded rows of values. A class with few objects has few distinct precisions, so its runs are
 * much smaller than its samples. */
#ifndef BE_METRICS_RUNS_H
#define BE_METRICS_RUNS_H

#include <stddef.h>
#include <stdint.h>

/* The value of the columns from the previous run's `end`, or from 0, up to `end`. No run is empty. */
typedef struct be_value_run {
    double value;
    size_t end;
} be_value_run;

/* Reads `runs` from left to right. Initialize with the first run. */
static inline double be_get_run_value(const be_value_run **runs, size_t column) {
    while ((*runs)->end <= column)
        ++*runs;
    return (*runs)->value;
}

/* Writes the `count` columns from `first` to `values`. */
void be_decode_runs(const be_value_run *runs, size_t first, size_t count, double *values);
/* Writes at most `count` runs, and returns their count. */
size_t be_encode_runs(const double *values, size_t count, be_value_run *runs);

/* Decodes many rows one column at a time. Advancing visits only the rows whose run ends. */
typedef struct be_column_reader {
    double *values; /* of each row, in the current column */
    size_t row_count, first, width, next_column;
    const be_value_run **rows;
    uint32_t *first_rows, *next_rows; /* a linked list, for each column, of the rows whose run ends there */
} be_column_reader;

/* Prepares to read the `width` columns from `first`. Advances the elements of `rows`, which must outlive the
 * reader. False if allocation fails. The caller frees `reader` even on failure. */
[[nodiscard]] bool be_column_reader_init(be_column_reader *reader, const be_value_run **rows,
                                         size_t row_count, size_t first, size_t width);
/* Returns the next column, which is valid until the next call. */
const double *be_read_column(be_column_reader *reader);
void be_column_reader_free(be_column_reader *reader);

#endif
