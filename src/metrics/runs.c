#include "metrics/runs.h"

#include "base/memory.h"

constexpr uint32_t NO_ROW = UINT32_MAX;
constexpr size_t PREFETCH_ROWS = 16;

void be_decode_runs(const be_value_run *runs, size_t first, size_t count, double *values) {
    for (size_t index = 0; index < count;) {
        const double value = be_get_run_value(&runs, first + index);
        for (const size_t end = BE_MIN(runs->end - first, count); index < end; index++)
            values[index] = value;
    }
}

size_t be_encode_runs(const double *values, size_t count, be_value_run *runs) {
    size_t run_count = 0;
    for (size_t i = 0; i < count; i++) { /* a branch would be unpredictable */
        runs[run_count] = (be_value_run){values[i], i + 1};
        run_count += i + 1 == count || values[i] != values[i + 1];
    }
    return run_count;
}

static void update_row(be_column_reader *reader, uint32_t row, size_t column) {
    reader->values[row] = be_get_run_value(&reader->rows[row], reader->first + column);
    const size_t end = reader->rows[row]->end - reader->first;
    if (end < reader->width) {
        reader->next_rows[row] = reader->first_rows[end];
        reader->first_rows[end] = row;
    }
}

bool be_column_reader_init(be_column_reader *reader, const be_value_run **rows, size_t row_count,
                           size_t first, size_t width) {
    *reader = (be_column_reader){.values = be_alloc(row_count, sizeof(double)),
                                 .row_count = row_count,
                                 .first = first,
                                 .width = width,
                                 .rows = rows,
                                 .first_rows = be_alloc(width + row_count, sizeof(uint32_t))};
    if (!reader->values || !reader->first_rows)
        return false;
    reader->next_rows = reader->first_rows + width;
    for (size_t column = 0; column < width; column++)
        reader->first_rows[column] = NO_ROW;
    for (uint32_t row = 0; width && row < row_count; row++) {
        __builtin_prefetch(rows[BE_MIN(row + PREFETCH_ROWS, row_count - 1)]);
        update_row(reader, row, 0);
    }
    return true;
}

const double *be_read_column(be_column_reader *reader) {
    const size_t column = reader->next_column++;
    for (uint32_t row = reader->first_rows[column], next; row != NO_ROW; row = next) {
        next = reader->next_rows[row];
        update_row(reader, row, column);
    }
    return reader->values;
}

void be_column_reader_free(be_column_reader *reader) {
    free(reader->values);
    free(reader->first_rows);
}
