/* Results as tables with named, typed columns. Each result has two functions, such as
 * boxeval_evaluation_get_table_name and boxeval_evaluation_get_table; docs/c-api.md lists the tables.
 *
 * A table is built when it is requested. It owns its data and never changes, so it may outlive its result and
 * be read by any number of threads. */
#ifndef BOXEVAL_TABLE_H
#define BOXEVAL_TABLE_H

#include <boxeval/common.h>

typedef struct boxeval_table boxeval_table;

/* The element type of boxeval_column.values, and what an undefined element contains. */
typedef enum boxeval_column_type {
    BOXEVAL_COLUMN_FLOAT64, /* double; NaN */
    BOXEVAL_COLUMN_INT64,   /* int64_t; 0 */
    BOXEVAL_COLUMN_BOOL,    /* bool; false */
    BOXEVAL_COLUMN_STRING,  /* int32_t, an index into `strings`; -1 */
} boxeval_column_type;

/* `values` and `is_null` are contiguous arrays with one element for each row, or NULL if there is no row. */
typedef struct boxeval_column {
    const char *name;
    boxeval_column_type type;
    const void *values;
    const bool *is_null;        /* true where the value is undefined */
    const char *const *strings; /* of a string column: its distinct values, in order of first appearance */
    size_t string_count;
} boxeval_column;

BOXEVAL_API size_t boxeval_table_get_row_count(const boxeval_table *table);
BOXEVAL_API size_t boxeval_table_get_column_count(const boxeval_table *table);

/* Both return NULL if there is no such column. The table owns the column and its arrays. */
BOXEVAL_API const boxeval_column *boxeval_table_get_column(const boxeval_table *table, size_t index);
BOXEVAL_API const boxeval_column *boxeval_table_find_column(const boxeval_table *table, const char *name);

BOXEVAL_API void boxeval_table_free(boxeval_table *table);

#endif
