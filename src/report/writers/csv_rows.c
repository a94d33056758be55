#include "report/writers/csv_rows.h"

#include "base/decimal.h"
#include "base/escape.h"
#include "base/string_reserve.h"

/* Up to here, a copy of constant size replaces a call of memcpy. */
constexpr size_t SHORT_STRING_SIZE = BE_DECIMAL_CAPACITY;

typedef struct csv_column {
    boxeval_column_type type;
    const void *values;
    const bool *is_null;
    be_string_buffer escaped; /* the distinct strings, and SHORT_STRING_SIZE bytes of padding */
    size_t *offsets;          /* into `escaped`; one more than there are strings */
    size_t max_field_size;
} csv_column;

static bool prepare_column(csv_column *column, const be_column_data *source) {
    const be_intern *strings = &source->strings;
    *column =
        (csv_column){source->type, source->values, source->is_null, .max_field_size = BE_DECIMAL_CAPACITY};
    if (source->type != BOXEVAL_COLUMN_STRING)
        return true;
    column->offsets = be_alloc_zero(strings->count + 1, sizeof *column->offsets);
    for (size_t i = 0; column->offsets && i < strings->count; i++) {
        be_string_append_csv(&column->escaped, strings->items[i].bytes);
        column->offsets[i + 1] = column->escaped.length;
        column->max_field_size = BE_MAX(column->max_field_size, column->offsets[i + 1] - column->offsets[i]);
    }
    be_string_append_repeated(&column->escaped, '\0', SHORT_STRING_SIZE);
    return column->offsets && !column->escaped.failed;
}

BE_INLINE char *write_field(char *cursor, const csv_column *column, size_t row) {
    if (column->is_null[row])
        return cursor;
    if (column->type == BOXEVAL_COLUMN_FLOAT64)
        return be_write_double(cursor, ((const double *)column->values)[row]);
    if (column->type != BOXEVAL_COLUMN_STRING)
        return be_write_integer(cursor, column->type == BOXEVAL_COLUMN_BOOL
                                            ? ((const bool *)column->values)[row]
                                            : ((const int64_t *)column->values)[row]);
    const size_t *offset = column->offsets + ((const int32_t *)column->values)[row];
    const size_t length = offset[1] - offset[0];
    const char *string = column->escaped.bytes + offset[0];
    if (length <= SHORT_STRING_SIZE)
        memcpy(cursor, string, SHORT_STRING_SIZE);
    else
        memcpy(cursor, string, length);
    return cursor + length;
}

void be_write_csv_rows(const be_report_table *table, be_string_buffer *text) {
    csv_column *columns = be_alloc(table->column_count, sizeof *columns);
    bool ok = columns && !table->arena.failed;
    size_t column_count = 0, max_row_size = 0;
    for (size_t i = 0; ok && i < table->column_count; i++)
        if (table->columns[i].definition.key) {
            ok = prepare_column(&columns[column_count], &table->columns[i]);
            max_row_size += columns[column_count++].max_field_size + 1;
        }
    text->failed |= !ok;
    for (size_t row = 0; column_count && row < table->row_count; row++) {
        char *cursor = be_string_reserve(text, max_row_size);
        if (!cursor)
            break;
        for (const csv_column *column = columns; column < columns + column_count; column++) {
            cursor = write_field(cursor, column, row);
            *cursor++ = ',';
        }
        cursor[-1] = '\n';
        be_string_commit(text, cursor);
    }
    for (size_t i = 0; i < column_count; i++) {
        be_string_free(&columns[i].escaped);
        free(columns[i].offsets);
    }
    free(columns);
}
