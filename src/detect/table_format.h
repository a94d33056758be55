/* A table's delimiter, decimal mark and header, from its first rows as each delimiter divides them. */
#ifndef BE_DETECT_TABLE_FORMAT_H
#define BE_DETECT_TABLE_FORMAT_H

#include <stdint.h>

#include "detect/thresholds.h"

/* Commas are tried after tabs and semicolons, since they may be decimal. */
#define BE_DELIMITERS "\t;, "
constexpr size_t BE_DELIMITER_COUNT = sizeof BE_DELIMITERS - 1;

typedef struct be_row_shape {
    size_t line, cell_count;
    size_t filled_count;             /* without the empty cells at the end */
    size_t known_count;              /* cells with a column name that the caller knows */
    uint64_t text_mask, number_mask; /* a bit for each of the first columns */
    bool has_comma_in_text;
} be_row_shape;

/* Initialize with {}. */
typedef struct be_table_sample {
    be_row_shape rows[BE_TABLE_SAMPLE_ROWS];
    size_t row_count;
    bool has_decimal_point, has_decimal_comma; /* in a cell that is a number with that mark alone */
} be_table_sample;

typedef struct be_table_format {
    char delimiter;
    char decimal_mark; /* '.' or ',' if the sample is unambiguous; otherwise 0 */
    bool has_header;
    size_t first_line;             /* below any titles */
    size_t min_filled, max_filled; /* the cells in the rows of data that have the usual width */
} be_table_format;

/* `samples` is in the order of BE_DELIMITERS. */
be_table_format be_detect_table_format(const be_table_sample samples[static BE_DELIMITER_COUNT]);

#endif
